#!/usr/bin/env bats
# The windows of tsagg: hopping, filled gaps and snapshots.
load helpers

HOURLY='tsagg --omit-header --time-out %H -i 1h'
SPANS='tsagg --omit-header --time-out %R'

@test "hopping windows take every aggregate" {
	day 'ts|v' '01:30|4' '02:30|1' '02:40|4'
	gives "tsagg --omit-header --time-out %H -i 2h --hop 1h count,sum,min,first,distinct,p50,hist,stddev in" \
		'00|1|4|4|4|1|4|{4:1}|' '01|3|9|1|4|2|4|{1:1,4:2}|1.73205080756888' '02|2|5|1|1|2|2.5|{1:1,4:1}|2.12132034355964'
}

@test "the range picks rows, not hopping windows" {
	day ts 01:30 02:30
	gives "$SPANS -i 2h --hop 1h --since 2031-03-04T02:00 count in" '01:00|1' '02:00|1'
}

@test "hopping windows far apart cost nothing between them" {
	rows ts 0002-01-01 9999-01-01 >in
	gives 'tsagg --omit-header -i 2s --hop 1s --time-out %T count in' '23:59:59|1' '00:00:00|1' '23:59:59|1' '00:00:00|1'
}

@test "each way to fill treats each aggregate as it should" {
	day 'ts|v' '01:00|2' '03:00|5'
	fills() { gives "$HOURLY --fill $1 'count,count(v),distinct,sum,hist,avg,max,last,p50,x=count*3' in | sed -n 2p" "$2"; }
	fills null '02|0|0|0|||||||'
	fills 0 '02|0|0|0|0||0|0|0|0|0'
	fills prev '02|0|0|0|||2|2|2|2|3'
	fills linear '02|0|0|0|||3.5|3.5|3.5|3.5|3'
	usage_error "$HOURLY --fill next count in" next
}

@test "a row with no value is not filled, and prev and linear look past it" {
	day 'ts|v' '01:00|0' '03:00|' '05:00|8'
	gives "$HOURLY --fill linear avg in" '01|0' '02|2' '03|' '04|6' '05|8'
	gives "$HOURLY --fill prev avg in" '01|0' '02|0' '03|' '04|0' '05|8'
	gives "$HOURLY --fill 0 avg in | sed -n 3p" '03|'
}

@test "text can be carried on but not interpolated" {
	day 'ts|s' '01:00|up' '03:00|down'
	gives "$HOURLY --fill prev last in" '01|up' '02|up' '03|down'
	gives "$HOURLY --fill linear last in" '01|up' '02|' '03|down'
}

@test "linear goes by elapsed time over months of different lengths" {
	rows 'ts|v' '2031-01-01|0' '2031-03-01|59' >in
	gives 'tsagg --omit-header -i month --fill linear avg in | cut -f2' 0 31 59
}

@test "every key gets every window" {
	day 'ts|k|v' '01:00|b|1' '02:00|a|2'
	gives "$HOURLY -g k --fill prev max in" 'a|01|' 'b|01|1' 'a|02|2' 'b|02|1'
}

@test "the range sets the filled windows, and either bound may stand alone" {
	day ts 02:10
	gives "$HOURLY --fill 0 --since 2031-03-04T00:30 --until 2031-03-04T03:01 count in" '00|0' '01|0' '02|1' '03|0'
	gives "$HOURLY --fill 0 --since 2031-03-04T01:00 count in" '01|0' '02|1'
	gives "$HOURLY --fill 0 --until 2031-03-04T04:00 count in" '02|1' '03|0'
	gives "$HOURLY --fill 0 --ending --since 2031-03-04T01:00 --until 2031-03-04T03:00 count in" '01|0' '02|1'
}

@test "with no rows, a range is filled only without -g" {
	rows 'ts|k' >in
	gives "$HOURLY --fill 0 --since 2031-03-04 --until 2031-03-04T02:00 count in" '00|0' '01|0'
	gives "$HOURLY --fill 0 --since 2031-03-04 --until 2031-03-04T02:00 -g k count in"
	gives "$HOURLY --fill 0 --since 2031-03-04 count in"
}

@test "hopping windows are filled at each hop" {
	day ts 01:10 04:10
	gives "$SPANS -i 2h --hop 1h --fill 0 count in" '00:00|1' '01:00|1' '02:00|0' '03:00|1' '04:00|1'
}

@test "--having, -p and --empty apply to filled rows" {
	day 'ts|v' '01:00|0' '04:00|1'
	gives "$HOURLY --fill linear -p 2 --empty - --having 'count == 0' count,avg,sum in" '02|0|0.33|-' '03|0|0.67|-'
}

@test "past 10 million filled rows it asks for both bounds" {
	rows 'ts|k' '2031-01-01|a' '2031-03-04|b' >in
	ends_with 2 'tsagg -i 1s -g k --fill 0 count in' '*--since*--until*'
	gives "tsagg -i 1s -g k --fill 0 --since 2031-01-01 --until 2031-03-05 count in | head -n 2 || [ \$? = 141 ]" \
		'k|bucket|count' 'a|2031-01-01T00:00:00Z|1'
}

