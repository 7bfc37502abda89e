#!/usr/bin/env bats
# tstier put: inputs that repeat stored rows, sources, --unique, rows for dropped days, and columns that come late.
# shellcheck disable=SC2016
load helpers
load tier/helpers

@test "an edited log adds only what is new, with a warning that counts the rest" {
	for edit in '50d|99' '2,11d|90' 's/$/\r/|100' '50s/$/0/|99'; do
		rm -rf db
		tstier init db -a count,sum raw:forever
		log_of 1 100 >log
		tstier put db log
		{ sed "${edit%|*}" log && numbered 101 101; } >edited
		notes 'tstier put db edited' "tstier: edited: left out ${edit#*|} rows that the store has already*--source*"
		numbered 102 102 >>edited
		gives 'tstier put db edited'
		gives 'tstier get db --raw | tsagg --omit-header "distinct(v) , n=count-distinct(v)" | cut -f 2' 0
	done
	holds 103 $((102 * 103 / 2 + 490))
}

@test "two inputs give the same total in either order, and equal rows count as often as one input has them" {
	{ log_of 1 60 && numbered 60 60 && numbered 60 60; } >a
	for b in 'log_of 40 90; numbered 60 60|92' 'log_of 60 70|73' 'log_of 1 1|62' 'log_of 1 30|62' 'log_of 1 1; numbered 70 70|64'; do
		eval "{ ${b%|*}; }" >b
		for order in 'a b' 'b a'; do
			rm -rf db
			tstier init db -a count raw:forever 1h:forever
			for input in $order; do tstier put db "$input" && roll 09T00:00; done
			gives 'tstier get db -i 1y --omit-header | cut -f 3' "${b#*|}"
		done
	done
}

@test "a log's own equal lines count on both sides of a put, though rows from elsewhere do not" {
	tstier init db -a count,sum raw:forever
	log_of 1 5 >log
	tstier put db log
	numbered 4 6 >>log
	gives 'tstier put db log'
	holds 8 30
	log_of 7 9 | tstier put db
	numbered 5 10 >>log
	notes 'tstier put db log' '*left out 3 rows*'
	holds 14 75
}

@test "repeats leave the bins of their days alone, and are found among more rows than are sorted in memory" {
	tstier init db -a count,sum raw:forever 1h:forever
	awk 'BEGIN { print "ts\tv"; for (i = 0; i < 60000; i++) print 1930000000 + i * 7919 % 60000 * 9 "\t" i }' >a
	tstier put db a
	roll 20T00:00
	{ sed 2d a && rows '2031-03-10T10:00:00Z|0'; } >b
	notes 'tstier put db --memory 1M b' '*left out 59999 rows*'
	gives 'tstier roll db --dry-run --now 2031-03-20 | cut -f 3' since 2031-03-10T10:00:00Z
	holds 60001 1799970000
}

@test "rotated logs are put by a pattern, compressed or not, and what is known is not decompressed again" {
	tstier init db -a count raw:forever
	line() { printf '192.0.2.1 - - [04/Mar/2031:10:00:%s +0000] "GET / HTTP/1.1" 200 2\n' "$@"; }
	line 10 11 12 12 >access.log
	tstier put db access.log*
	line 13 13 >>access.log
	gzip <access.log >access.log.1.gz
	line 13 14 >access.log
	gives 'tstier put db access.log*'
	gives 'PATH=$(dirname "$(command -v tstier)") tstier put db access.log*'
	gives 'tstier get db --raw | tsagg --omit-header count' 8
	line 15 16 | gzip | head -c 30 >cut.gz
	bad_data 'tstier put db -f access cut.gz' 'cut.gz'
}

@test "of a known file only the two ends and what is new are read" {
	tstier init db -a count,sum raw:forever
	log_of 1 3000 >log
	tstier put db log
	printf x | dd of=log bs=1 seek=20000 conv=notrunc 2>/dev/null
	rows '2031-03-04|1' >>log
	gives 'tstier put db log'
	rows 'soon|1' >>log
	bad_data 'tstier put db log' 'log:3003: '
	holds 3001 4501501
}

