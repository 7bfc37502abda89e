#!/usr/bin/env bats
# tsagg --wide, and -i all.
load helpers

@test "--wide has a column for each key, in byte order, and NULL where a key has no rows" {
	day 'ts|host|n' '00:10|b|1' '01:10|a|2' '01:20|b|4' '01:30|B|8' '03:00|a|3'
	gives 'tsagg -i 1h -g host --wide sum in' 'bucket|B|a|b' '2031-03-04T00:00:00Z|||1' '2031-03-04T01:00:00Z|8|2|4' \
		'2031-03-04T03:00:00Z||3|'
	gives 'tsagg -i 1h -g host --wide --empty - --having "sum_n < 4" --time-out %H sum in' 'bucket|a|b' '00|-|1' '01|2|-' '03|3|-'
	gives 'tsagg -i 2h -g host --wide --fill 0 --time-out %H count in' 'bucket|B|a|b' '00|1|1|2' '02|0|1|0'
}

@test "--wide joins several keys, and names several results" {
	rows 'a|b|n|t' 'x|1|2|p' 'x|2|3|q' >in
	gives "tsagg -g a,b --wide -o jsonl 'half=sum(n)/2, max(t)' in" \
		'{"x_1_half":1,"x_1_max_t":"p","x_2_half":1.5,"x_2_max_t":"q"}'
}

@test "--wide keeps the spelling of the input's buckets" {
	rows 'bucket|k' '2031-03-04T00:00:00+01:00|a' '2031-03-04T00:00:00+01:00|b' >in
	gives 'tsagg -g k --wide count in' 'bucket|a|b' '2031-03-04T00:00:00+01:00|1|1'
}

@test "--wide with no rows has only its window" {
	rows 'ts|k' >in
	gives 'tsagg -i 1h -g k --wide count in' bucket
	ends_with 3 'tsagg -i 1h -g k --wide --exit-status count in' ''
}

@test "--wide refuses names that collide, and calls that it cannot serve" {
	day 'ts|a|b' '00:00|x_y|z' '00:00|x|y_z' '00:00|bucket|z'
	bad_data 'tsagg -g a,b --wide count in' '"x_y_z"'
	[ ! -s .stdout ]
	bad_data 'tsagg -i 1h -g a --wide count in' '"bucket"'
	usage_error 'tsagg -i 1h --wide count in' -g
	usage_error 'tsagg -i 1h -g a --wide --live count in' --live
	usage_error 'tsagg --snapshot 1h -g a --wide count in' share
	{ echo k && seq 70000; } >in
	bad_data 'tsagg -g k --wide count in' 65,536
}

@test "--wide holds what the tall rows hold, on any threads and in any memory" {
	awk -v seed=1 -v count=20000 -v span=900000 -v late=5000 -f "$ROOT/tests/generate/readings.awk" >in
	tsagg -i 1m -g pod --omit-header 'max(x)' in >want
	for way in '-j 1' '-j 3 --memory 64KB'; do
		# shellcheck disable=SC2086
		tsagg $way -i 1m -g pod --wide 'max(x)' in |
			awk -F '\t' 'NR == 1 { split($0, key); next } { for (i = 2; i <= NF; i++) if ($i != "") print key[i] FS $1 FS $i }' |
			cmp - want
	done
}

@test "-i all makes no windows, and bucket is the rows' time" {
	rows 'bucket|k|n' '2031-03-05|a|7' '2031-03-04|a|1' >in
	gives 'tsagg -i all -g k avg,last in' 'k|avg_n|last_n' 'a|4|7'
	gives 'tsagg -i all --since 2031-03-05 count in' count 1
	gives "tsagg -i 1h 'rollup(n)' in | tsagg -m -i all count,avg" 'count|avg_n' '2|4'
	usage_error 'tsagg -i all --fill 0 count in' --fill
	usage_error 'tsagg -i all --snapshot 1h count in' -i
}
