#include "regex/prefilter.h"

/* A needle's probes must stay within the padding. */
enum { NEEDLE_BYTES_MAX = 24, WINDOW_PLACES = 32, CASE_BIT = 'a' - 'A' };

/* The bytes that lie between `low` and `high` once `case_bit` is set in them. */
struct probe {
	uint8_t offset, case_bit, low, high;
	float share; /* of the bytes in a log that are expected to pass */
};

struct needle {
	struct probe probes[PROBES]; /* the rarest first */
	uint8_t len;
	bool is_closed; /* what follows it varies */
};

struct needles {
	struct needle at[NEEDLES_MAX];
	size_t count;
	struct byte_set lead; /* the bytes that a match can hold before its needle */
};

static const struct probe any_byte = { .high = UINT8_MAX, .share = 1 };

/* A rough guess, which decides only speed. */
static float share_of_byte(unsigned byte)
{
	if (byte < ' ' || byte > '~')
		return 0.0001F;
	if (byte == ' ')
		return 0.12F;
	if (strchr("etaoinsr", (int)byte))
		return 0.05F;
	if (strchr("ldcumph0123456789./:-=", (int)byte))
		return 0.018F;
	return strchr("fgbvwyk_,\"", (int)byte) ? 0.008F : 0.002F;
}

static struct probe covering_probe(const struct byte_set *set, uint8_t case_bit)
{
	struct probe probe = { .case_bit = case_bit, .low = UINT8_MAX };
	for (unsigned byte = 0; byte < 256; byte++) {
		if (byte_set_has(set, byte)) {
			probe.low = (uint8_t)MIN(probe.low, byte | case_bit);
			probe.high = (uint8_t)MAX(probe.high, byte | case_bit);
		}
	}
	for (unsigned byte = 0; byte < 256; byte++)
		if ((byte | case_bit) >= probe.low && (byte | case_bit) <= probe.high)
			probe.share += share_of_byte(byte);
	return probe;
}

static void append_byte(struct needles *needles, const struct byte_set *set)
{
	const struct probe exact = covering_probe(set, 0), folded = covering_probe(set, CASE_BIT);
	for (struct needle *needle = needles->at; needle < needles->at + needles->count; needle++) {
		if (needle->is_closed)
			continue;
		struct probe probe = folded.share < exact.share ? folded : exact;
		probe.offset = needle->len++;
		for (size_t i = 0; i < PROBES; i++) {
			const struct probe held = needle->probes[i];
			if (probe.share < held.share) {
				needle->probes[i] = probe;
				probe = held;
			}
		}
		needle->is_closed = needle->len == NEEDLE_BYTES_MAX;
	}
}

static void close_all(struct needles *needles)
{
	for (size_t i = 0; i < needles->count; i++)
		needles->at[i].is_closed = true;
}

/* Adds those of `from` that are closed, or those that are not. False if there is no room. */
static bool add_needles(struct needles *to, const struct needles *from, bool closed)
{
	for (size_t i = 0; i < from->count; i++) {
		if (from->at[i].is_closed != closed)
			continue;
		if (to->count == NEEDLES_MAX)
			return false;
		to->at[to->count++] = from->at[i];
	}
	return true;
}

static void append_node(struct needles *needles, const struct node *node);

/* Each open needle becomes one for each alternative. With no room for that, they end here. */
static void append_choice(struct needles *needles, const struct node *choice)
{
	struct needles open = { 0 }, all = { 0 };
	add_needles(&open, needles, false);
	add_needles(&all, needles, true);
	for (size_t i = 0; i < choice->part_count; i++) {
		struct needles longer = open;
		append_node(&longer, choice->parts[i]);
		if (!add_needles(&all, &longer, false) || !add_needles(&all, &longer, true)) {
			close_all(needles);
			return;
		}
	}
	*needles = all;
}

static void append_node(struct needles *needles, const struct node *node)
{
	bool any_is_open = false;
	for (size_t i = 0; i < needles->count; i++)
		any_is_open |= !needles->at[i].is_closed;
	if (!any_is_open)
		return;
	if (node->kind == NODE_BYTE) {
		append_byte(needles, &node->bytes);
	} else if (node->kind == NODE_CHOICE) {
		append_choice(needles, node);
	} else if (node->kind == NODE_REPEAT) {
		for (size_t i = 0; i < node->least; i++)
			append_node(needles, node->parts[0]);
		if (node->most != node->least)
			close_all(needles);
	} else {
		for (size_t i = 0; i < node->part_count; i++)
			append_node(needles, node->parts[i]);
	}
}

