# shellcheck shell=bash
# For the tests of tstier, after the shared helpers.

# Thousands of commits would wait for a disk most of the time, so they go to memory where there is a place for that.
setup() {
	FOLDER=$(mktemp -d /dev/shm/tstier.XXXXXX 2>/dev/null) || FOLDER=$BATS_TEST_TMPDIR
	cd "$FOLDER" || return
	set -o pipefail
}

teardown() {
	[ "$FOLDER" = "$BATS_TEST_TMPDIR" ] || rm -rf "$FOLDER"
}

# put ROW...: stores rows of the columns ts and v in db. Each starts with its day in March 2031, as in 04T10:00.
put() {
	rows 'ts|v' "$@" | sed -E '1!s/^([^[:space:]]*)/2031-03-\1:00Z/' | tstier put db
}

# roll TIME: at such a day and time.
roll() {
	tstier roll db --now "2031-03-$1"
}

# holds ROWS SUM: what get finds in db, by the column v.
holds() {
	gives "tstier get db | tsagg --omit-header --bucket none 'n=sum(count), v=sum(sum_v)'" "$1|$2"
}

# Prints a checksum of the names and bytes of all files in a folder.
fingerprint() {
	(cd "$1" && find . -type f -exec cksum {} + | sort | cksum)
}

# Whether a store has just the files that its manifest lists, and that, the lock, and what repair has moved aside.
is_tidy() {
	[ "$(find "$1" -name damaged -prune -o -type f -print | wc -l)" -eq $(($(grep -c '^file' "$1/manifest") + 2)) ]
}

# numbered FIRST LAST: rows a second apart, whose v is their number.
numbered() {
	awk -v first="$1" -v last="$2" 'BEGIN { for (i = first; i <= last; i++) print 1930000000 + i "\t" i }'
}

log_of() {
	rows 'ts|v'
	numbered "$@"
}

export -f rows put roll numbered log_of
