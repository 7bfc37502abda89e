#!/usr/bin/env bats
# Stored bins under --merge, and the limits of --fill.
load helpers

@test "--merge refuses a bound within a bin, and names the bounds that would do" {
	day 'ts|v' '09:10Z|1' '10:10Z|2' '10:50Z|4' '11:10Z|8'
	tsagg -i 1h rollup in >bins
	for windows in '' '-i 1d'; do
		usage_error "tsagg -m $windows --since 2031-03-04T10:30 sum bins" 'bins:3:*--since 2031-03-04T10:00:00Z or 2031-03-04T11:00:00Z'
		usage_error "tsagg -m $windows --skip-bad --until 2031-03-04T10:30 sum bins" '--until*T10:00:00Z*T11:00:00Z'
	done
	gives "tsagg -m -i 1d --since 2031-03-04T10:00 --until 2031-03-04T11:00 sum bins | cut -f2" sum_v 6
	tsagg -i 1h sum in >sums
	usage_error 'tsagg -m -i 1d --resolution 1h --since 2031-03-04T10:30 sum sums' --since
}

@test "a bound that cuts no stored bin is taken" {
	rows 'bucket|resolution|count' '2031-03-04T08:00:00Z|1h|1' '2031-03-04T10:20:00Z|raw|2' '2031-03-04T10:40:00Z|raw|4' \
		'2031-03-04T11:00:00Z|1h|0' >bins
	gives 'tsagg -m -i 1d --since 2031-03-04T10:30 --until 2031-03-04T11:30 count bins | cut -f2' count 4
}

@test "a bin of a day ends where its zone says" {
	rows 'ts|v' '2031-03-30T12:00Z|1' '2031-03-31T12:00Z|2' | tsagg -z Europe/Berlin -i 1d rollup >bins
	gives 'tsagg -m -z Europe/Berlin -i 1y --since 2031-03-31 sum bins | cut -f2' sum_v 2
	usage_error 'tsagg -m -z Europe/Berlin --since 2031-03-30T23:30 sum bins' 2031-03-31T00:00:00+02:00
}

@test "a negative count is a bad row under --merge" {
	rows 'count|count_v|sum_v|max_v' '2|2|6|5' '-1|1|1|1' >in
	bad_data 'tsagg -m sum in' 'in:3:*negative'
	rows 'n|count_v|sum_v|max_v' '2|2|6|5' '-1|-1|1|1' >in
	for query in 'avg(v)' 'max(v)' 'count(v)' 'n=count'; do
		bad_data "tsagg -m '$query' in" 'in:3:*negative'
	done
}

@test "percentiles and hist find a histogram under its own name" {
	day 'ts|ms' '10:00Z|10' '11:00Z|30'
	tsagg -i 1h 'rt=hist(ms), top=max(ms)' in >bins
	gives "tsagg -m -i 1d --resolution 1h 'p50(rt), hist(rt)' bins | cut -f2-" 'p50_rt|hist_rt' '20|{10:1,30:1}'
	usage_error "tsagg -m 'p50(top)' bins" 'hist(top)'
}

@test "--fill prev stops at --stale-after, and linear bridges no longer gap" {
	day 'ts|v' '00:00Z|1' '02:00Z|3' '05:00Z|9'
	fill() {
		gives "tsagg -i 1h --omit-header --empty - --fill $1 max in | cut -f2 | xargs" "$2"
	}
	fill prev '1 1 3 3 3 9'
	fill 'prev --stale-after 2h' '1 1 3 3 - 9'
	fill 'prev --stale-after 121m' '1 1 3 3 3 9'
	fill 'linear --stale-after 2h' '1 2 3 - - 9'
	fill 'linear --stale-after 3h' '1 2 3 5 7 9'
	fill '0 --stale-after 1h' '1 0 3 0 0 9'
}

@test "a chart of min keeps the dips, as that of max keeps the spikes" {
	awk 'BEGIN { print "ts\tv"; for (i = 0; i < 900; i++) print 1930003200 + 60 * i "\t" (i == 300 ? 0 : i == 600 ? 100 : 50) }' >in
	COLUMNS=60 tsagg -i 1m -o chart --omit-header 'low=min(v), high=max(v)' in >drawn
	grep -q '^low.*▁' drawn
	run ! grep -q '^low.*█' drawn
	grep -q '^high.*█' drawn
	run ! grep -q '^high.*▁' drawn
}
