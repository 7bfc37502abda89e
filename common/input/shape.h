/* What the first lines of an input have taught: its format and its columns. Under --state the first run's holds for
 * all, since the few lines of a log that was just rotated might teach something else. */
#pragma once

#include "base/codec.h"
#include "input/format.h"

/* Not known when zeroed. */
struct input_shape {
	bool is_known;
	const char *format; /* its name */
	bool is_by_name;    /* see input_is_by_name */
	LIST(struct span) names;
	enum decimal_mark decimal;

	/* Of a log. */
	size_t rows_in_doubt; /* how many more must bear out that it is syslog */
	struct log_style log_style;
	bool year_after_time, short_offsets;
	const char *time_format; /* as -F would give it, or NULL */

	struct arena memory;
};

void input_shape_record(struct input_shape *shape, const struct input_settings *settings, const struct schema *schema,
                        bool is_by_name);

/* For a known shape. The first comes before any line is read. The second comes once the header has been, and ends the
 * run if that has other columns. `file` is safe to print. */
void input_shape_apply(const struct input_shape *shape, struct input_settings *settings, struct schema *schema);
void input_shape_fit_columns(const struct input_shape *shape, struct schema *schema, bool are_numbered,
                             const char *file);

void input_shape_encode(const struct input_shape *shape, struct buf *out);
void input_shape_decode(struct input_shape *shape, struct decoder *in);
void input_shape_free(struct input_shape *shape);
