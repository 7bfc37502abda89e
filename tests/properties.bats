#!/usr/bin/env bats
# Seeded random tables, on which two ways to one answer must agree.
# shellcheck disable=SC2016
load helpers

export LC_ALL=C
EVERY='count,count(n),sum(n,x),avg(x),stddev(x),min(n,note),max(x),first(n),last(note),distinct(n),median(x),p99.9(n),hist(x)'
COUNTERS='increase(c),rate(c),total(c)'
TAB=$'\t'

# generate NAME=VALUE...: prints a table from generate/readings.awk.
generate() {
	awk -v seed=1 -v count=2000 -v span=259200 "${@/#/-v}" -f "$ROOT/tests/generate/readings.awk"
}

# agree 'COMMAND' 'COMMAND': both succeed, and write the same, which is more than a header.
agree() {
	ends_with 0 "$1" ''
	mv .stdout .first
	ends_with 0 "$2" ''
	diff .first .stdout | head
	[ "$(wc -l <.first)" -gt 1 ]
}

# Prints all that a run leaves behind. The input is standard input throughout, so that messages name one file.
outcome() {
	local status=0
	rm -f rejected
	"$@" 2>messages || status=$?
	cat messages
	if [ -e rejected ]; then cat rejected; fi
	echo "exit $status"
}

# is_steady STATUS TOOL ARGUMENT...: on the file `in`, threads, pipes, scanners and block sizes change nothing.
is_steady() {
	outcome "${@:2}" -j 1 <in >want
	[ "$(tail -n 1 want)" = "exit $1" ]
	for way in '. 8 file' '. 2 pipe' 'portable 1 pipe' 'portable 2 file' 'baseline 8 file' 'baseline 2 pipe' 'avx2 2 file'; do
		read -r variant threads source <<<"$way"
		local call=("$BUILD/$variant/bin/$2" "${@:3}" -j "$threads")
		if [ "$source" = file ]; then outcome "${call[@]}" <in; else outcome "${call[@]}" < <(cat in); fi >got
		cmp want got || { echo "$way: ${*:2}"; return 1; }
	done
}

every_tool_is_steady() {
	is_steady "$1" tsbucket "${@:2}" -k --hop 30m 1h
	is_steady "$1" tsagg "${@:2}" -i 1h -g host --series pod "$EVERY,$COUNTERS"
	is_steady "$1" tssuppress "${@:2}" -g host --id pod --count -w 'n > 0' 1h
	is_steady "$1" tstop "${@:2}" -g pod -b n --ties 20
	is_steady "$1" tscalc "${@:2}" --having 'm != 3' 'm=n/7, host=upper(host)'
	is_steady "$1" tscalc "${@:2}" -o jsonl -g host 'd=n-prev(n), m=moving_avg(d,"1h")'
}

@test "the generator gives the same table in every awk" {
	generate count=200 late=9000 untidy=csv >in
	gives 'cksum <in' '1476818661 10809'
}

@test "every tool is steady on a clean table" {
	generate count=6000 late=9000 >in
	every_tool_is_steady 0
}

@test "every kind of window and key is steady" {
	generate seed=2 late=90000 >in
	is_steady 0 tsagg -i 3h --hop 1h -z Asia/Kathmandu -g pod "$EVERY"
	is_steady 0 tsagg -i 10m -g 'k=match(host,"[a-z]+")' --fill linear 'avg(x), r=sum(n/x), m=max(split(host,"-",2))' --skip-bad
	is_steady 0 tsagg --snapshot secs -g pod count,sum,min,max
	is_steady 0 tsagg -g n,x first,last
	is_steady 0 tsagg --live --now 2040-01-01 -i 1h --delay 20h --reject rejected "$EVERY"
	generate seed=2 late=90000 | tsagg -i 5m -g host 'rollup,hist(x)' >in
	is_steady 0 tsagg -m -i 1h rollup,hist,p90
	is_steady 0 tstop -g host 7
}

@test "tens of thousands of groups are steady" {
	generate seed=18 count=40000 late=90000 >in
	for call in "tsagg -i 5s -g host --series pod '$EVERY,$COUNTERS'" 'tsagg -g x,pod count,max' 'tssuppress -g x --count 1h' \
		'tstop -g x -b n 2' 'tstop -b x 30000'; do
		agree "$call -j 1 in" "$call -j 8 in"
	done
}

@test "every tool is steady on untidy TSV, in its messages and rejected rows too" {
	generate seed=3 untidy=tsv >in
	every_tool_is_steady 0 --reject rejected
	every_tool_is_steady 1
}

@test "every tool is steady on untidy CSV with quoted line ends" {
	generate seed=4 untidy=csv >in
	every_tool_is_steady 0 -f csv --reject rejected
	every_tool_is_steady 1 -f csv
}