@test "--source keeps equal inputs apart, each known again and compared with its own rows" {
	tstier init db -a count,sum raw:1d 1h:forever
	rows 'ts|v' >log
	for last in {1..12}; do
		numbered "$last" "$last" >>log
		gives 'for host in a b a; do tstier put db --source $host log; done'
	done
	holds 24 156
	[ "$(find db/raw -type f | wc -l)" -le 6 ]
	notes 'log_of 5 13 | tstier put db --source b' '*left out 8 rows*'
	gives 'log_of 5 13 | tstier put db --source c'
	roll 09T00:00
	gives 'tstier put db --source a log'
	holds 34 250
	usage_error "tstier put db --source '' log" 'is empty'
}

@test "under --unique the last row with a time, keys and series counts, in the bins too" {
	tstier init db --unique -g 'm=lower(meter)' --series port -a count,sum raw:forever 1h:forever
	day 'ts|meter|port|v' '10:00Z|a|1|1' '10:00Z|a|2|2' '10:00Z|b|1|4' '11:00Z|a|1|0' '11:00Z|a|1|8'
	gives 'tstier put db in && roll 09T00:00'
	day 'ts|meter|port|v' '11:00+01:00|A|2|16' '11:00Z|a|1|8' '12:00Z|a|1|32'
	gives 'tstier put db in'
	gives 'tstier roll db --dry-run --now 2031-03-09 | cut -f 3' since 2031-03-04T10:00:00Z
	for step in true 'roll 09T00:00'; do
		gives "$step && tstier get db -i 1d --omit-header" 'a|2031-03-04T00:00:00Z|1d|4|57' 'b|2031-03-04T00:00:00Z|1d|1|4'
	done
}

@test "under --unique a correction in the middle of a file is found, and changes a counter's steps" {
	tstier init db --unique -a 'count,sum,increase' raw:forever 1h:forever
	log_of 1000 3000 >log
	tstier put db log
	roll 09T00:00
	sed 's/\t2000$/\t2001/' log >corrected
	cat corrected >log
	gives 'tstier put db log && roll 09T00:00'
	gives 'tstier get db -i 1y --omit-header | cut -f 3-' '2001|4002001|2000'
}

@test "a row for a dropped day is kept aside among good ones, once" {
	tstier init db -a count,sum raw:2d 1h:forever
	rows 'ts|v' '1970-01-01T00:00:05Z|1' '2031-03-04T10:00:00Z|2' >log
	tstier put db log
	roll 04T12:00
	rows '1970-01-01T00:00:06Z|4' >>log
	notes 'tstier put db log' 'tstier: log: 1 row from 1970-01-01T00:00:06Z on *kept in db/aside*'
	gives 'tstier put db log'
	gives "{ sed 2d log; rows '2031-03-04T11:00:00Z|8'; } | tstier put db 2>&1 | grep -c aside || true" 0
	notes "rows 'ts|v' '1970-01-01T00:00:07Z|16' | tstier put db --skip-bad" '*kept in db/aside*'
	gives 'tstier status db | cut -f 1,6' 'tier|rows' 'raw|3' '1h|2' 'aside|2'
	gives 'tsagg --omit-header sum db/aside/*' 20
	gives 'tstier check db'
}

@test "a column's type stays open until it has a value, and then has its statistics" {
	tstier init db -a 'rollup,hist,worst=max(note)' raw:2d 1h:forever
	echo '{"ts":"2031-03-01T10:00:00Z","ms":null,"error":null,"note":null}' >log
	tstier put db -f jsonl log
	roll 01T12:00
	gives 'tstier get db --tier 1h' 'bucket|resolution|count|worst' '2031-03-01T10:00:00Z|1h|1|'
	echo '{"ts":"2031-03-01T13:00:00Z","ms":2,"error":"timeout","note":"x"}' >>log
	echo '{"ts":"2031-03-01T13:00:01Z","ms":3}' >>log
	cp log good
	echo '{"ts":"2031-03-01T13:00:02Z","ms":"slow"}' >>log
	bad_data 'tstier put db -f jsonl log' 'column ms: "slow"'
	gives 'tstier put db -f jsonl good'
	for now in 01T15:00 09T00:00; do
		gives "roll $now && tstier get db --tier 1h" 'bucket|resolution|count|worst|count_ms|sum_ms|min_ms|max_ms|hist_ms' \
			'2031-03-01T10:00:00Z|1h|1||0||||' '2031-03-01T13:00:00Z|1h|2|x|2|5|2|3|{2:1,3:1}'
	done
	gives 'tstier get db -i 1d --omit-header' '2031-03-01T00:00:00Z|1d|3|x|2|5|2|3|{2:1,3:1}'
}

