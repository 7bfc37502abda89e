#include "table/display.h"

struct output *output_table(bool omit_header, bool streaming)
{
	(void)streaming;
	return output_tsv(omit_header);
}

struct output *output_chart(bool omit_header)
{
	return output_tsv(omit_header);
}