@test "a type that comes late is steady" {
	generate seed=5 | awk -F'\t' -v OFS='\t' 'NR > 1 && NR < 1500 { $2 = $4 = NR % 2 ? "NA" : "" } 1' >in
	is_steady 0 tsagg -i 1d count,sum,min,max,distinct,last
	is_steady 0 tstop -r -b host 900
	is_steady 0 tstop -b n -w 'n > secs' 9
}

@test "a table cut into files gives the result of the whole" {
	generate seed=6 late=9000 >in
	awk 'NR == 1 { header = $0 } NR == 1 || NR == 4 || NR == 9 || NR == 1500 { file = "part" ++n; print header >file } NR > 1 { print >file }' in
	for call in 'tsbucket 1h' "tsagg -i 1h '$EVERY'" 'tsagg -g host count' 'tssuppress 1h' 'tstop -b n 50'; do
		agree "$call in" "$call part?"
	done
}

@test "the order of the rows does not matter" {
	generate seed=7 >sorted
	{ sed 1q sorted; sed 1d sorted | sort -t "$TAB" -k7,7; } >shuffled
	for call in "tsagg -i 1h -g host --series pod --fill prev '$EVERY,$COUNTERS'" "tsagg -i 2h --hop 25m '$EVERY'" \
		'tsagg --snapshot secs count,avg,max' 'tssuppress -g pod --count 1h' 'tstop -b ts 50'; do
		agree "$call sorted" "$call shuffled"
	done
}

@test "-i gives the result of the pipeline, with and without --hop" {
	generate seed=8 start=1635552000 late=9000 >in
	for grid in '--until 2040-01-01 7m' '--ending --origin 2021-01-01T00:10 1h' '--hop 25m 1h' '--hop 2h 45m' '--hop 5h 1d' '--hop 1d 1mo'; do
		for zone in UTC Europe/Paris; do
			agree "tsbucket -k -z $zone $grid in | tsagg -z $zone -t ts -g pod '$EVERY'" \
				"tsagg -z $zone ${grid% *} -i ${grid##* } -g pod '$EVERY' in"
		done
	done
	agree "tsbucket -k 1h in | tsagg -t ts -g host --series pod '$COUNTERS'" "tsagg -i 1h -g host --series pod '$COUNTERS' in"
}

