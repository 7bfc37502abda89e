#!/usr/bin/env bats
# integral and twavg: each reading holds until the next of its series.
# shellcheck disable=SC2016
load helpers

export LC_ALL=C

generate() {
	awk -v seed=3 -v count=3000 -v span=259200 "${@/#/-v}" -f "$ROOT/tests/generate/readings.awk"
}

@test "a value counts for as long as it held, also in a window without rows" {
	day 'ts|w' '08:00:00Z|1200' '08:15:00Z|0' '09:30:00Z|600' '11:30:00Z|0'
	gives 'tsagg -i 1h --time-out %H count,twavg,integral in' 'bucket|count|twavg_w|integral_w' \
		'08|2|300|1080000' '09|1|300|1080000' '10|0|600|2160000' '11|1|600|1080000'
}

@test "the last reading holds until --until or now, and otherwise for no time" {
	day 'ts|v' '08:00:00Z|1' '08:10:00Z|4'
	gives 'tsagg --omit-header integral in' 600
	gives 'tsagg --omit-header --now 2032-01-01 --until 2031-03-04T08:20 integral in' 3000
	gives 'tsagg --omit-header --now 2031-03-04T08:15 --until 2031-03-04T08:20 integral in' 1800
	gives 'tsagg --omit-header --now 2031-03-01 --until 2031-03-04T08:20 integral in' 600
}

@test "a reading before the range carries in, NULL holds nothing, and a stale value ends" {
	day 'ts|v' '07:00:00Z|9' '07:55:00Z|2' '08:05:00Z|' '08:10:00Z|5' '08:50:00Z|1'
	gives 'tsagg --omit-header --since 2031-03-04T08:00 --stale-after 20m twavg,integral in' '4.4|6600'
}

@test "each series holds its own value, and a key has the mean over all of them" {
	day 'ts|rack|fan|rpm' '08:00:00Z|a|1|10' '08:00:00Z|a|2|40' '08:00:30Z|a|1|10' '08:00:10Z|a|2|0'
	gives 'tsagg -g rack --series fan twavg,integral in' 'rack|twavg_rpm|integral_rpm' 'a|17.5|700'
	usage_error 'tsagg -g rack "twavg(rpm)" in' 'need --series*"fan"'
	bad_data 'tsagg -g rack --series "" "twavg(rpm)" in' 'rpm of "a" has two different readings at 2031-03-04T08:00:00Z'
}

@test "uptime is the weighted mean of a condition, and fractions and signs are exact" {
	day 'ts|state' '00:00:00Z|up' '00:00:09Z|down' '00:00:10Z|up'
	gives "tsagg 'up=twavg(state==\"up\")' in" up 0.9
	day 'ts|v' '00:00:00.25Z|-0.1' '00:00:00.75Z|1e30' '00:00:01.75Z|0'
	gives 'tsagg --omit-header integral in' 999999999999999999999999999999.95
}

@test "time weights refuse windows without ends, --ending, and an endless hold" {
	day 'ts|v' '08:00:00Z|1' '08:10:00Z|4'
	usage_error 'tsbucket -k 1h in | tsagg -t ts twavg' 'twavg*needs -i'
	usage_error 'tsagg --ending -i 1h integral in' 'does not go with --ending'
	rows 'ts|v' '1970-01-02|1' '2031-01-01|2' >in
	usage_error 'tsagg -i 1s integral in' 'over 10 million windows'
}

@test "the integral is what awk finds, in any order of rows" {
	generate | awk -F'\t' 'NR > 1 {
		key = $2 "\t" $3
		if (key in at && held[key] != "") sum[key] += held[key] * ($1 - at[key])
		at[key] = $1; held[key] = $4
	} END { for (key in sum) printf "%s\t%d\n", key, sum[key] }' | sort >want
	[ "$(wc -l <want)" -gt 3 ]
	generate | (IFS= read -r header && echo "$header" && sort -t$'\t' -k5) >in
	tsagg --omit-header -g host,pod --series '' 'integral(n)' in | diff -u want -
}

@test "the integrals of all windows add up to that of the range, across a clock change and through --merge" {
	generate start=1950566400 late=9000 >in # Europe leaves summer time on its third day
	query=(-z Europe/Berlin -g host --series pod --since 2031-10-24T07:13 --until 2031-10-26T21:00 --now 2040-01-01)
	tsagg "${query[@]}" 'integral(x)' in >want
	[ "$(wc -l <want)" -gt 2 ]
	for interval in 7m 1h 1d month; do
		tsagg "${query[@]}" -i $interval 'integral(x)' in | cut -f1,3 | tsagg -g host 'integral_x=sum(integral_x)' | diff -u want -
	done
	tsagg "${query[@]}" -i 1h 'integral(x)' in | tsagg -z Europe/Berlin -m --resolution 1h -i 1d -g host 'integral(x)' >merged
	tsagg "${query[@]}" -i 1d 'integral(x)' in | diff -u - merged
}

@test "hopping windows hold the panes that they cover, and --fill covers what nothing held" {
	day 'ts|v' '08:00:00Z|6' '08:30:00Z|' '10:00:00Z|2' '10:10:00Z|2'
	gives 'tsagg -i 1h --hop 30m --time-out %R --omit-header twavg in' '07:30|6' '08:00|6' '08:30|' '09:30|2' '10:00|2'
	gives 'tsagg -i 1h --fill prev --time-out %R --omit-header twavg,integral in' '08:00|6|10800' '09:00|6|' '10:00|2|1200'
}

@test "a live run gives the windows of a batch run" {
	day 'ts|w' '08:00:00Z|1200' '08:15:00Z|0' '09:30:00Z|600' '11:30:00Z|0' '13:00:00Z|5'
	tsagg -i 1h count,twavg,integral in >want
	for variant in . portable; do
		"$BUILD/$variant/bin/tsagg" --live --now 2032-01-01 -i 1h count,twavg,integral in | diff -u want -
	done
}
