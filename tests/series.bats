#!/usr/bin/env bats
# tscalc's series functions.
load helpers

EVERY='a=prev(n), b=prev(n,"10m"), c=cumsum(n), d=moving_sum(n,"10m"), e=moving_min(n,"10m"), f=moving_max(n,"10m"),
	g=moving_avg(n,"10m"), h=share(n)'

# generate NAME=VALUE...: writes the file `in`, with times of whole minutes, so that many are equal.
generate() {
	awk -v seed=1 -v count=1200 -v span=9000 "${@/#/-v}" -f "$ROOT/tests/generate/readings.awk" |
		awk -F '\t' -v OFS='\t' 'NR > 1 { $1 -= $1 % 60; if ($4 !~ /[0-9]/) $4 = "" } { print $1, $2, $4, $5 }' >in
}

# in_every_way ARGUMENT...: tscalc writes `want` from `in`, whatever the blocks, threads and memory.
in_every_way() {
	[ "$(wc -l <want)" -gt 1 ]
	for way in '. 1 1GB' 'portable 3 1GB' 'baseline 2 64KB'; do
		writes_want_in_way "$way" tscalc "$@" || return
	done
}

@test "every function agrees with awk, for any order of rows and any memory" {
	for shape in 'seed=1 late=0' 'seed=2 late=200' 'seed=3 late=9000'; do
		# shellcheck disable=SC2086
		generate $shape
		sed 1d in | cut -f1-3 | awk -v span=600 -f "$ROOT/tests/generate/series.awk" >want
		in_every_way -p 3 --omit-header --only a,b,c,d,e,f,g,h -g host "$EVERY"
		sed 1d in | awk -F '\t' -v OFS='\t' '{ print $1, int($4) % 300, $3 }' >keyed
		awk -v span=600 -f "$ROOT/tests/generate/series.awk" keyed >want
		{ rows 'ts|k|n' && cat keyed; } >in
		in_every_way -p 3 --omit-header --only a,b,c,d,e,f,g,h -g k "$EVERY"
	done
}

@test "functions within functions give what a pipe of them gives" {
	generate late=600 count=6000
	tscalc -g host 'd=x-prev(x)' in | tscalc -g host 'c=cumsum(abs(d))' | tscalc -g host 'm=moving_max(c-d,"5m")+n' |
		cut -f1-4,7 >want
	in_every_way -g host --only ts,host,n,x,m 'm=moving_max(cumsum(abs(x-prev(x)))-(x-prev(x)),"5m")+n'
	in_every_way -g host --only ts,host,n,x,m 'd=x-prev(x), c=cumsum(abs(d)), m=moving_max(c-d,"5m")+n'
}

@test "spans that outgrow the memory give the same bytes, across clock changes and month ends" {
	awk 'BEGIN { print "ts\tn"; for (i = 0; i < 30000; i++) print 1771500000 + 900 * i "\t" (i % 4000 < 3000 ? i : -i) + i % 3 }' >in
	local call=(-z Europe/Berlin 'a=prev(n,"1mo"), b=moving_sum(n,"1mo"), c=moving_min(n,"3w"), d=moving_max(n,"1mo")')
	tscalc "${call[@]}" in >want
	in_every_way "${call[@]}"
}

@test "days follow the zone's calendar, and hours do not" {
	rows 'bucket|n' '2031-03-29T00:00:00+01:00|1' '2031-03-30T00:00:00+01:00|2' '2031-03-31T00:00:00+02:00|4' >in
	gives "tscalc -z Europe/Berlin --only d,h,s 'd=prev(n,\"1d\"), h=prev(n,\"24h\"), s=moving_sum(n,\"1d\")' in" \
		'd|h|s' '||1' '1|1|2' '2||4'
}

@test "without -z, days and months follow the offset of the windows, which must not change" {
	rows 'bucket|n' '2031-06-01T00:00:00+02:00|1' '2031-07-01T00:00:00+02:00|2' >in
	gives "tscalc --omit-header --only p 'p=prev(n,\"1mo\")' in" '' 1
	rows '2031-11-01T00:00:00+01:00|3' >>in
	usage_error "tscalc --skip-bad 'p=prev(n,\"1mo\")' in" 'in:4:*-z'
	gives "tscalc --only c 'c=cumsum(n)' in" c 1 3 6
}

@test "the start of a span may go back: in a repeated hour, and at the end of a month" {
	rows 'ts|n' '2031-10-25T02:15+02:00|1' '2031-10-25T02:30+02:00|9' '2031-10-26T02:45+02:00|2' \
		'2031-10-26T02:15+01:00|4' >in
	gives "tscalc -z Europe/Berlin --only p,s,m 'p=prev(n,\"1d\"), s=moving_sum(n,\"1d\"), m=moving_max(n,\"1d\")' in" \
		'p|s|m' '|1|1' '|10|9' '|2|2' '1|15|9'
	awk 'BEGIN { print "ts\tn"; for (i = 0; i < 32 * 1440; i++) print 1930003200 + 60 * i "\t" i }' >in
	gives "tscalc --memory 64KB --only p,s --having 'ts == \"2031-03-31T00:07\"' 'p=prev(n,\"1mo\"), s=moving_sum(1,\"1mo\")' in" \
		'p|s' "7|$((31 * 1440))"
}

