#include "base/temp_file.h"

#include "base/fail.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

const char *temp_folder(void)
{
	const char *const folder = getenv("TMPDIR");
	return folder && *folder ? folder : "/tmp";
}

int temp_file_open(const char *folder)
{
	struct buf path = { 0 };
	buf_printf(&path, "%s/%s.XXXXXX", folder, tool_name);
	buf_string(&path);
	/* No signal may end the process while the file has a name. */
	sigset_t all, before;
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);
	const int fd = mkstemp(path.ptr);
	const bool is_ready = fd >= 0 && unlink(path.ptr) == 0 && fcntl(fd, F_SETFD, FD_CLOEXEC) == 0;
	const int error = errno;
	pthread_sigmask(SIG_SETMASK, &before, NULL);
	buf_free(&path);
	if (!is_ready && fd >= 0)
		(void)close(fd);
	errno = error;
	return is_ready ? fd : -1;
}

off_t temp_file_size_limit(void)
{
	struct rlimit limit;
	const bool is_limited = getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < (rlim_t)INT64_MAX;
	return is_limited ? (off_t)limit.rlim_cur : INT64_MAX;
}