@test "a new member is kept from then on, however far into its input it comes" {
	tstier init db -a count,sum raw:forever 1h:forever
	json() { numbered "$1" "$2" | sed -E "s/(.*)\t(.*)/{\"ts\":\1,\"v\":\2$3}/"; }
	{ json 1 1500 '' && json 1501 1501 ',"a":"x"'; } >log
	gives 'tstier put db -f jsonl log'
	{ json 1502 3000 '' && json 3001 3001 ',"b":7'; } >>log
	gives 'tstier put db -f jsonl log && roll 09T00:00'
	gives 'tstier get db --raw | cut -f 2- | sed -n "1,2p;1502p;\$p"' 'v|a|b' '1||' '1501|x|' '3001||7'
	notes 'sed 1d log | tstier put db -f jsonl' '*left out 3000 rows*'
	gives 'tstier get db --tier 1h | sed -n 1p' 'bucket|resolution|count|sum_v'
	holds 3001 4504501
}

@test "a roll under a clock that is a year ahead drops nothing, unless it is forced or the first" {
	tstier init db -a count,sum raw:30d 1h:forever
	put '01T10:00|1'
	cp -R db first
	gives 'tstier roll first --now 2040-01-01 && tstier get first --raw' 'ts|v'
	roll 02T00:00
	before=$(fingerprint db)
	bad_data 'tstier roll db --now 2032-03-03' 'now is 2032-03-03T00:00:00Z, over a year past*--force'
	bad_data 'tstier roll db --now 2032-03-03' '--force'
	[ "$(fingerprint db)" = "$before" ]
	cp -R db forced
	gives 'tstier roll forced --now 2032-03-03 --force && tstier get forced --raw' 'ts|v'
	roll 20T00:00
	gives 'tstier roll db --now 2032-03-03 && tstier get db --raw' 'ts|v'
}

@test "get says when its range lies within bins that start before it" {
	tstier init db -a count,sum raw:1d 1h:forever
	put '01T10:20|1' '01T12:20|1'
	roll 09T00:00
	notes 'tstier get db --omit-header --since 2031-03-01T10:10 --until 2031-03-01T10:50' '*within the 1h bins of 2031-03-01T10:00:00Z*'
	notes 'tstier get db --omit-header --since 2031-03-01T11:10 -i 1d' '*within the 1d bins of 2031-03-01T00:00:00Z*'
	gives 'tstier get db --omit-header --since 2031-03-01T11:10 --until 2031-03-01T11:50'
}

@test "a row of thousands of columns is put and rolled, and names in it are found in any letter case" {
	awk 'BEGIN { for (row = 0; row < 2; row++) {
		printf "%s", row ? 1930000000 : "ts"
		for (i = 1; i <= 3000; i++) printf "\t%s%d", row ? "" : "C", i
		print "" } }' >wide
	tstier init db -g c7 -a 'rollup,hist(c2999)' raw:1d 1h:forever 1d:forever
	gives 'tstier put db wide && roll 09T00:00'
	gives 'tstier get db --tier 1d | tsagg --omit-header --bucket none -g c7 "sum(SUM_C3000)"' '7|3000'
	usage_error "sed '1s/C9/c8/' wide | tsagg 'sum(c80), sum(c8), sum(c1), sum(c70000)'" 'no column "c70000"'
}
