#!/usr/bin/env bats
# tsagg --session.
# shellcheck disable=SC2016
load helpers

export LC_ALL=C
VISITS='tsagg --omit-header --time-out %R --session 30m'
LIVE="$VISITS --live --now 2031-03-05"
MODELLED='count,sum(n),max(secs),first(pod),distinct(pod),increase(c)'

# generate NAME=VALUE...: writes the file `in`.
generate() {
	awk -v count=4000 -v span=40000 "${@/#/-v}" -f "$ROOT/tests/generate/readings.awk" >in
}

# model GAP: the sessions of `in`, in no order.
model() {
	sed 1d in | sort -n | awk -F'\t' -v gap="$1" -f "$ROOT/tests/generate/sessions.awk"
}

@test "a session goes from a key's first row to its last, and they come in the order of start and key" {
	day 'ts|user|v' '11:10|ann|1' '10:00|bob|2' '10:25|ann|4' '10:00|ann|8' '10:50|ann|16' '10:40|bob|32'
	gives 'tsagg --session 30m -g user count,sum in' 'user|bucket|bucket_end|count|sum_v' \
		'ann|2031-03-04T10:00:00Z|2031-03-04T11:10:00Z|4|29' \
		'bob|2031-03-04T10:00:00Z|2031-03-04T10:00:00Z|1|2' \
		'bob|2031-03-04T10:40:00Z|2031-03-04T10:40:00Z|1|32'
	gives "$VISITS count in" '10:00|11:10|6'
}

@test "a silence of exactly the gap ends a session" {
	day ts 10:10 10:39:59.999999999 11:09:59.999999999
	gives "$VISITS count in" '10:10|10:39|2' '11:09|11:09|1'
	gives "$LIVE count in" '10:10|10:39|2' '11:09|11:09|1'
}

@test "sessions reach across 1970, and a gap in days is of 24 hours whatever the clocks do" {
	rows ts 1969-12-31T23:40Z 1970-01-01T00:05Z 0001-01-01T00:00Z >in
	gives "$VISITS count in" '00:00|00:00|1' '23:40|00:05|2'
	rows ts '2031-03-29 12:00' '2031-03-30 12:30' '2031-03-31 12:30:00.25' >in
	gives 'tsagg -z Europe/Berlin --omit-header --session 1d count in' \
		'2031-03-29T12:00:00+01:00|2031-03-30T12:30:00+02:00|2' \
		'2031-03-31T12:30:00.250+02:00|2031-03-31T12:30:00.250+02:00|1'
}

@test "rows that are filtered out or bad bridge no gap" {
	day 'ts|v' '10:00|1' '10:20|x' '10:21|0' '10:40|1' '11:00|1'
	notes "$VISITS --skip-bad --type v=number -w 'v>0' sum in" '*3*' '10:00|10:00|1' '10:40|11:00|2'
	gives "$VISITS --since 2031-03-04T10:21 --until 2031-03-04T11:00 count in" '10:21|10:40|2'
}

@test "sessions take --having, --bucket, the outputs and charts" {
	day 'ts|k' '10:00|a' '10:20|a' '11:00|a' '11:40|a' '12:00|a'
	gives "$VISITS --having 'bucket_end>\"2031-03-04T11:00\"' count in" '11:40|12:00|2'
	gives 'tsagg --session 1h --bucket visit --time-out %R -g k -o jsonl count in' \
		'{"k":"a","visit":"10:00","visit_end":"12:00","count":5}'
	gives "COLUMNS=30 $VISITS -o chart count in | tr -s ' '" 'count ██ ▁ ██ 1 2'
	gives 'head -1 in | tsagg -t ts --session 1h count' 'bucket|bucket_end|count'
}

@test "a counter's step counts in the session of its reading" {
	day 'ts|kwh' '10:00|100' '10:20|103' '12:00|110' '12:10|112'
	gives "$VISITS increase,total in" '10:00|10:20|3|3' '12:00|12:10|9|12'
	gives "$VISITS --stale-after 30m increase in" '10:00|10:20|3' '12:00|12:10|2'
}

@test "--session refuses other windows, time weights and gaps of no fixed length" {
	day 'ts|v' '10:00|1'
	for rival in '-i 1h' '-i all' --ending --merge '--snapshot 1h'; do
		usage_error "tsagg --session 1h $rival count in" "makes its own windows"
	done
	usage_error 'tsagg --session 1h --fill 0 count in' '--fill needs -i'
	usage_error 'tsagg --session 1h -g v --wide count in' share
	usage_error 'tsagg --session 1h twavg in' 'twavg*does not go with --session'
	usage_error 'tsagg --session 0s count in' 'is not positive'
	usage_error 'tsagg --session 1mo count in' 'no fixed length'
}

@test "sessions agree with a walk over the sorted rows, in any order, memory and number of threads" {
	for seed in 1 2; do
		for late in 0 40000; do
			generate seed=$seed late=$late
			for gap in 7 50 300; do
				model $gap | sort -k2,2n -k1,1 >want
				for way in '. 1 1GB' 'baseline 3 64KB'; do
					read -r variant threads memory <<<"$way"
					"$BUILD/$variant/bin/tsagg" -j "$threads" --memory "$memory" --omit-header --time-out s \
						--session ${gap}s -g host --series pod "$MODELLED" in | diff want -
				done
			done
		done
	done
}

@test "live sessions are the same, in the order of their ends, though rows within the delay are out of order" {
	generate seed=3 late=400
	for gap in 7 50 300; do
		model $gap | sort -k3,3n -k1,1 >want
		for variant in . baseline; do
			"$BUILD/$variant/bin/tsagg" --live --now 2040-01-01 --delay 420s --stale-after 1d --omit-header \
				--time-out s --session ${gap}s -g host --series pod "$MODELLED" in | diff want -
		done
	done
}

@test "a live session is written once the gap and the delay have passed, while others stay open" {
	mkfifo feed
	$LIVE -g k count <feed >out 3>&- &
	exec 7>feed
	day 'ts|k' '10:00|a' '10:01|b' '10:25|a' '10:31:20|a'
	cat in >&7
	eventually grep -q b out
	rows 'b|10:01|10:01|1' | diff - out
	exec 7>&-
	wait $!
	rows 'b|10:01|10:01|1' 'a|10:00|10:31|3' | diff - out
}

@test "a live row that is further behind than the delay is late" {
	day ts 10:00 10:40 10:39:40 10:20
	bad_data "$LIVE count in" 'in:5:*10:20*--delay'
	wrote '10:00|10:00|1' '10:39|10:40|2'
	gives "$LIVE --delay 20m count in" '10:00|10:40|4'
}
