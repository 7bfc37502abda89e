/* The little that is read from a zone's file (RFC 8536) without libc. Private to this folder. */
#pragma once

#include "time/period.h"

/* Whether it is a zone's file. musl overlooks the change in a zone that has only one (Asia/Dubai), so the period
 * before such a change is put in *earliest, which is otherwise left alone. */
bool zone_file_inspect(const char *path, struct period *earliest);
