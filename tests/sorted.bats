#!/usr/bin/env bats
# --sorted: seeking to --since, stopping after --until, and the promise that allows it.
load helpers

RANGE='--since 2031-03-04T12:00 --until 2031-03-04T12:10'

# each_time 'AWK': runs the code for 40,000 times of one day, as t, which are up to two minutes out of order.
each_time() {
	awk 'BEGIN { for (i = 0; i < 40000; i++) {
		s = 200 + 2 * i - i * 37 % 120
		t = sprintf("2031-03-04T%02d:%02d:%02d", s / 3600, s / 60 % 60, s % 60)
		'"$1"' } }'
}

table() {
	rows 'ts|n'
	each_time 'print t "\t" i'
}

# same_rows ARGUMENT...: --sorted changes nothing, with any size of block and number of threads.
same_rows() {
	tsbucket 1m "$@" >want
	[ "$(wc -l <want)" -gt 100 ]
	tsbucket 1m --sorted "$@" | cmp - want
	"$BUILD/baseline/bin/tsbucket" -j 4 1m --sorted "$@" | cmp - want
}

# spoil LINE FILE: gives that line a time that is none.
spoil() {
	sed -i "$1s/2031-03-04T../2031-13-44T99/" "$2"
}

@test "--sorted finds the same rows at any place of a file" {
	table >in
	for hour in 00 01 07 12 21 22; do
		same_rows --since "2031-03-04T$hour:05" --until "2031-03-04T$hour:15" in
	done
	same_rows --since 2031-03-04T22:00 in
	same_rows --until 2031-03-04T01:00 in
	same_rows --ending --since 2031-03-04T12:00 --until 2031-03-04T12:10 in in
	gives 'tsagg --sorted --since 2031-03-05 count in' count 0
}

@test "what lies outside the range is not read, in any of several files" {
	table >in
	spoil 15000 in
	spoil 35000 in
	bad_data "tsagg $RANGE count in" in:15000
	gives "tsagg --sorted $RANGE count in - in <in" count 900
}

@test "a bad row within the range has its true line number" {
	table | sed 's/$/\r/' >in
	sed -i '21700s/\t.*/\toops/' in
	table >other
	bad_data "tsagg --sorted $RANGE sum other in" 'in:21700: *oops'
	bad_data "{ echo junk; cat in; } >shifted; { read -r; tsagg --sorted $RANGE sum; } <shifted" 'input:21700: *oops'
}

@test "messages of several lines stay whole" {
	each_time 'print t " failed " i; for (k = 0; k < i % 4; k++) print "  at " t' >in
	# shellcheck disable=SC2086
	same_rows -f log $RANGE in
}

@test "lines within CSV quotes are not taken for rows" {
	{
		echo ts,note
		each_time 'if (i % 4) continue; printf "%s,\"a \"\"b\"\"\n", t
			for (k = 0; k < 6; k++) print "2031-03-04T00:00:00,inner"; print "end\""'
	} >in
	for hour in 05 12 19; do
		same_rows -f csv --since "2031-03-04T$hour:00" --until "2031-03-04T$hour:30" in
	done
}

@test "CSV with quotes and without is searched too" {
	for cell in 'i' '"\"x" i "\""'; do
		{ echo ts,n && each_time 'print t "," '"$cell"; } >in
		spoil 15000 in
		spoil 35000 in
		gives "tsagg -f csv --sorted $RANGE count in" count 300
	done
}

@test "a #fields line in the middle of a file holds" {
	each_time 'if (i % 20000 == 0) print i ? "#fields\tts\tb\ta" : "#fields\tts\ta\tb"; print t "\t1\t2"' >in
	gives "tsagg --sorted $RANGE 'max(a)' in" max_a 2
}

@test "counters still read the rows before --since" {
	{ rows 'ts|k|c' '2031-03-04T00:00|rare|5' && each_time 'if (i == 21700) print t "\trare\t9"; else print t "\tx\t0"'; } >in
	gives "tsagg --sorted $RANGE -g k 'increase(c)' in" 'k|increase_c' 'rare|4' 'x|0'
}

@test "the hour that occurs twice is found" {
	awk 'BEGIN { print "ts\tn"; for (i = 0; i < 43200; i++) { s = int(i / 2); s -= 3600 * (s >= 10800)
		printf "2031-10-26 %02d:%02d:%02d\t%d\n", s / 3600, s / 60 % 60, s % 60, i } }' >in
	for since in 00:30 01:30 02:30; do
		same_rows -z Europe/Berlin --since "2031-10-26T${since}Z" in
	done
}

@test "a row that breaks the promise stops the run, unless --delay allows it" {
	day ts 10:30 10:25 10:24:59
	bad_data 'tsagg --sorted --skip-bad --since 2031-03-04 count in' 'in:4: *--sorted*--delay'
	gives 'tsagg --sorted --delay 6m --since 2031-03-04 count in' count 3
	day ts 09:00 && cp in earlier && day ts 10:30
	gives 'tsagg --sorted --since 2031-03-04 count in earlier' count 2
}

@test "a file in reverse order is refused at the same row with any size of block" {
	{ rows 'ts|n' && table | tail -n +2 | sort -r; } >in
	bad_data "tsagg --sorted $RANGE count in" 'in:*--sorted'
	ends_with 1 "$BUILD/portable/bin/tsagg -j 3 --sorted $RANGE count in" "$(<.stderr)"
}
