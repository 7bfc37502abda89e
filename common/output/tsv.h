/* For a stage that writes lines of TSV itself. */
#pragma once

#include "base/buf.h"
#include "table/stage.h"

/* The line from `start` on is the last in the buffer that writer_lines gave for this stage. Marks it if a reader would
 * not take it for the row that it is; see input/line_mark.h. */
void tsv_check_line(struct stage *stage, struct buf *out, size_t start);
