#include "expr/template/tokens.h"

enum { D = HAS_DIGIT, X = HAS_HEX_LETTER, W = HAS_WORD_BYTE, P = HAS_DOT, L = HAS_SLASH, A = HAS_AT, S = HAS_SIGN };

/* Bytes outside ASCII part tokens, since Chinese and Japanese put no space around a number. */
/* clang-format off */
const uint8_t byte_traits[256] = {
	[' '] =
	0, S, 0, 0, S, S, S, 0, 0, 0, S, S, 0, S, P, L, /*   ! " # $ % & ' ( ) * + , - . / */
	D, D, D, D, D, D, D, D, D, D, 0, 0, 0, 0, 0, S, /* 0 1 2 3 4 5 6 7 8 9 : ; < = > ? */
	A, X, X, X, X, X, X, W, W, W, W, W, W, W, W, W, /* @ A B C D E F G H I J K L M N O */
	W, W, W, W, W, W, W, W, W, W, W, 0, L, 0, S, W, /* P Q R S T U V W X Y Z [ \ ] ^ _ */
	0, X, X, X, X, X, X, W, W, W, W, W, W, W, W, W, /* ` a b c d e f g h i j k l m n o */
	W, W, W, W, W, W, W, W, W, W, W, 0, 0, 0, S, 0, /* p q r s t u v w x y z { | } ~ */
};
/* clang-format on */

/* What ends the name of a host. Codes that also end the names of settings, such as id and ms, are left out. */
static const listed_word domains[] = {
	"com",     "net",  "org",     "edu",   "gov", "mil",  "info",  "biz",      "io",       "co",  "dev",  "app",
	"ai",      "me",   "tv",      "cloud", "xyz", "arpa", "local", "localdom", "internal", "lan", "corp", "svc",
	"example", "test", "invalid", "ar",    "at",  "au",   "be",    "br",       "ca",       "ch",  "cl",   "cn",
	"cz",      "de",   "dk",      "es",    "eu",  "fi",   "fr",    "gr",       "hk",       "hu",  "ie",   "il",
	"in",      "ir",   "it",      "jp",    "kr",  "mx",   "nl",    "no",       "nz",       "pl",  "pt",   "ro",
	"ru",      "se",   "sg",      "th",    "tr",  "tw",   "ua",    "uk",       "us",       "vn",  "za",
};

/* What ends the name of a data file. A source file's name stays, since it tells which code wrote the message. */
static const listed_word extensions[] = {
	"txt",  "csv", "tsv",  "json", "xml",  "yml", "yaml", "html", "htm", "css", "pdf",  "doc",
	"docx", "xls", "xlsx", "jpg",  "jpeg", "png", "gif",  "svg",  "ico", "zip", "gz",   "tgz",
	"xz",   "tar", "jar",  "tmp",  "bak",  "dat", "bin",  "exe",  "dll", "log", "conf", "parquet",
};

/* Terms that have a digit and are no ids. Any that may number a host or device, as s3 and md5 do, is left out. */
static const listed_word terms[] = { "ipv4", "ipv6",   "utf8",  "utf-8", "http2", "oauth2",  "x509",  "base64",
	                             "sha1", "sha256", "log4j", "slf4j", "k8s",   "ext4-fs", "int32", "int64" };

bool word_is_among(struct span word, const listed_word *list, size_t count)
{
	const size_t len = MIN(word.len, sizeof(listed_word));
	const uint64_t wanted = load_first(word.ptr, len) | load_first("\x20\x20\x20\x20\x20\x20\x20\x20", len);
#pragma GCC unroll 4
	for (size_t i = 0; i < count; i++)
		if (load_word(list[i]) == wanted)
			return true;
	return false;
}

static size_t count_capitals(struct span text)
{
	size_t count = 0;
	for (size_t i = 0; i < text.len; i++)
		count += is_capital(text.ptr[i]);
	return count;
}

/* A host, a file, or an Android package; unlike java.io.IOException or log.retention.ms. */
static bool is_dotted_variable(struct span name)
{
	struct span stem = name;
	const struct span last = span_cut_last(&stem, '.');
	if (stem.len == 0 || last.len == 0 || span_end(stem)[-1] == '.')
		return false;
	if (is_capital(last.ptr[0]) && count_capitals(last) < last.len)
		return false;
	if (WORD_IS_AMONG(last, domains) || WORD_IS_AMONG(last, extensions))
		return true;
	return span_starts(name, SPAN("com.")) && count_capitals(name) == 0;
}

/* As in java.io.File: its last part has no digit, and is capitalized. */
static bool is_class_name(struct span name)
{
	struct span package = name;
	const struct span last = span_cut_last(&package, '.');
	if (package.len == 0 || last.len < 2 || !is_capital(last.ptr[0]) || count_capitals(last) > last.len / 3)
		return false;
	return token_is_plain_word(token_at(last.ptr, span_end(last)));
}

/* As in ext4_find_entry: one digit ends the first word, and the others have none. */
static bool is_function_name(struct span name)
{
	const char *const end = span_end(name), *at = name.ptr;
	while (at < end && is_letter(*at))
		at++;
	if (at == name.ptr || end - at < 3 || !is_digit(at[0]) || at[1] != '_')
		return false;
	return token_is_plain_word(token_at(at + 1, end));
}

/* A name from the program's source, which stays although it has a digit. No random id may pass for one. */
static bool is_identifier(struct span name)
{
	if (name.len < sizeof(listed_word) && WORD_IS_AMONG(name, terms))
		return true;
	return span_ends(name, SPAN("Exception")) || span_ends(name, SPAN("Error")) || is_class_name(name) ||
	       is_function_name(name);
}

/* Unlike I/O or read/write. */
static bool is_path(struct token token)
{
	if (token.traits & (HAS_DIGIT | HAS_DOT) || !is_letter(token.text.ptr[0]))
		return true;
	return span_count(token.text, '/') != 1;
}

static bool varies(struct token token)
{
	enum { HEX_LETTERS_MIN = 6 };
	if (token.traits & HAS_AT)
		return token.text.len > 1;
	if (token.traits & HAS_SLASH)
		return is_path(token);
	if (!(token.traits & HAS_WORD_BYTE))
		return token.traits & HAS_DIGIT || (token.traits & HAS_HEX_LETTER && token.text.len >= HEX_LETTERS_MIN);
	if (token.traits & HAS_DIGIT)
		return !is_identifier(token.text);
	return token.traits & HAS_DOT && is_dotted_variable(token.text);
}

struct span token_variable_part(struct token token)
{
	if (UNLIKELY(token.traits & HAS_AT)) {
		struct span owner = token.text;
		const struct span hash = span_cut_last(&owner, '@');
		if (!(token_at(hash.ptr, span_end(hash)).traits & ~(unsigned)(HAS_DIGIT | HAS_HEX_LETTER)) &&
		    is_class_name(owner))
			return hash;
	}
	return varies(token) ? token.text : EMPTY_SPAN;
}
