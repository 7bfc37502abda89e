/* The order of rotated logs, by their names. A glob such as app.log* gives the newest first. */
#pragma once

#include "input/source.h"

/* Puts the files of each rotated set oldest first, where the first of them stood: app.log.2.gz, app.log.1, app.log,
 * or app.log-20260601, app.log-20260602, app.log. Other files keep their order. */
void rotation_sort(struct source *sources, size_t count);
