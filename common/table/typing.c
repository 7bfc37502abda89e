#include "table/typing.h"

#include "base/cell_text.h"
#include "base/fail.h"

void typing_declare(struct typing *typing, enum type type)
{
	typing->type = type;
	typing->voted = true;
	typing->late = false;
}

void typing_declare_by_user(struct typing *typing, enum type type)
{
	typing_declare(typing, type);
	typing->collation.as_bytes = type == TYPE_TEXT;
}

/* The form that reads this cell as a column's first value, if any does. */
static bool choose_form(const struct typing *typing, struct span cell, struct time_form *form)
{
	struct timestamp stamp;
	*form = typing->form;
	if (timestamp_parse(form, cell, &stamp)) {
		if (!form->format || typing->format_is_binding)
			return false;
		form->format = NULL;
		if (timestamp_parse(form, cell, &stamp))
			return false;
	}
	form->unit = stamp.unit;
	return true;
}

static void cast_vote(const struct typing *typing, struct vote *vote, struct span cell)
{
	struct time_form form = typing->form;
	if (form.format && !choose_form(typing, cell, &form))
		form = typing->form;
	vote_cast(vote, cell, typing->nulls, &form);
}

enum type typing_vote(struct typing *typing, const struct span *cells, size_t count)
{
	for (size_t row = 0; row < count; row++)
		cast_vote(typing, &typing->vote, cells[row]);
	if (typing->voted)
		return typing->type;
	typing_declare(typing, vote_result(&typing->vote));
	typing->late = typing->type == TYPE_UNKNOWN;
	return typing->type;
}

enum type typing_await_type(struct typing *typing, const struct span *cells, const struct batch *batch)
{
	for (size_t row = 0; typing->type == TYPE_UNKNOWN && row < batch->count; row++) {
		if (is_null(typing->nulls, cells[row], TYPE_UNKNOWN))
			continue;
		worker_await_turn(batch->worker);
		if (typing->type != TYPE_UNKNOWN)
			break;
		cast_vote(typing, &typing->vote, cells[row]);
		typing->first_value_block = batch->worker->ticket;
		typing->first_value_line = batch->lines[row].ptr;
		typing->type = vote_result(&typing->vote);
	}
	return typing->type;
}

const struct span *typing_await_values(struct typing *typing, const struct span *cells, struct batch *batch,
                                       enum type *type)
{
	/* Whether "-" is a value here depends on what the earlier blocks find. */
	for (size_t row = 0; typing->type == TYPE_UNKNOWN && row < batch->count; row++)
		if (cells[row].len > 0)
			worker_await_turn(batch->worker);
	*type = typing_await_type(typing, cells, batch);
	struct span *const values = typing_values(typing, cells, *type, batch);
	const bool holds_first =
	        typing->late && *type == TYPE_TEXT && batch->worker->ticket == typing->first_value_block;
	if (!holds_first)
		return values;
	for (size_t row = 0; row < batch->count && batch->lines[row].ptr < typing->first_value_line; row++)
		values[row] = EMPTY_SPAN;
	return values;
}

enum type typing_final(struct typing *typing)
{
	if (typing->type == TYPE_UNKNOWN)
		typing->type = TYPE_NUMBER;
	return typing->type;
}

static bool is_plain_with_point(struct span cell, struct arena *arena)
{
	struct number number;
	return memchr(cell.ptr, '.', cell.len) && !number_parse(cell, LIMITS_OF_INPUT, arena, &number);
}

void typing_respell(const struct typing *typing, enum decimal_mark mark, struct span *cells, size_t first,
                    struct batch *batch, const bool *active)
{
	struct nulls as_typed = *typing->nulls;
	as_typed.has_values = false;
	for (size_t row = first; row < batch->count; row++) {
		if (cells[row].len == 0 ||
		    (UNLIKELY(as_typed.count > 0) && is_null(&as_typed, cells[row], TYPE_NUMBER)))
			continue;
		const struct span plain = number_respell(cells[row], mark, &batch->scratch);
		if (LIKELY(plain.ptr))
			cells[row] = plain;
		else if (mark == DECIMAL_COMMA && (!active || active[row]) &&
		         is_plain_with_point(cells[row], &batch->scratch))
			batch_reject(batch, row,
			             (struct bad_row){
			                     .column = typing->name,
			                     .text = cells[row],
			                     .problem = "has a decimal point, where the input has decimal commas" });
	}
}

struct number *typing_numbers(const struct typing *typing, const struct span *cells, enum number_limits limits,
                              struct batch *batch, const bool *active)
{
	struct number *const numbers = BATCH_VECTOR(batch, struct number);
	if (UNLIKELY(typing->collation.decimal != DECIMAL_UNSTATED)) {
		struct span *const plain =
		        memcpy(BATCH_VECTOR(batch, struct span), cells, batch->count * sizeof *cells);
		typing_respell(typing, typing->collation.decimal, plain, 0, batch, active);
		cells = plain;
	}
	size_t unread = number_parse_cells(cells, batch->count, limits, &batch->scratch, numbers);
	for (size_t row = 0; unread > 0 && row < batch->count; row++) {
		if (numbers[row].kind != NUMBER_NULL || cells[row].len == 0)
			continue;
		unread--;
		if ((active && !active[row]) || is_null(typing->nulls, cells[row], TYPE_NUMBER))
			continue;
		batch_reject(
		        batch, row,
		        (struct bad_row){ .column = typing->name,
		                          .text = cells[row],
		                          .problem = number_parse(cells[row], limits, &batch->scratch, &numbers[row]),
		                          .hint = number_hint(cells[row]) });
	}
	if (typing->nulls->has_values)
		for (size_t row = 0; row < batch->count; row++)
			if (is_null_value(typing->nulls, numbers[row]))
				numbers[row] = (struct number){ 0 };
	return numbers;
}

