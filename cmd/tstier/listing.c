#include "listing.h"

void listing_add(struct listing *listing, struct span name, enum type type)
{
	const size_t column = schema_add(&listing->schema, name);
	typing_declare(listing->schema.columns.at[column].typing, type);
}

struct sink listing_open(struct listing *listing, const struct output_options *options)
{
	schema_freeze(&listing->schema);
	listing->writer = writer_new(options, &listing->schema, 1);
	stage_open(listing->writer);
	return writer_sink(listing->writer);
}

void listing_close(struct listing *listing)
{
	stage_finish(listing->writer);
	stage_free(listing->writer);
	schema_free(&listing->schema);
}

void write_listing(const struct fixed_column *columns, struct span lines, const struct output_options *options)
{
	struct listing listing = { 0 };
	for (; columns->name; columns++)
		listing_add(&listing, span_of(columns->name), columns->type);
	const struct sink sink = listing_open(&listing, options);
	sink.write(sink.target, lines);
	listing_close(&listing);
}