/* Every match of these nodes in sequence starts with one of the needles. */
static struct needles needles_of(const struct node *const *nodes, size_t count)
{
	struct needles needles = { .at[0].probes = { any_byte, any_byte, any_byte }, .count = 1 };
	for (size_t i = 0; i < count; i++)
		append_node(&needles, nodes[i]);
	return needles;
}

/* The share of places that pass, and the work of comparing in the same terms. */
static float cost_of(const struct needles *needles)
{
	float cost = 0;
	for (const struct needle *needle = needles->at; needle < needles->at + needles->count; needle++)
		cost += 0.002F + needle->probes[0].share * needle->probes[1].share * needle->probes[2].share;
	return cost;
}

/* Replaces *best by cheaper needles that every match of the node holds somewhere. */
static void improve(struct needles *best, const struct node *node, struct byte_set lead)
{
	enum { PARTS_TRIED = 64 };
	if (node->kind == NODE_GROUP || (node->kind == NODE_REPEAT && node->least > 0))
		improve(best, node->parts[0], lead);
	if (node->kind != NODE_SEQUENCE)
		return;
	for (size_t i = 0; i < MIN(node->part_count, PARTS_TRIED); i++) {
		const struct node *const part = node->parts[i];
		const bool continues_literal =
		        i > 0 && node->parts[i - 1]->kind == NODE_BYTE && part->kind == NODE_BYTE;
		if (!continues_literal) {
			struct needles needles =
			        needles_of((const struct node *const *)node->parts + i, node->part_count - i);
			needles.lead = lead;
			if (cost_of(&needles) < cost_of(best))
				*best = needles;
			improve(best, part, lead);
		}
		byte_set_join(&lead, &part->bytes);
	}
}

static struct probe_lanes lanes_of(struct probe probe)
{
	const bytes16 zeros = { 0 };
	return (struct probe_lanes){ .case_bit = zeros + probe.case_bit,
		                     .shift = zeros + (uint8_t)(0x80 - probe.low),
		                     .top = (signed16)(zeros + (uint8_t)(0x80 + probe.high - probe.low)),
		                     .offset = probe.offset };
}

void prefilter_init(struct prefilter *filter, const struct node *tree)
{
	const float cost_max = 0.25F, worth_of_starts = 8;
	const struct needles starts = needles_of(&tree, 1);
	struct needles within = starts;
	improve(&within, tree, starts.lead);
	filter->finds_starts = cost_of(&starts) <= MIN(cost_max, worth_of_starts * cost_of(&within));
	const struct needles *const chosen = filter->finds_starts ? &starts : &within;
	filter->lead = chosen->lead;
	filter->needle_count = cost_of(chosen) <= cost_max ? chosen->count : 0;
	for (size_t needle = 0; needle < filter->needle_count; needle++)
		for (size_t i = 0; i < PROBES; i++)
			filter->probes[needle][i] = lanes_of(chosen->at[needle].probes[i]);
}

ALWAYS_INLINE signed16 fails_probe(const struct probe_lanes *probe, const char *at)
{
	bytes16 bytes;
	memcpy(&bytes, at + probe->offset, sizeof bytes);
	return (signed16)((bytes | probe->case_bit) + probe->shift) > probe->top;
}

/* A bit for each of 16 places where a needle may start. */
ALWAYS_INLINE uint64_t candidates(const struct prefilter *filter, size_t needle_count, const char *at)
{
	signed16 all_fail = ~(signed16){ 0 };
	for (size_t i = 0; i < needle_count; i++) {
		const struct probe_lanes *const probes = filter->probes[i];
		all_fail &= fails_probe(&probes[0], at) | fails_probe(&probes[1], at) | fails_probe(&probes[2], at);
	}
	return mask16((const char *)&all_fail, 0);
}

ALWAYS_INLINE void move_window(const struct prefilter *filter, size_t needle_count, struct span text, size_t at,
                               struct prefilter_window *window)
{
	uint64_t needles = 0;
	for (; !needles && at < text.len; at += WINDOW_PLACES)
		needles = candidates(filter, needle_count, text.ptr + at) |
		          candidates(filter, needle_count, text.ptr + at + 16) << 16;
	window->from = needles ? at - WINDOW_PLACES : at;
	window->to = at;
	window->needles = needles;
}

void prefilter_move_window(const struct prefilter *filter, struct span text, size_t from,
                           struct prefilter_window *window)
{
	/* The probes of a single needle stay in registers. */
	if (filter->needle_count == 1)
		move_window(filter, 1, text, from, window);
	else
		move_window(filter, filter->needle_count, text, from, window);
}
