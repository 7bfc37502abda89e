#pragma once

/* Why a line is no row. The problem follows the quoted line; without one, the line is passed over in silence. */
struct line_fault {
	const char *problem, *hint;
};
