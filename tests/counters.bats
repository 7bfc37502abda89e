#!/usr/bin/env bats
# increase, rate and total.
load helpers

HOURLY='tsagg --omit-header --time-out %H -i 1h'

# Writes the file `in`, with one reading a minute.
readings() {
	printf '%s\n' "$@" | awk 'BEGIN { print "ts\tc" } { print 1930003200 + 60 * NR "\t" $0 }' >in
}

# saw STEPS DROPS: readings that rise by one, but fall to zero in the last steps.
saw() {
	awk -v steps="$1" -v drops="$2" 'BEGIN {
		print "ts\tc"
		for (i = 0; i <= steps; i++) print 1930003200 + i "\t" (c = i > steps - 2 * drops && (steps - i) % 2 == 0 ? 0 : c + 1)
	}' >in
}

@test "a step adds its rise, or its whole value after a reset" {
	readings 50 70 NA 70 10 0 5
	gives 'tsagg increase,rate,total in' 'increase_c|rate_c|total_c' '35|0.0972222222222222|35'
}

@test "one reading is only a base, and no reading gives NULL" {
	readings 50
	gives 'tsagg --omit-header count,increase,rate,total in' '1|||0'
	gives 'sed 1q in | tsagg --omit-header count,increase,rate' '0||'
}

@test "steps are exact for readings of any size" {
	readings 1e30 1000000000000000000000000000000.5 0.001
	gives 'tsagg increase in' increase_c 0.501
}

@test "a drop of less than a tenth is jitter, measured from the higher reading" {
	readings 100 90.01 95 101
	notes 'tsagg increase,rate in' '* 2 *' 'increase_c|rate_c' '1|0.00555555555555556'
	readings 100 95 90
	notes 'tsagg increase in' '* 1 *' increase_c 90
}

@test "a step goes whole to the window of its later reading, and total runs on" {
	day 'ts|c' '04:00|30' '01:30|10' '01:59|11' '02:00|13'
	gives "$HOURLY increase,total in" '01|1|1' '02|2|3' '04|17|20'
	gives "$HOURLY --ending increase,total in" '01|3|3' '03|17|20'
	gives "$HOURLY --fill null increase,rate,total in | sed -n 3p" '03|||3'
	gives "$HOURLY --having 'total_c > 3' total in" '04|20'
}

@test "rate adds up each series' own rate" {
	day 'ts|pod|c' '01:00|a|0' '01:01|a|60' '01:00|b|0' '01:10|b|60' '01:30|c|99'
	gives "$HOURLY --series pod increase,rate in" '01|120|1.1'
}

@test "each counter column has its own readings" {
	day 'ts|a|b' '01:00|0|' '01:01||5' '01:02|120|' '01:02||11'
	gives "$HOURLY rate in" '01|1|0.1'
}

@test "--series is required only if a column is not used" {
	day 'ts|k|note|c' '01:00|a|x|1' '01:01|a|x|3'
	usage_error 'tsagg -g k increase in' 'note*--series'
	gives "tsagg --omit-header -g k --series '' increase in" 'a|2'
	gives "tsagg --omit-header -g k -w 'note == \"x\"' increase in" 'a|2'
	gives "tsagg --omit-header -g 'u=upper(k)' 'increase,last(note)' in" 'A|2|x'
}

@test "a counter may be an expression, or part of one" {
	day 'ts|a|b' '01:00|1|1' '01:01|4|7'
	gives "$HOURLY 'x=increase(a+b), y=increase(a)/increase(b), z=rate(b)*8, t=total(a)*2' in" '01|9|0.5|0.8|6'
}

@test "a reading before --since is a base, but makes no row and no step" {
	day 'ts|k|c' '00:10|a|1' '00:20|a|5' '01:10|a|7' '00:30|b|1' '02:00|a|50'
	gives "$HOURLY -g k --since 2031-03-04T01:00 --until 2031-03-04T02:00 count,increase,total in" 'a|01|1|2|2'
}

@test "a bad reading before --since is not checked" {
	day 'ts|c' '00:10|1' '00:20|x' '01:10|7'
	gives "$HOURLY --since 2031-03-04T01:00 increase in" '01|6'
}

@test "a silence longer than --stale-after starts a new base, and one as long does not" {
	day 'ts|c' '01:00|1' '01:10|2' '01:20:01|50' '01:21:01|54'
	gives "$HOURLY --stale-after 10m increase,rate in" '01|5|0.00757575757575758'
	notes "$HOURLY --stale-after 59s increase in" '*--stale-after*' '01|'
}

@test "two readings at one time stop the run unless they are equal, whatever --skip-bad says" {
	day 'ts|c' '01:00|1' '01:01|2' '01:01|2.0'
	gives "$HOURLY increase in in" '01|1'
	rows '2031-03-04T01:00|3' >>in
	bad_data "$HOURLY --skip-bad increase in" --series
	[ ! -s .stdout ]
}

@test "many drops are noted, and stop a run without --series" {
	saw 19 9
	gives 'tsagg increase in' increase_c 10
	saw 40 2
	gives 'tsagg increase in' increase_c 38
	saw 40 3
	notes 'tsagg increase in' '*drop*' increase_c 37
	saw 40 10
	notes 'tsagg increase in' '*drop*' increase_c 30
	saw 40 11
	bad_data 'tsagg increase in' --series
	notes "tsagg --series '' increase in" '*drop*' increase_c 29
}

@test "after tsbucket, counters need the rows' own times" {
	day 'ts|c' '01:50|1' '02:10|4'
	usage_error 'tsbucket 1h in | tsagg rate' '-k*-t'
	gives 'tsbucket -k 1h in | tsagg -t ts total | cut -f2' total_c 0 3
	gives 'tsbucket -k --hop 1h 2h in | tsagg -t ts increase | cut -f2' increase_c '' 3 3
}

@test "total and rollup do not hop" {
	readings 1
	usage_error "$HOURLY --hop 5m 'x=total(c)+1' in" --hop
	usage_error "$HOURLY --hop 5m rollup in" --hop
}

@test "a conflict or an unreadable cell before --since does not stop the run" {
	rows 'ts|v' '2031-01-01|5' '2031-01-01|6' '2031-01-15|x' '2031-02-01|7' '2031-03-02|9' >in
	gives "tsagg --since 2031-03-01 -w 'v > 0' 'increase(v)' in" increase_v 2
}
