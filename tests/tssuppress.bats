#!/usr/bin/env bats
load helpers

@test "the earliest row of each aligned window is kept, unchanged, sorted by time and then input order" {
	rows 'ts|k' '2031-03-04T06:00|z' '2031-03-04T05:59|a' '2031-03-04T07:10+02:00|a' '2031-03-04T06:00:00.0|b' >in
	gives 'tssuppress -g k 1h in' 'k|ts' 'a|2031-03-04T07:10+02:00' 'z|2031-03-04T06:00' 'b|2031-03-04T06:00:00.0'
}

@test "kept rows of one time are in the order of their own rows, not of their keys' first" {
	rows 'ts|k' '2031-03-04T05:30|a' '2031-03-04T05:00|b' '2031-03-04T05:00|a' >in
	gives 'tssuppress -g k 1h in | cut -f1' k b a
}

@test "a tie goes to the lowest id: NULL, then numbers by value, then text, then the first read" {
	wins() {
		{ rows 'ts|event.id|n'; for ((i = 2; i <= $#; i++)); do rows "2031-03-04|${!i}|$((i - 1))"; done; } >in
		gives 'tssuppress 1d in | cut -f3' n "$1"
	}
	wins 3 a -1 '\N' ''
	wins 2 '!' 1e3 1000 inf
	wins 2 18446744073709551617 18446744073709551616
	wins 3 b ab B
	wins 2 10 ' 9 '
}

@test "--id replaces event.id, and an earlier time beats any id" {
	rows 'ts|event.id|seq' '2031-03-04T01:00|1|5' '2031-03-04T01:00|2|4' '2031-03-04T02:00|0|0' >in
	gives 'tssuppress --id seq 1d in | cut -f3' seq 4
}

@test "keys come first in the order given, and an expression is new or takes its column's place" {
	rows 'ts|a|b|c' '2031-03-04|X|Y|Z' >in
	gives "tssuppress -g 'c, new=lower(a), b=lower(b)' 1d in" 'c|new|b|ts|a' 'Z|x|y|2031-03-04|X'
	gives 'tssuppress -g b,ts 1d in' 'b|ts|a|c' 'Y|2031-03-04|X|Z'
}

@test "--count counts the good rows that were kept" {
	rows 'ts|n' '2031-03-04T03:00|1' '2031-03-04T01:00|0' '2031-03-04T02:00|x' '2031-03-04T04:00|1' '2031-03-05|1' >in
	notes "tssuppress --count --skip-bad -w 'n > 0' 1d in" '*in:4*' 'ts|n|count' '2031-03-04T03:00|1|2' '2031-03-05|1|1'
}

@test "--count refuses to make a second column of that name" {
	usage_error "printf 'ts\tcount\n2031-03-04\t1\n' | tssuppress --count 1d" count
}

@test "the interval is whole seconds or more" {
	rows ts 2031-03-04 2031-03-31 >in
	usage_error 'tssuppress 999ms in' 999ms
	usage_error 'tssuppress 1500ms in' 1500ms
	gives 'tssuppress month in in' ts 2031-03-04
	gives 'tssuppress --origin 2031-01-15 month in' ts 2031-03-04 2031-03-31
}

@test "converted rows and joined times come out as cells" {
	printf 'date,time,note\n2031-03-04,05:07,x\n2031-03-04,05:06,"a,\nb"\n' >in
	gives 'tssuppress -f csv 1h in' 'date|time|note' '2031-03-04|05:06|a,\nb'
}

@test "of rows that tie, the first read is kept on any thread" {
	awk 'BEGIN { print "ts\tk\tn"; for (i = 0; i < 30000; i++) print "2031-03-04T10:00:00Z\t" i % 50 "\t" i }' >in
	for option in --count --omit-header; do
		for _ in 1 2 3; do
			"$BUILD/baseline/bin/tssuppress" -j 4 "$option" -g k 1h in | tail -n 50 | cut -f3 | diff - <(seq 0 49)
		done
	done
}

@test "a cooldown counts from the last row kept, and ends exactly" {
	day 'ts|k|n' '10:19:59Z|a|4' '10:09:59Z|a|1' '10:10:00Z|a|2' '10:10:00Z|b|5' '10:19:58.9Z|a|3'
	gives 'tssuppress --cooldown --count -g k 10m in | cut -f1,3-' 'k|n|count' 'a|1|3' 'b|5|1' 'a|4|1'
	usage_error 'tssuppress --cooldown --origin 2031-01-01 10m in' 'does not go with --origin'
}

@test "a cooldown of a day follows the zone's calendar" {
	rows ts '2031-03-29 12:00' '2031-03-30 11:59' '2031-03-30 12:00' >in
	gives 'tssuppress -z Europe/Berlin --cooldown 1d in' ts '2031-03-29 12:00' '2031-03-30 12:00'
}

@test "a cooldown keeps the rows that awk does, in a batch run and live" {
	awk -v seed=5 -v count=4000 -v span=86400 -v late=100 -f "$ROOT/tests/generate/readings.awk" | cut -f1,2 >in
	sed 1d in | sort -n | awk -F'\t' '!($2 in last) || $1 >= last[$2] + 900 { last[$2] = $1; rows[++n] = $2 "\t" $1; at[$2] = n }
		{ counts[at[$2]]++ } END { for (i = 1; i <= n; i++) print rows[i] "\t" counts[i] }' >want
	[ "$(wc -l <want)" -gt 100 ]
	tssuppress --cooldown --omit-header --count -g host 15m in | diff -u want -
	live=(--live --delay 2m --now 2040-01-01 --cooldown --omit-header -g host 15m)
	"$BUILD/portable/bin/tssuppress" "${live[@]}" --count in | diff -u want -
	tssuppress "${live[@]}" in | diff -u <(cut -f1,2 want) -
}
