#!/usr/bin/env bats
# The order of a text column, in min, max, tstop and comparisons.
load helpers

# Lowest first, with no two equal.
# shellcheck disable=SC2016
LADDER=(-inf -1h -3 -20ms 0 800ns 12µs 95ms 0.5 1.2s '2 seconds' 9.5 21.5 1m30s '1h 5min' 9K 10kB 1d 1010K 1.0MiB 1.5M
	1e30s inf '$9' '$12' '$1,234.50' -4% 9% 12% '9 EUR' '12,5 EUR' '9 °C' '10 °C' 10.0.0.10 10.0.0.9 Z a 'a\tb' 'a b' 'a\x' é)

# shuffled SEED: a column v with the ladder in some order.
shuffled() {
	echo v
	printf '%s\n' "${LADDER[@]}" | awk -v seed="$1" 'BEGIN { srand(seed) } { print rand() "\t" $0 }' | sort -n | cut -f2
}

@test "tstop ranks values, then other units, then text, from any order of rows" {
	for seed in 1 2 3; do
		shuffled "$seed" >in
		gives 'tstop --omit-header -b v -r 99 in' "${LADDER[@]}"
		gives 'tstop --omit-header -b v 2 in' é 'a\x'
	done
}

@test "min, max and < agree with the ranks on every pair" {
	printf '%s\n' "${LADDER[@]}" | awk '{ v[NR] = $0 } END {
		print "pair\ta\tb" >"pairs"; print "pair\tv" >"cells"
		for (i = 1; i <= NR; i++) for (j = i + 1; j <= NR; j++) {
			print ++n + 1000 "\t" v[i] "\t" v[j] >"pairs"
			print n + 1000 "\t" v[n % 2 ? i : j] "\n" n + 1000 "\t" v[n % 2 ? j : i] >"cells"
		}
	}'
	tsagg --omit-header -g pair min,max cells | diff - <(sed 1d pairs)
	gives "tsagg --omit-header 'wrong=sum(a >= b), right=sum(a < b)' pairs" "0|$(sed 1d pairs | wc -l)"
}

@test "equal values tie, and the first is kept" {
	rows v 1000ms 1s 1 >in
	gives 'tsagg --omit-header min,max in' '1000ms|1000ms'
	gives 'tstop --omit-header -b v --ties 1 in' 1000ms 1s 1
}

@test "among numbers with units the words for NULL are NULL, but not among words" {
	rows 'v|w' '-|-' '95ms|5ms' 'n/a|n/a' '1.2s|fast' '2ms|cold' >in
	gives 'tsagg --omit-header min,max in' '2ms|5ms|1.2s|n/a'
	gives 'tstop --omit-header -b v 1 in' '1.2s|fast'
	gives "tsagg --omit-header 'n=sum((v < w) >= 0)' in" 3
}

@test "so they are before the first value of a column that starts late" {
	{ rows 'k|v'; repeat 1500 'a|NA'; rows 'a|95ms' 'a|NA' 'a|1.2s'; } >in
	gives "tsagg --omit-header 'min(v),max(v)' in" '95ms|1.2s'
}

@test "--type text and the fixed columns of a log are ordered as bytes" {
	rows 'v|w' '95ms|1.2s' '1.2s|1.2s' >in
	gives "tsagg --omit-header --type v=text 'min(v),max(v),less=sum(v < w)' in" '1.2s|95ms|0'
	gives 'tstop --omit-header --type v=text -b v 1 in' '95ms|1.2s'
	rows '2031-03-04T10:00:00Z 9' '2031-03-04T10:00:01Z 10' >in
	gives "tsagg -f log 'max(message)' in" max_message 9
}

@test "--merge agrees with the raw rows when most stored cells are numbers" {
	day 'ts|k|v' '10:00Z|a|9.5' '10:01Z|a|on' '10:02Z|a|off' '10:03Z|a|on' '10:04Z|a|on' '10:05Z|a|on' '10:06Z|a|on' \
		'11:00Z|a|21.5' '12:00Z|a|3' '13:00Z|b|idle' '14:00Z|b|100' '15:00Z|b|1e30'
	tsagg -i 1h -g k 'min(v),max(v)' in >stored
	gives "tsagg -i 1d -g k --time-out %d --omit-header 'min(v),max(v)' in" 'a|04|3|on' 'b|04|100|idle'
	gives "tsagg -m --resolution 1h -i 1d -g k --time-out %d --omit-header 'min(v),max(v)' stored" \
		'a|04|3|on' 'b|04|100|idle'
}

@test "a store orders durations as tsagg does" {
	day 'ts|took' '10:00Z|95ms' '10:10Z|1.2s' '10:20Z|-' '11:00Z|3ms'
	tstier init db -a 'min(took),max(took)' raw:1d 1h:2d 1d:1y
	tstier put db in
	tstier roll db --now 2031-03-20
	gives 'tstier get db | cut -f2-' 'resolution|min_took|max_took' '1d|3ms|1.2s'
}

@test "quoted text with a unit is compared by value, and other quoted text as bytes" {
	rows took 95ms 1.2s 830ms - >in
	gives "tsagg --omit-header 'a=sum(took > \"100ms\"), b=sum(\"1s\" >= took), c=sum(took > \"9\")' in" '2|2|1'
}

@test "a snapshot takes the longest duration that is alive" {
	day 'ts|took' '10:00Z|95ms' '10:01Z|1.2s' '10:02Z|830ms'
	gives "tsagg --snapshot 2m --omit-header 'max(took)' in | cut -f3" 95ms 1.2s 1.2s 830ms
}

@test "the order is the same on any number of threads" {
	awk 'BEGIN {
		srand(7); split("ms s K % x", units); print "k\tv"
		for (i = 0; i < 60000; i++) print int(rand() * 900) "\t" (rand() < 0.1 ? "w" : "") int(rand() * 50) units[int(rand() * 6)]
	}' >in
	for job in 'tsagg -g k min,max' 'tstop -g k -b v 3'; do
		$job -j 1 in >want
		PATH=$BUILD/baseline/bin:$PATH $job -j 4 in | cmp - want
	done
}