@test "a snapshot has a window between neighbouring starts and ends, where a row is alive" {
	day 'ts|secs|v' '01:00|7200|5' '02:00|1800|-1' '02:00|3600|' '04:00|60|2'
	gives "$SPANS --snapshot secs 'count,count(v),sum,avg,min,max,r=max(v)-min(v)' in" \
		'01:00|02:00|1|1|5|5|5|5|0' '02:00|02:30|3|2|4|2|-1|5|6' '02:30|03:00|2|1|5|5|5|5|0' '04:00|04:01|1|1|2|2|2|2|0'
}

@test "a row that ends as it starts is never alive, but cuts a window" {
	day 'ts|secs' '01:00|7200' '02:00|0' '05:00|0'
	gives "$SPANS --snapshot secs count in" '01:00|02:00|1' '02:00|03:00|1'
}

@test "END may be an interval, of months too" {
	rows ts 2031-01-31 2031-02-10 >in
	gives 'tsagg --omit-header --time-out %F --snapshot 1mo count in' '2031-01-31|2031-02-10|1' '2031-02-10|2031-02-28|2' '2031-02-28|2031-03-10|1'
}

@test "a snapshot's bounds keep their fractions and take the zone" {
	day 'ts|secs' '01:00Z|0.25'
	gives 'tsagg -z +01:00 --snapshot secs count in' 'bucket|bucket_end|count' '2031-03-04T02:00:00.000+01:00|2031-03-04T02:00:00.250+01:00|1'
}

@test "an END before its start, or unreadable, is a bad row" {
	day 'ts|secs' '01:00|60' '02:00|-1' '03:00|long' '04:00|inf'
	bad_data 'tsagg --snapshot secs count in' 'in:3:*-1'
	notes "$SPANS --skip-bad --snapshot secs count in" '*3*' '01:00|01:01|1'
}

@test "a NULL END lasts until the last start or end of any key" {
	day 'ts|end|k' '01:00|-|a' '02:00|2031-03-04T03:00|b' '04:00||c'
	gives "$SPANS -g k --snapshot end count in" 'a|01:00|04:00|1' 'b|02:00|03:00|1'
	gives "sed 3q in | $SPANS -g k --snapshot end count" 'a|01:00|03:00|1' 'b|02:00|03:00|1'
}

@test "a snapshot recovers when an infinity, or the first of equal extremes, leaves" {
	day 'ts|secs|v|s' '01:00|3600|inf|b' '01:00|7200|1.0|a' '01:00|10800|1|c'
	gives "$SPANS --snapshot secs sum,min in" '01:00|02:00|inf|1.0|a' '02:00|03:00|2|1.0|a' '03:00|04:00|1|1|c'
}

@test "END may be Unix times, in the unit of their own size" {
	rows 'ts|end' '1930003200|1930003260000' >in
	gives "$SPANS --snapshot end count in" '00:00|00:01|1'
}

@test "a snapshot with no rows has only its header" {
	rows 'ts|end' >in
	gives 'tsagg --snapshot end count in' 'bucket|bucket_end|count'
}

@test "a snapshot refuses other aggregates and other windows" {
	day 'ts|v' '01:00|1'
	for call in p50 distinct last stddev increase hist '-i 1h count' '-m count' '--fill 0 count' '--live count'; do
		usage_error "tsagg --snapshot 1m $call in" ''
	done
	usage_error 'tsagg --snapshot ending count in' 'ending'
}

@test "a snapshot's END is no candidate for the time column" {
	rows 'start|end' '2031-03-04|2031-03-05' >in
	gives 'tsagg --snapshot end count in' 'bucket|bucket_end|count' '2031-03-04T00:00:00Z|2031-03-05T00:00:00Z|1'
}

@test "--fill linear interpolates before -p rounds" {
	rows 'ts|v' '2031-03-01|0.5' '2031-03-03|2.4' >in
	gives 'tsagg -i 1d --fill linear -p 0 avg in | cut -f2' avg_v 1 1 2
}

@test "a snapshot's END is a date spelled in digits where its start is one" {
	rows 'ts|end' '20310301|20310303' >in
	gives 'tsagg --snapshot end count in | cut -f2' bucket_end 2031-03-03T00:00:00Z
}

@test "a snapshot is the same when its live keys outgrow the memory, and some rows never end" {
	awk -v seed=1 -v count=6000 -v span=259200 -v late=9000 -f "$ROOT/tests/generate/readings.awk" |
		awk -F'\t' -v OFS='\t' 'NR % 9 == 0 { $7 = "" } NR % 10 == 0 { $7 = 0 } 1' >in
	tsagg -t ts --snapshot secs -g n,pod 'count,sum(x),max(x)' in >want
	[ "$(wc -l <want)" -gt 6000 ]
	tsagg --memory 64KB -t ts --snapshot secs -g n,pod 'count,sum(x),max(x)' in | cmp - want
}
