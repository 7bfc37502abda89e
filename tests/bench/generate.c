/* generate SHAPE ROWS [FIRST]: write a header and ROWS rows, from row FIRST on. A row depends only on its number. */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define START_SECONDS 1735689600 /* 2025-01-01T00:00:00Z */
#define ISO "%Y-%m-%dT%H:%M:%SZ"
#define METRICS "ts\thost\tcpu\tmem\n"
#define PATH "/<api/v1|api/v2|static|shop>/<users|orders|search|cart>/####"
#define EIGHT_NAMES(p) "\t" p "0\t" p "1\t" p "2\t" p "3\t" p "4\t" p "5\t" p "6\t" p "7"
#define EIGHT_CELLS "\t%n\t%i\tok\t###\tid-####\t%n\t#\t%i"
#define NAMES_32(p) EIGHT_NAMES(p "0") EIGHT_NAMES(p "1") EIGHT_NAMES(p "2") EIGHT_NAMES(p "3")
#define CELLS_32 EIGHT_CELLS EIGHT_CELLS EIGHT_CELLS EIGHT_CELLS

/* In a pattern, # is a random digit, <a|b> is one of its choices, and put_field explains the % fields. */
static const struct shape {
	const char *name;
	uint64_t rows_per_tick, tick_seconds;
	const char *time_format, *header, *pattern;
	bool shuffled;
} shapes[] = {
	{ "metrics", 100, 1, ISO, METRICS, "%T\thost-##\t%n\t%i\n", false },
	{ "mixed", 100, 1, ISO, METRICS,
	  "%T\t<db|web|mail|cache|lb-eu|worker-us|search-ap|kafka-broker|api.prod.internal|ingest.eu-west-1.example."
	  "com>"
	  "#\t%n\t%i\n",
	  false },
	{ "fleet", 120, 10, ISO, METRICS, "%T\t%h\t%n\t%i\n", false },
	{ "fleetshuffled", 120, 10, ISO, METRICS, "%T\t%h\t%n\t%i\n", true },
	{ "visitors", 100, 1, ISO, "ts\tip\tstatus\tbytes\n", "%T\t%a\t<200|200|200|301|404|500>\t%i\n", false },
	{ "reordered", 100, 1, ISO, "cpu\thost\tmem\tts\n", "%n\thost-##\t%i\t%T\n", false },
	{ "unix", 100, 1, "", METRICS, "%U\thost-##\t%n\t%i\n", false },
	{ "shuffled", 100, 1, ISO, METRICS, "%T\thost-##\t%n\t%i\n", true },
	{ "year", 1, 3, ISO, METRICS, "%T\thost-##\t%n\t%i\n", false },
	{ "fractions", 100, 1, "%Y-%m-%dT%H:%M:%S", METRICS, "%T.######Z\thost-##\t%n\t%i\n", false },
	{ "offsets", 100, 1, "%Y-%m-%dT%H:%M:%S+05:30", METRICS, "%T\thost-##\t%n\t%i\n", false },
	{ "dayfirst", 100, 1, "%d/%m/%Y %H:%M:%S", METRICS, "%T\thost-##\t%n\t%i\n", false },
	{ "twelvehour", 100, 1, "%b %d, %Y %I:%M:%S %p", METRICS, "%T\thost-##\t%n\t%i\n", false },
	{ "decimals", 100, 1, ISO, METRICS, "%T\thost-##\t#.################\t#.######e<-|+>0#\n", false },
	{ "commas", 100, 1, ISO, "ts;host;cpu;mem\n", "%T;host-##;<#|1#|9#>,##;%i\n", false },
	{ "durations", 100, 1, ISO, "ts\thost\ttook\n", "%T\thost-##\t<%i.###ms|%i.###ms|%i.######s>\n", false },
	{ "nulls", 100, 1, ISO, METRICS, "%T\thost-##\t<%n|>\t<%i|||NA>\n", false },
	{ "crlf", 100, 1, ISO, "ts\thost\tcpu\tmem\r\n", "%T\thost-##\t%n\t%i\r\n", false },
	{ "bad", 100, 1, ISO, METRICS, "%T\thost-##\t%n%!\t%i\n", false },
	{ "manykeys", 100, 1, ISO, METRICS, "%T\th<0|1>#####\t%n\t%i\n", false },
	{ "longkeys", 100, 1, ISO, "ts\tregion\tservice\tpod\tcpu\n",
	  "%T\t<eu-west-1|us-east-2|ap-southeast-1>\t<checkout|search|identity>.production.svc.cluster.local\t"
	  "kubepods/burstable/pod7f3c9a1e-52b4-4d0c-9e61-0a8b3c5d7e##/container\t%n\n",
	  false },
	{ "wide", 100, 1, ISO, "ts\thost" NAMES_32("a") NAMES_32("b") "\tcpu" NAMES_32("c") "\tmem\n",
	  "%T\thost-##" CELLS_32 CELLS_32 "\t%n" CELLS_32 "\t%i\n", false },
	{ "requests", 100, 1, ISO, "ts\tstatus\tpath\tclient\tms\n",
	  "%T\t<200|200|200|200|200|200|301|404|500|503>\t" PATH "\tu#####\t%i\n", false },
	{ "messages", 100, 1, ISO, "ts\tmessage\n",
	  "%T\t<%w|%w %w|%w %w %w> <from 10.#.1#.1## |job %x |wrote /srv/%w/%w.### |>%w <user=%w# |user=%w# |>"
	  "<%w %w|%w|%w %w %w|%w %w|%w|%w|%w timeout|refused %w|access denied> rt=%n %w<| %w| id=%x>\n",
	  false },
	{ "events", 100, 1, ISO, "ts\tmessage\n",
	  "%T\t{\"id\":\"%x\",\"text\":\"%w %w %w\",\"req\":{\"path\":\"/%w/%w\",\"rt\":%n},\"user\":\"%w\"}\n",
	  false },
	{ "counters", 500, 10, ISO, "ts\thost\tbytes\tcpu\n", "%T\thost-%s\t%c\t%u\n", false },
	{ "sessions", 1, 1, ISO, "ts\thost\tseconds\tmem\n", "%T\thost-##\t%i\t%i\n", false },
	{ "overlapping", 1, 1, ISO, "ts\thost\tseconds\tmem\n", "%T\thost-##\t9#######\t%i\n", false },
	{ "rollups", 100, 300, ISO, "host\tbucket\tresolution\tcount\tcount_cpu\tsum_cpu\tmin_cpu\tmax_cpu\n",
	  "host-%s\t%T\t5m\t30\t2#\t1###.##\t#.##\t9#.##\n", false },
	{ "minutely", 100, 60, ISO, "ts\thost\tcpu\n", "%T\thost-%s\t%n\n", false },
	{ "csv", 100, 1, ISO, "ts,host,note,cpu,mem\n",
	  "%T,\"host-##\",<ok|\"slow, retried\"|\"said \"\"no\"\"\"|\"rack #, row #\">,%n,%i\n", false },
	{ "jsonl", 100, 1, ISO, "",
	  "{\"ts\":\"%T\",\"host\":\"host-##\",\"note\":<\"ok\"|null|\"said \\\"no\\\"\">,\"cpu\":%n,\"mem\":%i}\n",
	  false },
	{ "access", 100, 1, "%d/%b/%Y:%H:%M:%S +0000", "",
	  "10.#.1#.1## - - [%T] \"<GET|GET|POST> " PATH " HTTP/1.1\" <200|200|200|301|404|500> %i "
	  "\"<-|https://example.com/>\" \"<curl/8.5.0|Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 "
	  "Firefox/128.0>\"\n",
	  false },
	{ "words", 100, 1, "%Y-%m-%d %H:%M:%S",
	  " r  b   swpd   free   buff  cache   si   so    bi    bo us sy id                 UTC\n",
	  " #  #      0 2#####  2#### 1#####    0    0   1##  1### 1# 1# 5# %T\n", false },
	{ "syslog", 100, 1, "%b %e %H:%M:%S", "",
	  "%T host-## <sshd|cron|systemd|postfix/smtpd>[%i]: <session opened for user u####|connection from "
	  "10.#.1#.1## "
	  "closed>\n",
	  false },
	{ "log", 100, 1, "%Y-%m-%d %H:%M:%S", "",
	  "%T.### <INFO|INFO|WARN|ERROR> request " PATH " took %i ms<|||||||\n    at handler (server.js:%i)>\n",
	  false },
	{ "prefixed", 100, 1, "%Y-%m-%d %H:%M:%S", "",
	  "<INFO|INFO|WARN|ERROR> [<main|pool-#>] %T.### request " PATH " took %i ms\n", false },
	{ "logfmt", 100, 1, ISO, "", "ts=%T host=host-## note=<ok||\"said \\\"no\\\"\"> cpu=%n mem=%i\n", false },
};