@test "in zones with odd rules each instant is in one window, and windows never run backwards" {
	for place in Australia/Lord_Howe:1617462000 Australia/Lord_Howe:1633188600 Asia/Kathmandu:504901800 \
		America/Sao_Paulo:1541300400 America/Sao_Paulo:1550368800 Pacific/Apia:1325239200; do
		generate count=600 start=$((${place#*:} - 129600)) >in
		for interval in 20m 1h 7h 1d; do
			call="tsbucket -t ts -F s -z ${place%:*} --time-out s"
			# A window starts after the row before it, and holds its own start.
			gives "$call -k --omit-header $interval in | tee windows |
				awk '\$1 > \$2 || (NR > 1 && \$1 != start && \$1 <= time); { start = \$1; time = \$2 } END { print NR }'" 600
			cut -f1 windows | uniq >starts
			$call -c ts --omit-header $interval starts | cmp - starts
		done
	done
}

@test "snapshots agree with a count of every span" {
	generate seed=9 count=300 late=90000 >in
	awk -F'\t' 'NR > 1 { print $3, $1; printf "%s %d\n", $3, $1 + $7 }' in | sort -u >cuts
	awk -v OFS='\t' 'FILENAME == "in" { split($0, cell, "\t"); from[FNR] = cell[1]; key[FNR] = cell[3]; v[FNR] = cell[7]; next }
		$1 == last_key {
			count = sum = 0
			for (i in from) {
				if (key[i] != $1 || from[i] > start || from[i] + v[i] <= start) continue
				if (!count++) low = high = v[i]
				sum += v[i]; if (v[i] < low) low = v[i]; if (v[i] > high) high = v[i]
			}
			if (count) print $1, start, $2, count, sum, low, high
		}
		{ last_key = $1; start = $2 }' in cuts >want
	agree 'sort -k2,2n -k1,1 want' "tsagg --omit-header --time-out s --snapshot secs -g pod 'count,sum(secs),min(secs),max(secs)' in"
}

@test "tssuppress agrees with sort and awk" {
	generate seed=10 late=90000 | awk -F'\t' -v OFS='\t' 'NR > 1 { $1 = sprintf("%d", $1 - $1 % 1800) } { print $2, $1, $7, $6 }' >in
	sed 1d in | cat -n | sort -s -k3,3n -k4,4n | awk '!seen[$2, int($3 / 7200)]++' | sort -k3,3n -k1,1n | cut -f2- >want
	agree 'cat want' 'tssuppress --omit-header -g host --id secs 2h in'
}

@test "tstop agrees with sort and awk" {
	generate seed=11 late=90000 | tsbucket 1h >in
	agree "sed 1d in | sort -s -t '$TAB' -k5,5nr | sed -n 1,300p" 'tstop --omit-header -b x 300 in'
	agree "sed 1d in | sort -s -t '$TAB' -k2,2 | sed -n 1,700p" 'tstop --omit-header -r -b host 700 in'
	agree "sed 1d in | sort -s -k1,1r | awk '(n += !seen[\$1]++) <= 9'" 'tstop --omit-header 9 in'
	agree "sed 1d in | sort -s -t '$TAB' -k3,3 -k6,6nr | awk -F'\t' '++n[\$3] <= 40'" \
		'tstop --omit-header -g pod -b c 40 in | sort -s -k3,3'
}

@test "percentiles agree with sort and awk" {
	generate seed=12 count=5000 >in
	sed 1d in | cut -f2,7 | sort -k1,1 -k2,2n | awk '{ v[$1, n[$1]++] = $2 } END {
		for (key in n) for (p = 0; p <= 100; p += 5) {
			rank = int((n[key] - 1) * p / 100)
			printf "%s %d %.10g\n", key, p, v[key, rank] + (n[key] - 1) * p % 100 * (v[key, rank + 1] - v[key, rank]) / 100
		}
	}' >want
	list=$(printf 'p%d(secs),' {0..100..5})
	agree 'sort want' "tsagg --omit-header -g host '$list' in | awk '{ for (i = 2; i <= NF; i++) print \$1, i * 5 - 10, \$i }' | sort"
}

@test "counters agree with sort and awk" {
	generate seed=13 count=5000 late=90000 >in
	sed 1d in | sort -n | awk -F'\t' '{ series = $2 " " $3 }
		series in base { sum[sprintf("%s\t%d", $2, $1 - $1 % 21600)] += $6 < base[series] ? $6 : $6 - base[series] }
		{ base[series] = $6 }
		END { for (group in sum) print group "\t" sum[group] }' | sort -k2,2n -k1,1 |
		awk '{ print $0 "\t" (total[$1] += $3) }' >want
	agree 'cat want' "tsagg --omit-header --time-out s -i 6h -g host --series pod 'increase(c),total(c)' in"
}

@test "raw to 5m to 1h to 1d gives the bytes of raw to 1d" {
	generate seed=14 late=9000 >in
	list='rollup(n,x),hist(x),increase(c),big=sum(x>100)'
	agree "tsagg -i 1d -g host --series pod '$list' in" \
		"tsagg -i 5m -g host,pod --series '' '$list' in | tsagg -m -i 1h -g host '$list' | tsagg -m -i 1d -g host '$list'"
	list='count,avg(n,x),total(c)'
	agree "tsagg -i 1d -g host --series pod '$list' in" \
		"tsagg -i 5m -g host --series pod 'rollup,increase(c)' in | tsagg -m -i 1d -g host '$list'"
}

@test "any split of the rows, rolled up and merged, gives the bytes of the whole" {
	generate seed=15 >in
	awk -F'\t' 'NR == 1 { header = $0; next } { file = "part" $7 % 7 % 4 } !seen[file]++ { print header >file } { print >file }' in
	call="tsagg -i 1h -g host 'rollup(n,x),hist(n)'"
	agree "$call in" "for part in part?; do $call \$part; done | tsagg -m -g host 'rollup(n,x),hist(n)'"
}

@test "percentiles from histograms are within 1%" {
	generate seed=16 count=5000 >in
	list='p0(x),p1(x),p25(x),median(x),p90(x),p99.9(x),p100(x)'
	tsagg -i 6h -g host "$list" in >exact
	tsagg -i 1h -g host 'hist(x)' in | tsagg -m --resolution 1h -i 6h -g host "$list" | paste exact - >both
	gives "awk 'NR > 1 { for (i = 3; i <= 9; i++) if (\$(i + 9) < \$i * 0.99 || \$(i + 9) > \$i * 1.01) print } END { print NR }' both" 61
}

@test "a live run on punctual input gives the rows of a batch run" {
	generate seed=17 late=1500 >in
	live='--live --now 2040-01-01 --delay 30m'
	for call in "tsagg -i 1h -g host --series pod --stale-after 90m '$EVERY,$COUNTERS'" \
		"tsagg -i 1h --hop 25m -g pod --series host --stale-after 2h '$EVERY,rate(c)'" \
		'tssuppress -g host 1h' 'tssuppress -g host --count 10m'; do
		agree "$call in | sort" "$call $live in | sort"
		agree "$call in | sort" "'$BUILD'/portable/bin/$call $live in | sort"
	done
}

@test "enough keys and rows to be sorted on several threads come out as sort has them" {
	awk 'BEGIN { print "k\tv"; for (i = 1; i <= 120000; i++) print "a-long-common-start-" i * 7919 % 70001 "\t" i * 104729 % 1009 }' >in
	tsagg -j 4 --omit-header -g k 'count' in >got
	sed 1d in | cut -f1 | LC_ALL=C sort | uniq -c | awk '{ print $2 "\t" $1 }' | cmp - got
	tstop -j 4 --omit-header -r -b v 100000 in >got
	sed 1d in | LC_ALL=C sort -s -k2,2n | sed -n 1,100000p | cmp - got
}