struct span *typing_values(const struct typing *typing, const struct span *cells, enum type type, struct batch *batch)
{
	struct span *const values = BATCH_VECTOR(batch, struct span);
	const struct nulls nulls = *typing->nulls;
	for (size_t row = 0, count = batch->count; row < count; row++)
		values[row] = is_null(&nulls, cells[row], type) ? EMPTY_SPAN : span_trim(cells[row]);
	return values;
}

struct order_key *typing_order_keys(const struct typing *typing, const struct span *values, struct collation collation,
                                    struct batch *batch)
{
	struct order_key *const keys = BATCH_VECTOR(batch, struct order_key);
	const bool has_null_words = typing_is_of_quantities(typing);
	for (size_t row = 0, count = batch->count; row < count; row++) {
		const struct span text = UNLIKELY(cell_may_differ(values[row]))
		                                 ? cell_decode(values[row], &batch->scratch)
		                                 : values[row];
		order_key_set(&keys[row], text, collation, &batch->scratch);
		if (has_null_words && keys[row].class == ORDER_BYTES &&
		    is_null(typing->nulls, values[row], TYPE_NUMBER))
			keys[row] = (struct order_key){ 0 };
	}
	return keys;
}

/* The first value of the input decides between -F and the usual forms, and what bare numbers mean. */
static bool await_form(struct typing *typing, const struct span *cells, const struct batch *batch)
{
	for (size_t row = 0; !typing->form_known && row < batch->count; row++) {
		if (is_null(typing->nulls, cells[row], TYPE_TIME))
			continue;
		worker_await_turn(batch->worker);
		struct time_form form;
		if (typing->form_known || !choose_form(typing, cells[row], &form))
			continue;
		typing->form = form;
		typing->form_known = true;
	}
	return typing->form_known;
}

struct time_form typing_form(const struct typing *typing, const struct worker *worker)
{
	struct time_form form = typing->form;
	if (worker->year_anchor != 0)
		form.now = worker->year_anchor;
	return form;
}

static void prepare_reader(struct typing *typing, struct time_cursor *cursor, const struct span *cells,
                           const struct batch *batch)
{
	if (cursor->reader && cursor->year_anchor == batch->worker->year_anchor)
		return;
	if (!await_form(typing, cells, batch))
		return;
	const struct time_form form = typing_form(typing, batch->worker);
	time_reader_free(cursor->reader);
	cursor->reader = time_reader_new(&form);
	cursor->year_anchor = batch->worker->year_anchor;
}

static void reject_time(const struct typing *typing, struct span cell, const struct time_fault *fault,
                        enum severity severity, struct batch *batch, size_t row)
{
	batch_reject(batch, row,
	             (struct bad_row){ .column = typing->name,
	                               .text = cell,
	                               .problem = fault->problem,
	                               .hint = fault->hint,
	                               .severity = severity });
}

instant *typing_times(struct typing *typing, struct time_cursor *cursor, const struct span *cells, struct batch *batch,
                      const bool *active)
{
	static const struct time_fault zone_in_doubt = {
		"states no zone but is compared with the clock, and this machine is not on UTC",
		"give -z local for local times, or -z UTC"
	};
	instant *const times = BATCH_VECTOR(batch, instant);
	if (typing->nulls->count > 0)
		cells = typing_values(typing, cells, TYPE_TIME, batch);
	prepare_reader(typing, cursor, cells, batch);
	if (cursor->reader) {
		cursor->findings = time_reader_read(cursor->reader, cells, batch->count, times);
	} else {
		cursor->findings = NO_TIME_FINDINGS;
		cursor->findings.unread = batch->count;
		for (size_t row = 0; row < batch->count; row++)
			times[row] = NO_TIME;
	}
	if (batch->time_shifts && batch->shifted_typing == typing)
		for (size_t row = 0; row < batch->count; row++)
			times[row] += batch->time_shifts[row] * SECOND;
	for (size_t row = 0; cursor->findings.unread > 0 && row < batch->count; row++) {
		if (times[row] != NO_TIME || (active && !active[row]) || is_null(typing->nulls, cells[row], TYPE_TIME))
			continue;
		const struct time_form form = typing_form(typing, batch->worker);
		reject_time(typing, cells[row], timestamp_diagnose(&form, cells[row]), BAD_ROW, batch, row);
	}
	const size_t zoneless = cursor->findings.zoneless_at;
	if (typing->refuses_zoneless && zoneless < batch->count)
		reject_time(typing, cells[zoneless], &zone_in_doubt, BAD_USAGE, batch, zoneless);
	return times;
}

/* Whether a cell with escapes has \t, \n or \r. Doubled backslashes alone are hardly there by chance. */
static bool escapes_control(struct span cell)
{
	for (size_t i = 0; i < cell.len; i++)
		if (cell.ptr[i] == '\\' && cell.ptr[++i] != '\\')
			return true;
	return false;
}

void typing_check_escapes(struct typing *typing, struct span cell)
{
	enum { ESCAPES = 1, OTHERS = 2, BOTH = ESCAPES | OTHERS };
	if (!typing->may_lack_escapes || !memchr(cell.ptr, '\\', cell.len) || span_equal(span_trim(cell), SPAN("\\N")))
		return;
	const unsigned kind = cell_has_escapes(cell) ? ESCAPES : OTHERS;
	if (kind == ESCAPES && !escapes_control(cell))
		return;
	if (!(typing->backslashes_met & kind) && atomic_fetch_or(&typing->backslashes_met, kind) == (BOTH ^ kind))
		note("column %s has cells that were read as escapes, and others with plain backslashes (-d tab reads a "
		     "file that has no escapes)",
		     show(typing->name).text);
}
