#!/usr/bin/env bats
# Grouping, the plain aggregates, and how results are written.
load helpers

# of 'AGGREGATES' 'RESULT' VALUE...: these values of one column give this row.
of() {
	rows v "${@:3}" >in
	gives "tsagg --omit-header $1 in" "$2"
}

@test "output has keys, bucket and aggregates, sorted by bucket and then by each key as bytes" {
	rows 'ts|a|b' '2031-03-05|A|z' '2031-03-04|ab|a' '2031-03-04|a|z' '2031-03-04|é|a' '2031-03-04|a!|a' '2031-03-04|a|' >in
	gives 'tsagg -i 1d --time-out %d -g a,b count in' 'a|b|bucket|count' 'a||04|1' 'a|z|04|1' 'a!|a|04|1' 'ab|a|04|1' 'é|a|04|1' 'A|z|05|1'
}

@test "keys do not run into each other" {
	rows 'a|b' 'xy|z' 'x|yz' '|xyz' >in
	gives 'tsagg -g a,b count in' 'a|b|count' '|xyz|1' 'x|yz|1' 'xy|z|1'
}

@test "buckets are grouped and sorted as times, however they are written" {
	rows 'bucket|n' '2031-03-04T01:00:00Z|1' '2031-03-04T02:30:00+02:00|2' '2031-03-04T02:00:00+01:00|4' >in
	gives 'tsagg sum in | cut -f2' sum_n 2 5
}

@test "-z and --time-out rewrite the buckets of the input" {
	rows bucket 2031-03-04T20:00:00Z >in
	gives 'tsagg -z Asia/Seoul count in' 'bucket|count' '2031-03-05T05:00:00+09:00|1'
	gives 'tsagg --time-out %F count in' 'bucket|count' '2031-03-04|1'
}

@test "-F is the form of the time column, and not of bucket beside it" {
	rows 'ts|v' '04.03.2031|b' '02.03.2031|a' >in
	gives 'tsbucket -k -F %d.%m.%Y month in | tsagg -F %d.%m.%Y -t ts last' 'bucket|last_v' '2031-03-01T00:00:00Z|b'
}

@test "with no rows, only a call without keys and windows gives one" {
	rows 'ts|k|v' >in
	gives "tsagg --omit-header --empty - 'count,count(v),distinct(v),sum(v),avg(v),min(v),last(v),p50(v),stddev(v),hist(v)' in" '0|0|0|-|-|-|-|-|-|-'
	gives 'tsagg -g k count in; tsbucket 1h in | tsagg count' 'k|count' 'bucket|count'
	gives "printf 'v\n1\n' | tsagg -w 'v > 1' count,sum" 'count|sum_v' '0|'
}

@test "functions take any case, spaces and several columns, and are named in lower case" {
	rows 'A|b' '1|2' >in
	gives "tsagg ' SUM( b , a ) , Count(*), P99.9(A), top = Max(b)' in" 'sum_b|sum_A|count|p99.9_A|top' '2|1|1|1|2'
}

@test "a bare function takes the columns that suit it" {
	rows 'ts|k|n|seen|s|json|' '2031-03-04|1|2|2031-03-01|x|[1]|3' >in
	gives 'tsagg -g k sum,max,last,distinct in | sed -n 1p' \
		'k|sum_n|max_n|max_seen|max_s|last_n|last_seen|last_s|distinct_n|distinct_seen|distinct_s'
}

@test "a bare function leaves out the time column only if there is a sole candidate" {
	rows 'made_at|n' '1930000000|1' >in
	gives 'tsagg sum in' sum_n 1
	rows 'a|b' '2031-03-04|2031-03-05' >in
	gives 'tsagg max in' 'max_a|max_b' '2031-03-04|2031-03-05'
	gives 'tsagg -t a max in' max_b 2031-03-05
	usage_error 'tsagg last in' -t
}

@test "a bare function leaves out Unix times right after bucket, and only there" {
	rows 'bucket|sent_at|seen_at' '2031-03-04|1930000000|1930000001' >in
	gives 'tsagg sum in | cut -f2-' sum_seen_at 1930000001
}

@test "a command that cannot be planned is a usage error" {
	rows 'ts|k|n' '2031-03-04|a|1' >in
	for list in '' ',' 'sum(' 'sum(n' 'mode' 'p100.1' 'p-1' 'sum,sum(n)' 'k=count' 'x=sum(sum(n))' 'x=n' 'x=sum(n)+n' \
		'x=sum(n,n)' 'a=b, b=count'; do
		usage_error "tsagg -g k '$list' in" ''
	done
	usage_error 'tsagg -g n avg in' avg
	usage_error 'tsagg -i 1d bucket=count in' bucket
	usage_error 'tsagg -p -1 count in' -1
}

@test "a named text column makes bad rows of a sum" {
	bad_data "printf 'v\na\nb\n1\n' | tsagg 'sum(v)'" ':2:'
}

@test "sums are exact past 64 and 128 bits, and across scales" {
	of sum 340282366920938463463374607431768211456 170141183460469231731687303715884105727 170141183460469231731687303715884105729
	of sum 1000000000000000000.000000000000000001 999999999999999999 0.999999999999999999 0.000000000000000002
	of sum 0 1e300 0.10 -1e300 -.1
	gives "(echo v; yes 999999999999999999 | head -n 20000 || true) | tsagg sum" sum_v 19999999999999999980000
}

