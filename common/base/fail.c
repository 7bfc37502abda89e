#include "base/fail.h"

#include "base/io.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST_ESCAPE = sizeof "\\xc2\\x9b" };

const char *tool_name = "ts";
static void (*exit_hook)(void);

void status_line(const char *text)
{
	static atomic_bool showing;
	if (!atomic_exchange(&showing, text != NULL) && !text)
		return;
	char line[128];
	(void)snprintf(line, sizeof line, "\r\033[K%s", text ? text : "");
	(void)write_all(STDERR_FILENO, span_of(line));
}

/* Takes no heap, since it also reports the lack of it. */
static void say(const char *format, va_list arguments, char ending)
{
	status_line(NULL);
	char line[4096];
	const size_t lead = (size_t)snprintf(line, sizeof line, "%s: ", tool_name);
	const int wanted = vsnprintf(line + lead, sizeof line - lead, format, arguments);
	const size_t len = MIN(lead + (size_t)MAX(wanted, 0), sizeof line - 1);
	line[len] = ending;
	(void)write_all(STDERR_FILENO, (struct span){ line, len + 1 });
}

void note(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	say(format, arguments, '\n');
	va_end(arguments);
}

void note_with_text(struct span text, const char *format, ...)
{
	struct buf escaped = { 0 };
	buf_add_escaped(&escaped, text);
	buf_add_byte(&escaped, '\n');
	va_list arguments;
	va_start(arguments, format);
	say(format, arguments, ' ');
	va_end(arguments);
	(void)write_all(STDERR_FILENO, buf_span(&escaped));
	buf_free(&escaped);
}

void fail(enum exit_status status, const char *format, ...)
{
	static pthread_mutex_t first_failure = PTHREAD_MUTEX_INITIALIZER;
	static _Thread_local bool failing;
	if (!failing) {
		failing = true;
		pthread_mutex_lock(&first_failure);
		va_list arguments;
		va_start(arguments, format);
		say(format, arguments, '\n');
		va_end(arguments);
		if (exit_hook)
			exit_hook();
	}
	_exit((int)status);
}

void fail_set_hook(void (*before_exit)(void))
{
	exit_hook = before_exit;
}

/* Moves one byte, or one control character, from *text to `to`, and returns the length written. */
static size_t escape_next(struct span *text, char to[LONGEST_ESCAPE])
{
	const unsigned char byte = (unsigned char)text->ptr[0];
	*text = span_after(*text, 1);
	/* U+0080 to U+009F are controls too: U+009B starts an escape sequence. */
	if (byte == 0xc2 && text->len > 0 && ((unsigned char)text->ptr[0] & 0xe0) == 0x80) {
		const unsigned char second = (unsigned char)text->ptr[0];
		*text = span_after(*text, 1);
		return (size_t)snprintf(to, LONGEST_ESCAPE, "\\xc2\\x%02x", second);
	}
	if (byte == '\t' || byte == '\n' || byte == '\r')
		return (size_t)snprintf(to, LONGEST_ESCAPE, "\\%c", byte == '\t' ? 't' : byte == '\n' ? 'n' : 'r');
	if (byte < ' ' || byte == 0x7f)
		return (size_t)snprintf(to, LONGEST_ESCAPE, "\\x%02x", byte);
	to[0] = (char)byte;
	return 1;
}

static struct shown shortened(struct span text, size_t limit)
{
	struct shown shown = { "" };
	size_t len = 0;
	/* A few bytes more are let through to finish a UTF-8 character. */
	while (text.len > 0 && (len < limit || (len < limit + 3 && (text.ptr[0] & 0xc0) == 0x80)))
		len += escape_next(&text, shown.text + len);
	if (text.len > 0)
		memcpy(shown.text + len, "...", sizeof "...");
	return shown;
}

struct shown show(struct span text)
{
	return shortened(text, 60);
}

struct shown show_name(const char *name)
{
	return shortened(span_of(name), 400);
}

void buf_add_escaped(struct buf *buf, struct span text)
{
	while (text.len > 0) {
		char *const to = buf_reserve(buf, LONGEST_ESCAPE);
		buf->len += escape_next(&text, to);
	}
}
