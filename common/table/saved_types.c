#include "table/saved_types.h"

#include "base/keymap.h"

#include <stdlib.h>

/* The bits of a saved type's flags. */
enum { HAS_VOTE = 1, IS_LATE = 2, HAS_FORM = 4, HAS_FORMAT = 8 };

struct saved_type {
	uint64_t flags;
	enum type type;
	struct vote vote;
	enum time_unit unit;
	struct typing *typing; /* of this run, or NULL */
};

/* Those of one name. */
struct namesakes {
	LIST(struct saved_type) types;
	size_t adopted;
};

struct saved_types {
	struct keymap by_name;
	struct buf padded_name;
};

struct saved_types *saved_types_new(void)
{
	struct saved_types *const types = NEW(struct saved_types, 1);
	types->by_name.value_size = sizeof(struct namesakes);
	return types;
}

void saved_types_free(struct saved_types *types)
{
	for (size_t id = 0; id < types->by_name.keys.count; id++)
		free(((struct namesakes *)keymap_value(&types->by_name, id))->types.at);
	keymap_free(&types->by_name);
	buf_free(&types->padded_name);
	free(types);
}

static struct saved_type decode_type(struct decoder *in)
{
	struct saved_type saved = { .flags = decode_uint(in) };
	if (saved.flags & HAS_VOTE) {
		saved.type = (enum type)decode_choice(in, TYPE_TEXT + 1);
		saved.vote.values = decode_uint(in);
		saved.vote.number_like = decode_uint(in);
	}
	if (saved.flags & HAS_FORM)
		saved.unit = (enum time_unit)decode_choice(in, UNIT_NANOSECONDS + 1);
	return saved;
}

void saved_types_decode(struct saved_types *types, struct decoder *in)
{
	for (size_t names = decode_count(in); names > 0; names--) {
		struct namesakes *const namesakes = keymap_value_of(&types->by_name, decode_text(in));
		for (size_t left = decode_count(in); left > 0; left--)
			LIST_ADD(namesakes->types, decode_type(in));
	}
}

void saved_types_adopt(struct saved_types *types, struct typing *typing)
{
	types->padded_name.len = 0;
	buf_add(&types->padded_name, typing->name.ptr ? typing->name : EMPTY_SPAN);
	struct namesakes *const namesakes = keymap_value_of(&types->by_name, buf_span(&types->padded_name));
	if (namesakes->adopted == namesakes->types.count)
		LIST_ADD(namesakes->types, (struct saved_type){ 0 });
	struct saved_type *const saved = &namesakes->types.at[namesakes->adopted++];
	saved->typing = typing;
	if (!(saved->flags & HAS_VOTE))
		return;
	const bool is_late = saved->flags & IS_LATE;
	typing_declare(typing, is_late ? TYPE_UNKNOWN : saved->type);
	typing->late = is_late;
	if (!is_late)
		typing->vote = saved->vote;
}

static void apply_late(const struct saved_type *saved)
{
	struct typing *const typing = saved->typing;
	if (typing->late && saved->type != TYPE_UNKNOWN) {
		typing->type = saved->type;
		typing->vote = saved->vote;
		typing->first_value_block = SIZE_MAX;
	}
	if (saved->flags & HAS_FORM) {
		typing->form.unit = saved->unit;
		typing->form.format = saved->flags & HAS_FORMAT ? typing->form.format : NULL;
		typing->form_known = true;
	}
}

void saved_types_apply_late(const struct saved_types *types)
{
	for (size_t id = 0; id < types->by_name.keys.count; id++) {
		const struct namesakes *const namesakes = keymap_value(&types->by_name, id);
		for (size_t i = 0; i < namesakes->adopted; i++)
			apply_late(&namesakes->types.at[i]);
	}
}

/* A vote that this run had no use for stays as it was. A late type stays open until it has had a value. */
static struct saved_type updated(struct saved_type saved)
{
	const struct typing *const typing = saved.typing;
	if (typing && (typing->late || (typing->voted && typing->vote.values > 0))) {
		saved.flags |= HAS_VOTE | (typing->late ? IS_LATE : 0);
		saved.type = typing->vote.values > 0 ? typing->type : TYPE_UNKNOWN;
		saved.vote = typing->vote;
	}
	if (typing && typing->form_known) {
		saved.flags |= HAS_FORM | (typing->form.format ? HAS_FORMAT : 0);
		saved.unit = typing->form.unit;
	}
	return saved;
}

static void encode_type(struct buf *out, struct saved_type saved)
{
	encode_uint(out, saved.flags);
	if (saved.flags & HAS_VOTE) {
		encode_uint(out, saved.type);
		encode_uint(out, saved.vote.values);
		encode_uint(out, saved.vote.number_like);
	}
	if (saved.flags & HAS_FORM)
		encode_uint(out, saved.unit);
}

void saved_types_encode(const struct saved_types *types, struct buf *out)
{
	encode_uint(out, types->by_name.keys.count);
	for (size_t id = 0; id < types->by_name.keys.count; id++) {
		const struct namesakes *const namesakes = keymap_value(&types->by_name, id);
		encode_text(out, types->by_name.keys.at[id]);
		encode_uint(out, namesakes->types.count);
		for (size_t i = 0; i < namesakes->types.count; i++)
			encode_type(out, updated(namesakes->types.at[i]));
	}
}
