#!/usr/bin/env bats
load helpers

# picks 'ARGUMENTS' ID...: tstop writes the rows of the file `in` that have these first cells.
picks() {
	gives "tstop --omit-header $1 in | cut -f1" "${@:2}"
}

@test "every row of the N newest buckets is written, newest first and else in input order" {
	rows 'id|bucket' 'a|2031-03-02' 'b|2031-03-04' 'c|2031-03-01' 'd|2031-03-04T01:00+01:00' 'e|2031-03-03' 'f|2031-03-02' >in
	picks 2 b d e
	picks '-r 2' c a f
	picks 99999999999 b d e a f c
	picks '-b bucket 1' b
}

@test "a row with no bucket is bad" {
	rows 'id|bucket' 'a|2031-03-02' 'b|' 'c|soon' >in
	notes 'tstop --skip-bad 5 in | cut -f1' '*2*in:3*' id a
}

@test "without bucket or -b, or with an N that is not 1 or more, it is a usage error" {
	rows 'ts|n' '2031-03-04|1' >in
	usage_error 'tstop 1 in' bucket
	for n in 0 1.5 ten '' 2x; do usage_error "tstop -b n '$n' in" "$n"; done
}

@test "-b orders by the column's type, with NULL below every value" {
	rows 'id|n|seen|s' 'a|-inf|4 Dec 2031|NA' 'b|NA|-|' 'c|9007199254740993|30 Nov 2031|10x' 'd|9007199254740992|2032-01-01|9x' >in
	picks '-b n 9' c d a b
	picks '-r -b seen 9' b c a d
	picks '-b s 9' c d a b
	picks '-b s --type s=text 9' a d c b
	picks '--type n=text -b n 1' b
}

@test "a cell that does not fit the column is a bad row, even if it would not be chosen" {
	{ rows 'id|n'; repeat 3000 'a|5'; rows 'b|-x'; } >in
	bad_data 'tstop -b n 1 in' in:3002:
}

@test "equal rows stay in input order in both directions, and --ties adds those equal to the last" {
	rows 'id|n' 'a|2' 'b|1' 'c|2.0' 'd|' 'e|1e0' 'f|3' 'g|NA' >in
	picks '-b n 2' f a
	picks '--ties -b n 2' f a c
	picks '-r -b n 3' d g b
	picks '-r --ties -b n 1' d g
	picks '--ties -b n 1' f
}

@test "thousands of ties are kept, and dropped when a higher row comes" {
	{ rows 'id|n'; repeat 5000 'a|1'; } >in
	gives 'tstop --omit-header --ties -b n 2 in | wc -l' 5000
	rows 'b|2' 'c|2' >>in
	picks '--ties -b n 2' b c
}

@test "-g works for each key in order of first appearance, and leaves the columns as they are" {
	rows 'id|k|n' 'a|z|1' 'b|A|5' 'c|z|7' 'd|a|6' 'e||0' >in
	picks '-g k -b n 1' c b d e
	gives "tstop -g 'k=lower(k)' -b n 1 in" 'id|k|n' 'c|z|7' 'd|a|6' 'e||0'
	picks "-w 'n > 1' -g k -b n 1" b c d
}