struct row {
	uint64_t random_state, tick, series;
	time_t seconds;
	char time_text[64];
	char *end; /* where the next byte goes */
};

/* SplitMix64, which is sound even when seeded with consecutive numbers. */
static uint64_t random_below(struct row *row, uint64_t limit)
{
	uint64_t z = row->random_state += 0x9e3779b97f4a7c15;
	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return ((z ^ z >> 31) >> 32) * limit >> 32;
}

static void put_integer(struct row *row, uint64_t value, int least_digits)
{
	if (value >= 10 || least_digits > 1)
		put_integer(row, value / 10, least_digits - 1);
	*row->end++ = (char)('0' + value % 10);
}

static void put_hundredths(struct row *row, uint64_t value)
{
	put_integer(row, value / 100, 1);
	*row->end++ = '.';
	put_integer(row, value % 100, 2);
}

/* Two to four syllables. */
static void put_word(struct row *row, uint64_t number)
{
	static const char *const starts[] = { "l", "n", "p", "r", "t", "v", "w", "st", "ch", "gr", "cl", "br" };
	const uint64_t start_count = sizeof starts / sizeof *starts;
	for (uint64_t left = number * 7 + 5 * start_count; left > 0; left /= 5 * start_count) {
		row->end = stpcpy(row->end, starts[left % start_count]);
		*row->end++ = "aeiou"[left / start_count % 5];
	}
}

