#include "base/fail.h"

#include "base/io.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

const char *tool_name = "ts";
static void (*exit_hook)(void);
static const char *removed_path;

void status_line(const char *text)
{
	static atomic_bool showing;
	if (!atomic_exchange(&showing, text != NULL) && !text)
		return;
	char line[128];
	(void)snprintf(line, sizeof line, "\r\033[K%s", text ? text : "");
	(void)write_all(STDERR_FILENO, span_of(line));
}

/* It does not allocate, since it also reports that memory has run out. */
static void print_message(const char *format, va_list arguments, char ending)
{
	status_line(NULL);
	char line[4096];
	const size_t prefix_len = (size_t)snprintf(line, sizeof line, "%s: ", tool_name);
	const int wanted = vsnprintf(line + prefix_len, sizeof line - prefix_len, format, arguments);
	const size_t len = MIN(prefix_len + (size_t)MAX(wanted, 0), sizeof line - 1);
	line[len] = ending;
	(void)write_all(STDERR_FILENO, (struct span){ line, len + 1 });
}

void note(const char *format, ...)
{
	va_list arguments;
	va_start(arguments, format);
	print_message(format, arguments, '\n');
	va_end(arguments);
}

void note_with_text(struct span text, const char *format, ...)
{
	struct buf escaped = { 0 };
	buf_add_escaped(&escaped, text);
	buf_add_byte(&escaped, '\n');
	va_list arguments;
	va_start(arguments, format);
	print_message(format, arguments, ' ');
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
		print_message(format, arguments, '\n');
		va_end(arguments);
		if (removed_path)
			(void)unlink(removed_path);
		if (exit_hook)
			exit_hook();
	}
	_exit((int)status);
}

void fail_set_hook(void (*before_exit)(void))
{
	exit_hook = before_exit;
}

void fail_removes(const char *path)
{
	removed_path = path;
}
