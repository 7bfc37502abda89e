/* What follows from a header: the first gives the columns, and those of later files are checked against it. */
#include "input/formats/delimited.h"

#include <stdio.h>

static void check_same_header(struct framer *framer, const struct layout *layout)
{
	const struct layout *const first = framer->layout;
	bool same = first->by_name == layout->by_name;
	if (same && !first->by_name && first->names && layout->names) {
		const span_list names = { .at = (struct span *)layout->names, .count = layout->width };
		same = cells_equal_names(&names, first->names, first->width);
	}
	if (!same)
		FRAMER_REPORT(framer, EXIT_DATA, "its header \"%s\" differs from the earlier \"%s\"",
		              show(layout->header).text, show(first->header).text);
	else if (first->directives.is_local_time != layout->directives.is_local_time)
		FRAMER_REPORT(framer, EXIT_DATA, "its \"#Time Format:\" differs from that of the earlier file");
}

static void add_columns(struct schema *schema, const struct layout *layout)
{
	for (size_t i = 0; i < layout->width; i++) {
		char numbered[32];
		if (layout->names)
			schema_add(schema, layout->names[i]);
		else
			schema_add(schema, (struct span){ numbered, (size_t)sprintf(numbered, "c%zu", i + 1) });
	}
	/* The hash of "#ts" may be part of the name, or only there to make the header a comment. */
	if (layout->names && layout->names[0].len > 1 && layout->names[0].ptr[0] == '#')
		schema_add_alias(schema, 0, span_after(schema->columns.at[0].name, 1));
}

static const struct layout *copy_layout(const struct layout *layout, struct arena *arena)
{
	struct layout *const copy = memcpy(arena_alloc(arena, sizeof *copy), layout, sizeof *copy);
	copy->header = arena_copy(arena, layout->header);
	if (layout->names) {
		struct span *const names = arena_alloc(arena, layout->width * sizeof *names);
		for (size_t i = 0; i < layout->width; i++)
			names[i] = arena_copy(arena, layout->names[i]);
		copy->names = names;
	}
	return copy;
}

void warn_of_title(struct framer *framer, struct span title)
{
	FRAMER_REPORT(framer, EXIT_OK, "left out the title \"%s\" above the header", show(title).text);
}

void refuse_data_as_header(struct framer *framer, struct span line, bool may_be_log)
{
	FRAMER_REPORT(framer, EXIT_USAGE,
	              "the first line, \"%s\", is data and not a header (-c names the columns, -N numbers them%s)",
	              show(line).text, may_be_log ? ", -f log reads a log" : "");
}

void refuse_empty_standard_input(struct framer *framer)
{
	if (framer->is_standard_input)
		FRAMER_REPORT(framer, EXIT_DATA, "no header, so the command before this one may have failed");
}

void framer_set_layout(struct framer *framer, const struct layout *layout)
{
	if (layout->width > COLUMNS_MAX)
		FRAMER_REPORT(framer, EXIT_DATA, "the header goes past the limit of 65,536 columns");
	else if (framer->layout)
		check_same_header(framer, layout);
	else if (!layout->by_name && !framer->settings->columns)
		add_columns(framer->schema, layout);
	for (size_t column = 0; !framer->layout && column < framer->schema->columns.count; column++)
		framer->schema->columns.at[column].typing->may_lack_escapes = layout->dialect.has_escapes;
	framer->layout = copy_layout(layout, &framer->memory);
}
