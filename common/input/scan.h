/* Finds the separators and line ends of a stretch of text, 64 bytes at a time. */
#pragma once

#include "base/memory.h"
#include "input/layout.h"

/* Empty when zeroed. Offsets count from the start of the text. */
struct scan {
	/* marks[0] is 0, and each later one is the offset just past a separator, CR or LF: where a cell may start. */
	uint32_t *marks;
	/* The indexes of the marks that follow a CR or LF. A line of over COLUMNS_MAX cells may lack some marks. */
	uint32_t *ends;
	size_t end_count;
	bool dense; /* the scanner's own guess for the next stretch */
	/* Ascending offsets, one or more in each cell that may need decoding: it holds a tab, a line end,
	 * a backslash or a doubled quote, or has text after its closing quote. TSV has none. */
	LIST(uint32_t) odd;
};

/* Scans padded text from the start of a line, for some kilobytes and at least to the end of that line. In a
 * quoted dialect, what lies between a quote that starts a cell and its closing quote is passed over. */
void scan_lines(struct scan *scan, struct span text, struct dialect dialect);
void scan_free(struct scan *scan);

/* One column of lines that are alike: the cell that starts at *mark, and each that starts `stride` marks later. */
void scan_cells(struct span *to, const char *text, const uint32_t *mark, size_t stride, size_t rows);
