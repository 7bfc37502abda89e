/* Private files that have no name, so that nothing is left however the process ends. */
#pragma once

#include <sys/types.h>

const char *temp_folder(void);          /* TMPDIR, or /tmp */
int temp_file_open(const char *folder); /* the caller closes it; -1 with errno on failure */

/* What `ulimit -f` allows. A write past it would raise SIGXFSZ. */
off_t temp_file_size_limit(void);
