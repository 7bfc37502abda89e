/* The line by which a failure travels down a pipe. It has more cells than the header, so no row looks like it. */
#pragma once

#include "base/buf.h"

#define ERROR_LINE_START "#ts-error"
#define ERROR_LINE_PROBLEM "says that the command which wrote this input failed"

static inline bool is_error_line(struct span line)
{
	return span_starts(line, SPAN(ERROR_LINE_START));
}

static inline void error_line_make(struct buf *line, const char *tool, size_t column_count, char separator)
{
	buf_printf(line, ERROR_LINE_START ": %s failed", tool);
	for (size_t i = 0; i < column_count; i++)
		buf_add_byte(line, separator);
	buf_add_byte(line, '\n');
}
