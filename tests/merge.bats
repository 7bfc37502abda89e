#!/usr/bin/env bats
# rollup, hist and --merge. The stored samples here must stay readable for good.
load helpers

stored() {
	rows 'k|bucket|resolution|count|count_v|sum_v|min_v|max_v|hist_v|increase_c' \
		'a|2031-03-04T01:00:00Z|30m|3|2|11.5|1.50|10|{1.5:1,10:1}|' \
		'b|2031-03-04T01:00:00Z|30m|1|0|||||4' \
		'a|2031-03-04T01:30:00Z|30m|1|1|9|9|9|{9:1}|2' \
		'a|2031-03-04T02:00:00Z|30m|0|0|0|0|0||0' \
		'a|2031-03-04T03:00:00Z|30m|2|2|-1|-1|0|{-1:1,0:1}|5' >stored
}

@test "rollup writes resolution with -i, count, and four statistics for each number column" {
	day 'ts|a|s|b' '01:00|1.0|x|' '01:10|2|y|'
	gives 'tsagg -i PT90M --time-out %R rollup in | cut -f1,3-' 'bucket|count|count_a|sum_a|min_a|max_a|count_b|sum_b|min_b|max_b' '00:00|2|2|3|1.0|2|0|||'
	gives "tsagg 'rollup(a)' in" 'count|count_a|sum_a|min_a|max_a' '2|2|3|1.0|2'
	for interval in 90m week month; do
		gives "tsagg -i $interval rollup in | tsagg -m -i $interval count | cut -f2" count 2
	done
}

@test "hist rounds half away from zero to three digits below a leading 5, else to two" {
	rows v 4995 4994 5049 5050 -1.005 -0.0995 9.95 0 -0 1e-20 123456789012345678901234 inf -inf >in
	gives 'tsagg --omit-header hist in' \
		'{-inf:1,-1.01:1,-0.1:1,0:2,0.00000000000000000001:1,10:1,4990:1,5000:2,5100:1,123000000000000000000000:1,inf:1}'
	gives 'cmp <(tsagg hist in | tsagg -m hist) <(tsagg hist in)'
}

@test "stored rows combine, and those with a count of 0 are passed over" {
	stored
	gives 'tsagg -m -i 1h --time-out %H -g k count,sum,avg,min,max,hist,median,increase,total stored' \
		'k|bucket|count|sum_v|avg_v|min_v|max_v|hist_v|median_v|increase_c|total_c' \
		'a|01|4|20.5|6.83333333333333|1.50|10|{1.5:1,9:1,10:1}|9|2|2' 'b|01|1|||||||4|4' \
		'a|03|2|-1|-0.5|-1|0|{-1:1,0:1}|-0.5|5|7'
}

@test "resolution stays as a key without -i, and with it only rollup writes it" {
	stored
	gives "tsagg -m 'count(v)' stored | sed -n 1,2p" 'bucket|resolution|count_v' '2031-03-04T01:00:00Z|30m|2'
	gives 'tsagg -m -i 1d rollup stored' 'bucket|resolution|count|count_v|sum_v|min_v|max_v' '2031-03-04T00:00:00Z|1d|7|5|19.5|-1|10'
	gives 'tsagg -m rollup stored | sed -n 1p' 'bucket|resolution|count|count_v|sum_v|min_v|max_v'
}

@test "merged rows can be filtered, filled, hopped and used in expressions" {
	stored
	gives "tsagg -m --omit-header --time-out %H -i 1h --fill prev -w 'k == \"a\"' 'x=sum(v)/count, max' stored" '01|5.125|10' '02|5.125|10' '03|-0.5|0'
	gives 'tsagg -m --omit-header --time-out %H -i 2h --hop 1h count stored' '00|5' '01|5' '02|2' '03|2'
	bad_data 'tsagg -m -i 2h --hop 45m count stored' stored:
}

@test "a named aggregate combines the column of its name, else its own statistics" {
	rows 'count|slow|peak|max_v' '2|1|9|1' '3|2|10|2' >in
	gives "tsagg -m 'slow=sum(v>5), peak=max(w), top=max(v), share=slow/count' in" 'slow|peak|top|share' '3|10|2|0.6'
	rows 'n|users' '2|1' '3|2' >in
	gives "tsagg -m 'n=count, users=count(user)' in" 'n|users' '5|3'
}

@test "min and max of text and times merge by their type" {
	rows 'min_s|max_seen' 'b|4 Dec 2031' 'B|30 Nov 2031' >in
	gives 'tsagg -m min,max in' 'min_s|max_seen' 'B|4 Dec 2031'
}

@test "what cannot be combined is refused, with what to store" {
	rows 'bucket|avg_v|p99_v|mean|last_v|rate_v|distinct_v|stddev_v' '2031-03-04|1|1|1|1|1|1|1' >in
	usage_error "tsagg -m 'avg(v)' in" 'sum'
	usage_error "tsagg -m 'mean=avg(v)' in" 'sum'
	usage_error "tsagg -m 'p99(v)' in" hist
	usage_error "tsagg -m 'rate(v)' in" increase
	for list in avg 'avg(avg_v)' 'last(v)' 'distinct(v)' 'stddev(v)' count 'sum(v)' rollup; do
		usage_error "tsagg -m '$list' in" ''
	done
}

@test "with -i the bins' width must be known, and each must fit" {
	rows 'bucket|count' '2031-03-04T00:40Z|1' >in
	usage_error 'tsagg -m -i 1h count in' --resolution
	gives 'tsagg -m -i 1h --resolution 20m count in | cut -f2' count 1
	bad_data 'tsagg -m -i 1h --resolution 21m count in' in:2:
}

@test "local days of 23 and 25 hours fit their months" {
	rows ts 2021-10-31T22:30Z 2021-03-28T21:30Z >in
	gives 'tsagg -z Europe/Paris -i 1d count in | tsagg -m -z Europe/Paris --resolution 1d -i month count' \
		'bucket|count' '2021-03-01T00:00:00+01:00|1' '2021-10-01T00:00:00+02:00|1'
}

@test "a sum of both infinities stays NULL, and any sum that was written is read" {
	rows 'k|v' 'a|inf' 'a|-inf' 'b|1' >in
	gives 'tsagg -g k rollup in | tsagg -m count,sum,avg' 'count|sum_v|avg_v' '3||'
	rows v 9e999 9e999 1e-999 >in
	gives 'cmp <(tsagg sum in | tsagg -m sum) <(tsagg sum in)'
}

@test "a damaged count or histogram is a bad row" {
	for row in 'x|{1:1}' '1|{1:1' '1|{1}' '1|{1:-1}' '1|{x:1}' '1|1'; do
		rows 'count|hist_v' '1|{1:1}' "$row" >in
		bad_data 'tsagg -m count,hist in' in:3:
	done
}

@test "counts past 32 bits merge, and give percentiles" {
	rows 'count|hist_v' '5000000000|{1:5000000000}' '5000000001|{2:5000000001}' >in
	gives 'tsagg -m count,p49,median in' 'count|p49_v|median_v' '10000000001|1|2'
}

@test "a rollup without -m prints a warning" {
	stored
	notes "tsagg 'max(sum_v)' stored | wc -l" '*-m*' 5
	gives "cut -f1,5,6 stored | tsagg 'max(sum_v)'" max_sum_v 11.5
}