static void put_host(struct row *row)
{
	static const char *const roles[] = {
		"db", "web-", "cache-eu-", "kafka-broker-", "api.prod.internal-", "ingest.eu-west-1.example-"
	};
	const uint64_t role_count = sizeof roles / sizeof *roles;
	row->end = stpcpy(row->end, roles[row->series % role_count]);
	put_integer(row, row->series / role_count, 1);
}

static void put_address(struct row *row, uint64_t number)
{
	const uint32_t address = (uint32_t)(number + 1) * 2654435761U;
	for (int shift = 24; shift >= 0; shift -= 8) {
		put_integer(row, address >> shift & 255, 1);
		if (shift > 0)
			*row->end++ = '.';
	}
}

static void put_field(struct row *row, char field)
{
	switch (field) {
	case 'T': /* the time, in the shape's format */
		row->end = stpcpy(row->end, row->time_text);
		break;
	case 'U': /* Unix time */
		put_integer(row, (uint64_t)row->seconds, 1);
		break;
	case 'n': /* 0.00 to 99.99 */
		put_hundredths(row, random_below(row, 10000));
		break;
	case 'i': /* 1 to 9999 */
		put_integer(row, 1 + random_below(row, 9999), 1);
		break;
	case 's': /* each series once a tick, in the order of their names */
		put_integer(row, row->series, 3);
		break;
	case 'h': /* the same, as host names of mixed length */
		put_host(row);
		break;
	case 'a': /* one of 200,000 addresses, of which the first are the most common */
		put_address(row, random_below(row, 1 + random_below(row, 200000)));
		break;
	case 'c': /* a counter that is reset every 5,000 ticks */
		put_integer(row, (row->tick + row->series * 37) % 5000 * 100 + random_below(row, 100), 1);
		break;
	case 'u': /* a number that does not recur in its series, so that a ranking has no ties */
		put_hundredths(row, (row->tick * 618041 + row->series * 7919) % 1000003);
		break;
	case 'w': /* one of 60,000 words, of which the first are the most common */
		put_word(row, random_below(row, 1 + random_below(row, 60000)));
		break;
	case 'x': /* an id of a digit and 11 hex digits */
		put_integer(row, random_below(row, 10), 1);
		for (int i = 0; i < 11; i++)
			*row->end++ = "0123456789abcdef"[random_below(row, 16)];
		break;
	case '!': /* spoils the number before it in 1% of rows */
		if (random_below(row, 100) == 0)
			*row->end++ = 'x';
		break;
	}
}

/* Returns the < or | in front of a random one of the choices that start at open. */
static const char *pick_choice(struct row *row, const char *open)
{
	const char *marks[16] = { open };
	uint64_t count = 1;
	for (const char *p = open; *p != '>'; p++)
		if (*p == '|')
			marks[count++] = p;
	return marks[random_below(row, count)];
}

static void put_pattern(struct row *row, const char *pattern)
{
	for (const char *p = pattern; *p; p++) {
		if (*p == '#')
			put_integer(row, random_below(row, 10), 1);
		else if (*p == '%')
			put_field(row, *++p);
		else if (*p == '<')
			p = pick_choice(row, p);
		else if (*p == '|')
			p = strchr(p, '>');
		else if (*p != '>')
			*row->end++ = *p;
	}
}

static void write_rows(const struct shape *shape, uint64_t first, uint64_t count)
{
	static char block[1 << 17]; /* written once half full, which leaves room for any row */
	struct row row = { .end = block };
	for (uint64_t number = first; number < first + count; number++) {
		row.random_state = number;
		uint64_t place = shape->shuffled ? first + random_below(&row, count) : number;
		row.tick = place / shape->rows_per_tick;
		row.series = place % shape->rows_per_tick;
		time_t seconds = (time_t)(START_SECONDS + row.tick * shape->tick_seconds);
		if (seconds != row.seconds) {
			row.seconds = seconds;
			strftime(row.time_text, sizeof row.time_text, shape->time_format, gmtime(&seconds));
		}
		put_pattern(&row, shape->pattern);
		if ((size_t)(row.end - block) > sizeof block / 2 || number + 1 == first + count) {
			fwrite(block, 1, (size_t)(row.end - block), stdout);
			row.end = block;
		}
	}
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc >= 3 && i < sizeof shapes / sizeof *shapes; i++) {
		if (strcmp(argv[1], shapes[i].name) != 0)
			continue;
		fputs(shapes[i].header, stdout);
		write_rows(&shapes[i], argc > 3 ? strtoull(argv[3], NULL, 10) : 0, strtoull(argv[2], NULL, 10));
		if (fflush(stdout) == 0 && !ferror(stdout))
			return 0;
		perror("generate");
		return 1;
	}
	fputs("usage: generate SHAPE ROWS [FIRST]\n", stderr);
	return 2;
}
