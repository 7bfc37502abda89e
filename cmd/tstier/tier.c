#include "tier.h"

#include <stdlib.h>

/* Such as 20GB or 1.5TiB. Returns 0 for anything else. */
static uint64_t parse_size(const char *text)
{
	static const char prefixes[] = "kmgt";
	const char *unit = text + strspn(text, "0123456789.");
	char *end;
	double bytes = strtod(text, &end);
	const char *const prefix = *unit ? strchr(prefixes, lower_case(*unit)) : NULL;
	const bool is_binary = prefix && unit[1] == 'i';
	if (end != unit || !span_equal_folded(span_of(unit + (prefix != NULL) + is_binary), SPAN("B")))
		return 0;
	for (const char *step = prefixes; prefix && step <= prefix; step++)
		bytes *= is_binary ? 1024 : 1000;
	return bytes < 1e19 ? (uint64_t)bytes : 0;
}

const char *tier_parse(struct tier *tier, struct span resolution, const char *retention, const char *purpose)
{
	*tier = (struct tier){ .folder = { .name = "raw", .contents = HOLDS_ROWS },
		               .retention = retention,
		               .purpose = purpose };
	if (!span_equal(resolution, SPAN("raw"))) {
		if (interval_parse(resolution, false, &tier->resolution))
			return "has a resolution that is neither raw nor an interval such as 5m";
		if (tier->resolution.months != 0 || DAY % tier->resolution.length != 0)
			return "has a resolution that does not divide a day";
		tier->folder.contents = HOLDS_BINS;
		tier->folder.name[interval_write(tier->resolution, tier->folder.name)] = '\0';
	}
	tier->keeps_bytes = parse_size(retention);
	if (tier->keeps_bytes == 0 && strcmp(retention, "forever") != 0 &&
	    interval_parse(span_of(retention), false, &tier->keeps_for))
		return "needs a retention after its resolution, such as :14d, :13mo, :20GB or :forever";
	return has_control_character(purpose) ? "has a control character in its purpose" : NULL;
}

/* Months vary, so against days they count in the coarser tier's favour: 30d and 1mo may come in either order. */
static bool is_shorter(struct interval coarser, struct interval finer)
{
	if (coarser.months != 0 && finer.months != 0)
		return coarser.months < finer.months;
	const duration at_most = coarser.length + (coarser.months / 12 * 366 + coarser.months % 12 * 31) * DAY;
	return at_most < finer.length + (finer.months / 12 * 365 + finer.months % 12 * 30) * DAY;
}

static bool is_forever(const struct tier *tier)
{
	return tier->keeps_bytes == 0 && !interval_is_set(tier->keeps_for);
}

const char *tier_misfit(const struct tier *tiers, size_t index)
{
	const struct tier *const tier = &tiers[index];
	if (interval_is_set(tier->resolution) != (index > 0))
		return index == 0 ? "is the first, which must be raw, as in raw:14d"
		                  : "is raw, as only the first can be";
	const duration finer = index > 0 ? tiers[index - 1].resolution.length : 0;
	if (finer > 0 && (tier->resolution.length == finer || tier->resolution.length % finer != 0))
		return "has a resolution that is no multiple of the one before";
	for (const struct tier *earlier = tiers; earlier < tier; earlier++)
		if (interval_is_set(tier->keeps_for) &&
		    (is_forever(earlier) || is_shorter(tier->keeps_for, earlier->keeps_for)))
			return "has a shorter retention than a finer tier";
	return NULL;
}
