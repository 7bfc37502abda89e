#include "input/head.h"

#include "input/parser.h"

static bool is_final(const struct framer *framer, bool at_end)
{
	return at_end || framer->must_decide;
}

static void leave_out_banner(struct framer *framer, struct span *text, struct span banner)
{
	size_t count = 0;
	struct span rest = banner, line, first = EMPTY_SPAN;
	while (next_line(&rest, &line))
		if (!is_blank(without_bom_or_nul(line), ' ') && count++ == 0)
			first = line;
	if (count == 0)
		return;
	FRAMER_REPORT(framer, EXIT_OK, "left out %zu line%s before the first record, from \"%s\" on", count,
	              count == 1 ? "" : "s", show(first).text);
	*text = span_between(span_end(banner), span_end(*text));
}

/* The format in which a later file is read. tsv and csv differ only in how their header is found. */
static const struct format *reconcile(const struct head *head, struct framer *framer, struct recognition found)
{
	const struct input_settings *const settings = framer->settings;
	const struct format *const first = settings->recognised;
	if (!found.format || found.format == first)
		return settings->format;
	if (found.format->parse == first->parse)
		return found.format;
	if (!found.is_default && !recogniser_allows(&head->recogniser, first))
		FRAMER_REPORT(framer, EXIT_DATA,
		              "its format is %s, but that of the input before it is %s (-f gives one for all files)",
		              found.format->name, first->name);
	return settings->format;
}

/* False while the format is not known. */
static bool recognise_file(struct head *head, struct input_settings *settings, struct framer *framer, struct span *text,
                           bool at_end)
{
	struct recognition found =
	        recognise(&head->recogniser, *text, is_final(framer, at_end), settings, &framer->schema->form);
	/* Standard input must have a header at least, or the command before may have failed. */
	if (!found.format && at_end && framer->is_standard_input && !settings->format)
		found.format = format_named("tsv");
	if (!found.format && !(at_end && settings->format)) {
		if (head->recogniser.examined > 0)
			framer->could_decide =
			        recogniser_has_evidence(&head->recogniser, *text) ? DECIDE_AFTER_PAUSE : DECIDE_AT_END;
		return false;
	}
	if (settings->preferred && found.format != settings->preferred &&
	    recogniser_allows(&head->recogniser, settings->preferred))
		found = (struct recognition){ .format = settings->preferred };
	if (settings->format)
		head->format = reconcile(head, framer, found);
	else
		head->format = settings->format = settings->recognised = found.format;
	if (framer->status != EXIT_OK || found.format != settings->recognised)
		return true;
	if (found.banner.len > 0)
		leave_out_banner(framer, text, found.banner);
	else if (found.doubtful_header.len > 0)
		FRAMER_REPORT(
		        framer, EXIT_OK,
		        "took \"%s\" for the header of a table of one column (-f log reads a log, -N counts that line)",
		        show(found.doubtful_header).text);
	return true;
}

/* False while there are too few lines to learn from. An empty file teaches nothing, and a later one may. */
static bool learn(struct head *head, struct input_settings *settings, struct framer *framer, struct span text,
                  bool at_end)
{
	const struct format *const format = settings->format;
	struct span rest = span_after(text, MIN(head->len, text.len)), line;
	while (head->lines < SAMPLE_ROWS && head->len < HEAD_BYTES_MAX && next_line(&rest, &line)) {
		head->len = text.len - rest.len;
		line = without_bom_or_nul(line);
		if (is_blank(line, ' '))
			continue;
		head->lines++;
		if (!head->has_record)
			head->has_record = !format->probe || format->probe(line, &framer->schema->form) != LINE_FOREIGN;
	}
	if (head->lines < SAMPLE_ROWS && head->len < HEAD_BYTES_MAX && !is_final(framer, at_end)) {
		framer->could_decide = head->has_record ? DECIDE_AFTER_PAUSE : DECIDE_AT_END;
		return false;
	}
	if (head->lines > 0) {
		format->learn(settings, &framer->schema->form, (struct span){ text.ptr, head->len });
		head->format = settings->format;
		settings->is_resolved = true;
	}
	return true;
}

bool head_resolve(struct head *head, struct input_settings *settings, struct framer *framer, struct span *text,
                  bool at_end)
{
	if (!head->format && settings->format && !settings->recognised)
		head->format = settings->format;
	if (!head->format && !recognise_file(head, settings, framer, text, at_end))
		return false;
	if (!settings->is_resolved && settings->format->learn)
		return learn(head, settings, framer, *text, at_end);
	/* Once it is set other threads read the settings, so it is not written again. */
	if (!settings->is_resolved)
		settings->is_resolved = true;
	return true;
}