@test "prev keeps the spelling and the type of its argument" {
	rows 'ts|v|state' '2031-03-04T10:00:00Z|1.50|a\tb' '2031-03-04T10:01:30Z|2|on' >in
	gives "tscalc --only v,gap,was,changed 'v=prev(v), gap=ts-prev(ts), was=upper(prev(state)), changed=state!=prev(state)' in" \
		'v|gap|was|changed' '|||\N' '1.50|90|A\tB|1'
	gives "tscalc -o jsonl --only p 'p=prev(v)' in" '{"p":null}' '{"p":1.50}'
}

@test "long cells, huge numbers and infinities come through whole" {
	local long
	long=$(printf '%070000d' 1)
	rows 'ts|k|n' "2031-03-04|x$long|1e40" '2031-03-05|y|0.1' '2031-03-06|z|inf' '2031-03-08|z|0.2' '2031-03-09|z|0.1' >in
	gives "tscalc --only p,s 'p=length(prev(k)), s=moving_sum(n,\"2d\")' in" 'p|s' \
		"|1$(printf '%040d' 0)" "70001|1$(printf '%040d' 0).1" '1|inf' '1|0.2' '1|0.3'
	gives "tscalc 'p=prev(k,\"1d\")' in | sed -n 3p | cut -f4" "x$long"
}

@test "share needs no time, and is NULL where the sum is 0" {
	rows 'k|n' 'a|1' 'b|1' ' a|3' 'b|-1' 'a|' >in
	gives "tscalc -g k 's=share(n)' in | cut -f3" s 0.25 '' 0.75 '' ''
	usage_error "tscalc 's=cumsum(n)' in" time
}

@test "two rows of one key and window stop the run, unless the time is another column" {
	rows 'bucket|ts|k|n' '2031-03-04|2031-03-04T01:00|a|1' '2031-03-04|2031-03-04T02:00|b|2' >in
	bad_data "tscalc 'c=cumsum(n)' in" '2031-03-04T00:00:00Z*-g'
	[ ! -s .stdout ]
	gives "tscalc -g k --only c 'c=cumsum(n)' in" c 1 2
	gives "tscalc -t ts --only c 'c=cumsum(n)' in" c 1 3
	gives "tscalc --only s 's=3*share(n)' in" s 1 2
}

@test "--where comes before the functions and --having after, where they may be used too" {
	day 'ts|n' '01:00|1' '02:00|5' '03:00|2'
	gives "tscalc -w 'n != 5' --only c 'c=cumsum(n)' in" c 1 3
	gives "tscalc --having 'n != 5' --only c 'c=cumsum(n)' in" c 1 8
	gives "tscalc --having 'n < prev(n)' '' in" 'ts|n' '2031-03-04T03:00|2'
}

@test "a bad cell is named by its line, or its row is left out before the functions see it" {
	day 'ts|n' '01:00|1' '02:00|oops' '03:00|4'
	for columns in 'd=n-prev(n)' 'd=abs(prev(n)-n)' 'd=if(n>prev(n),3)' 'p=prev(n), d=n-p'; do
		bad_data "tscalc '$columns' in" 'in:3: column n: "oops"'
		notes "tscalc --skip-bad --omit-header --only d '$columns' in" '*1 bad row*' '' 3
	done
	gives "tscalc --omit-header --only d 'd=if(n!=\"oops\" && prev(ts)<ts,n+1)' --type n=text in" '' '' 5
}

@test "a call of the wrong form is a usage error" {
	day 'ts|n' '01:00|1'
	usage_error "tscalc 'm=moving_avg(n)' in" 'moving_avg(x, "1h")'
	usage_error "tscalc 'm=moving_avg(n, 3)' in" 'in quotes'
	usage_error "tscalc 'm=prev(n, \"0s\")' in" 0s
	usage_error "tscalc 'm=prev()+1' in" 'prev(x)'
	usage_error "tscalc 'm=lag(n)' in" 'prev, cumsum*lower'
	usage_error "tscalc -g 'k=prev(n)' '' in" --group
}

@test "without temporary files a job that fits succeeds, and another says why it cannot" {
	generate count=30000 span=900000 late=100
	tscalc -g host 'c=cumsum(n)' in >want
	TMPDIR=missing tscalc -g host 'c=cumsum(n)' in | cmp - want
	bad_data "TMPDIR=missing tscalc --memory 100KB -g host 'c=cumsum(n)' in" 'a temporary file in missing'
	[ ! -s .stdout ]
}

@test "with no rows there is a header" {
	rows 'ts|n' >in
	gives "tscalc 'c=cumsum(prev(n))' in" 'ts|n|c'
}