@test "infinities are kept, and both together give NULL" {
	of sum,avg,stddev,p0,p50,p100 'inf|inf||1|inf|inf' 1 inf
	of sum,avg,min,max,median '||-inf|inf|' inf -inf
	of median 2 -inf 2 inf
}

@test "an average has 15 digits, rounded half away from zero" {
	of avg 100000000000001 100000000000000 100000000000001
	of avg -100000000000001 -100000000000000 -100000000000001
	of avg 123456789012346000000 123456789012345678901
	of avg 1 0.9999999999999999
}

@test "stddev is exact for large values that are close" {
	of stddev 0.1 100000000000000000000.1 100000000000000000000.2 100000000000000000000.3
	of stddev 0.707106781186548 1 2
	of stddev,count '|2' 5 NA
}

@test "min and max tell apart what a double cannot, and give the first of equals as written" {
	of min,max '9007199254740992|9007199254740993' 9007199254740993 9007199254740992
	of min,max '-0|+2.0' -0 +2.0 0 2 0.0 2e0
	of "'min(v),max(v)'" '2031-03-04T01:00+01:00|2031-03-04T01:00+01:00' 2031-03-04T01:00+01:00 2031-03-04
}

@test "first and last go by time, skip NULL, and break ties by the order read" {
	rows 'ts|v' '2031-03-05|c' '2031-03-04|a' '2031-03-03|' >one
	rows 'ts|v' '2031-03-04|b' '2031-03-05|d' '2031-03-06|\N' >two
	gives 'tsagg first,last one two' 'first_v|last_v' 'a|d'
	gives 'tsagg first,last two one' 'first_v|last_v' 'b|c'
}

@test "first and last need a time other than bucket" {
	rows 'ts|v' '2031-03-04T02:00|b' '2031-03-04T01:00|a' >in
	usage_error 'tsbucket -k 1d in | tsagg first' '-k*-t'
	gives 'tsbucket -k 1d in | tsagg -t ts first' 'bucket|first_v' '2031-03-04T00:00:00Z|a'
}

@test "distinct counts cells as bytes, long ones too" {
	of distinct 4 1 1.0 1 NA 100000000000000000000000000000000{1,2,1}
}

@test "percentiles interpolate exactly" {
	of p0,p10,median,p99.9,p100 '-1|-0.67|0.2|99700000000000000000.0009|100000000000000000000' 0.3 1e20 -1 0.1
	of p33.333333333333333333 0.33333333333333333333 0 1
}

@test "-p rounds every number half away from zero, and nothing else" {
	rows 'ts|k|v|s' '2031-03-04|0.55|-0.04|1.55x' '2031-03-05|0.55|-2.45|1.55x' >in
	gives "tsagg --omit-header -g k -p 1 'max,min(v),last(v),sum(v),hist(v)' in 2>/dev/null" '0.55|0|1.55x|-2.5|-2.5|-2.5|{-2.45:1,-0.04:1}'
	of '-p 0 sum,avg' '1000|500' 999 0.5
	of '-p 30 avg' 0.666666666666667 0 1 1
}

@test "an output that uses another sees it before -p" {
	of "-p 0 'a=sum(v), b=a*10'" '1|14' 1.4
}

@test "--having sees keys, bucket and what is written" {
	rows 'ts|k|v' '2031-03-04|9|0.96' '2031-03-05|10|' '2031-03-06|11|0.5' >in
	keeps() { gives "tsagg --omit-header -i 1d -g k $1 sum in | cut -f1" "${@:2}"; }
	keeps "--having 'k > 9'" 10 11
	keeps "--having 'bucket >= \"2031-03-05T00:00:01\"'" 11
	keeps "-p 0 --having 'sum_v == 1'" 9 11
	keeps "--having 'sum_v == \"\"'" 10
	keeps "--empty none --having 'sum_v < 0.9'" 11
	gives "tsagg --having 'count > 3' count in" count
}

@test "--empty is written for NULL results, but not for an empty key" {
	rows 'k|v|s' '||x' >in
	gives "tsagg -g k --empty NA 'sum, s=coalesce(sum(v),0)' in" 'k|sum_v|s' '|NA|0'
}

@test "options of windows need -i" {
	rows 'bucket|v' '2031-03-04|1' >in
	for option in '--fill 0' '--hop 1h' --live; do
		usage_error "tsagg $option sum in" -i
	done
}

@test "a column that only has the name of a time keeps its own type" {
	rows 'at|time|v' 'home|10:15:00|1' 'work|09:00:00|2' >in
	gives "tsagg -w 'at == \"home\"' 'sum(v)' <(cut -f1,3 in)" sum_v 1
	gives "tsagg 'max(time)' <(cut -f2,3 in)" max_time 10:15:00
}

@test "-g may name the bucket that -i makes" {
	rows 'ts|k' '2031-03-04|a' >in
	gives 'tsagg -i 1d -g bucket,k count in' 'k|bucket|count' 'a|2031-03-04T00:00:00Z|1'
}

@test "--ending on windows that tsbucket made prints a warning" {
	rows 'bucket' '2031-03-04T01:00:00Z' >in
	notes 'tsagg --ending -i 1h count in' '*--ending*start*' 'bucket|count' '2031-03-04T00:00:00Z|1'
}

@test "a lone column with no rows is a number, and not the time" {
	rows v >in
	gives 'tsagg count,avg in' 'count|avg_v' '0|'
}
