/* Knows an input again by its text, through growth, renaming, compression and copytruncate, and says where its new
 * part starts.
 *
 * A record stands for the text of one input as far as it was read. An input that starts with all of that text is new
 * from there on. That is verified by a digest of the whole text, except in the record's own file: if its inode, first
 * 4 KiB and last known 4 KiB match, only those are read. */
#pragma once

#include "base/memory.h"
#include "input/input_file.h"

/* Checksums of the first and the last 4 KiB among so many bytes. */
struct fingerprint {
	off_t size;
	uint64_t head, tail;
};

struct seen_record {
	struct fingerprint text;
	uint64_t digest;               /* of the text's whole chunks of 4 KiB; the tail covers the rest */
	uint64_t lines;                /* line ends in the text */
	uint64_t inode;                /* 0 for a pipe */
	struct fingerprint compressed; /* of the file as it lies; zeroed unless it is compressed */
	instant last_seen;

	/* These two are not written. */
	bool is_in_use;   /* it stands for an input of this run */
	bool is_replaced; /* by one for a longer text. It still matches, but is not to be kept */
};

typedef LIST(struct seen_record) seen_list; /* the owner frees `at` */

#define NO_RECORD SIZE_MAX

struct seen_match {
	off_t known, end; /* the new text lies between these. `known` is within a line that has grown since, if any */
	off_t resume_at;  /* the first start of a line from `known` on, or `end` */
	uint64_t lines_before;     /* `resume_at` */
	bool holds_back_line;      /* an unfinished one, after `end` */
	bool may_be_copy;          /* it has the first 4 KiB of a longer known text, and may be a part of that */
	size_t earlier;            /* the index of the record that it starts with, or NO_RECORD */
	struct seen_record record; /* for the text up to `end` */
};

/* An unfinished last line is held back if the file was changed after `fresh_after`. A compressed file is decompressed,
 * unless it is known as it lies. Where `known` is `end`, nothing is new, and the file is not to be read. */
struct seen_match seen_find(const seen_list *records, struct input_file *file, instant fresh_after);

/* For a caller that knows more of the input by other means: up to this offset, from `resume_at` on. */
void seen_skip_to(struct seen_match *match, struct input_file *file, off_t known);

/* Enters the input that was looked for last, so that later ones are compared with it too. Returns whether that
 * changed more than a time of last sight; the new record is then the last. */
bool seen_enter(seen_list *records, const struct seen_match *match, instant now);

/* Whether a record's text ends at this offset, judging by its last 4 KiB. */
bool seen_ends_at(const struct seen_record *record, struct input_file *file, off_t end);

/* After the new text was read: ends the run if the file was truncated and written again meanwhile. */
void seen_confirm(const struct seen_match *match, struct input_file *file);

/* As cells between tabs, with no line end. Stores keep these, so the spelling can never change. `parse` takes its cells
 * off *cells, as span_split does, and needs a line end after the last. */
void seen_record_write(const struct seen_record *record, struct buf *text);
bool seen_record_parse(struct seen_record *record, struct span *cells);
