/* For formats whose lines may have come through syslog. */
#pragma once

/* What follows the syslog header of a padded line, or an RFC 3339 time that has no tag after it; or else `at`. */
const char *skip_syslog_header(const char *at, const char *end);
