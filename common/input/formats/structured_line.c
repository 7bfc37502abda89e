#include "input/formats/structured_line.h"

#include "value/json.h"
#include "value/key_value.h"

struct record_signs {
	struct span time;
	bool has_logger_key;
};

static bool is_among(struct span name, const char *const *names)
{
	for (; *names; names++)
		if (span_equal_folded(name, span_of(*names)))
			return true;
	return false;
}

static void add_member(struct record_signs *signs, struct span name, struct span value)
{
	static const char *const time_keys[] = {
		"time", "ts", "t", "timestamp", "@timestamp", "asctime", "__REALTIME_TIMESTAMP", NULL
	};
	static const char *const logger_keys[] = { "level", "lvl",    "levelname", "log.level", "severity",
		                                   "msg",   "stream", "__CURSOR",  NULL };
	if (!signs->time.ptr && value.len > 0 && is_digit(value.ptr[0]) && is_among(name, time_keys))
		signs->time = value;
	signs->has_logger_key = signs->has_logger_key || is_among(name, logger_keys);
}

static bool is_record(const struct record_signs *signs)
{
	return signs->time.ptr && signs->has_logger_key;
}

static void read_members(struct record_signs *signs, const char *at)
{
	do {
		struct span name;
		const char *const value = json_skip_name(json_skip_space(at + 1), &name);
		const char *const value_end = value ? json_skip_value(value, 1) : NULL;
		if (!value_end)
			return;
		const bool is_string = *value == '"';
		add_member(signs, name, span_between(value + is_string, value_end - is_string));
		at = json_skip_space(value_end);
	} while (*at == ',' && !is_record(signs));
}

static void read_pairs(struct record_signs *signs, const char *at, const char *end)
{
	while (at < end && !is_record(signs)) {
		const struct span key = span_between(at, pair_word_end(at, end, '='));
		struct pair_value value;
		const char *const value_end =
		        *span_end(key) == '=' ? pair_read_value(span_end(key) + 1, end, &value) : NULL;
		if (!value_end)
			return;
		add_member(signs, key, value.text);
		at = json_skip_space(value_end);
	}
}

struct span structured_line_time(struct span line)
{
	struct record_signs signs = { 0 };
	if (line.ptr[0] == '{')
		read_members(&signs, line.ptr);
	else if (is_letter(line.ptr[0]))
		read_pairs(&signs, line.ptr, span_end(line));
	return is_record(&signs) ? signs.time : (struct span){ NULL, 0 };
}
