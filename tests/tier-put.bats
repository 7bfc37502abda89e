#!/usr/bin/env bats
# tstier put: what is stored, in which form, and that no row counts twice.
# shellcheck disable=SC2016
load helpers
load tier/helpers

@test "times and NULLs are stored so that they mean the same with no options" {
	tstier init db -t day,clock -a 'count(v),sum(v),max(end)' raw:forever 1d:forever
	printf 'clock;v;day;end\n10:00;?;04.03.2031;05.03.2031 01:00\n11:00;2;04.03.2031;?\n' >in
	gives "tstier put db -f csv -F '%d.%m.%Y %H:%M' -z +02:00 --null '?' in"
	rows 'day|clock|end|v' '2031-03-04|12:00|2031-03-04T22:30:00-01:00|4' | tstier put db
	gives 'tstier get db --raw' 'v|day|end' '|2031-03-04T08:00:00Z|2031-03-04T23:00:00Z' '2|2031-03-04T09:00:00Z|' \
		'4|2031-03-04T12:00:00Z|2031-03-04T22:30:00-01:00'
	roll 09T00:00
	gives 'tstier get db --tier 1d --omit-header' '2031-03-04T00:00:00Z|1d|2|6|2031-03-04T22:30:00-01:00'
	gives 'tsagg --omit-header -t day -i 1d "sum(v)" db/raw/*' '2031-03-04T00:00:00Z|6'
}

@test "RFC 3339 stays as written, and a time with no year gets one for good" {
	tstier init db raw:forever
	rows 'ts|v' '2031-03-04T01:00:00.5+02:00| 1 ' '2031-03-04T10:00:00Z|NA' >in
	tstier put db in
	tstier get db --raw | cmp - in
	tstier init sys -g program raw:forever
	echo 'Dec 31 23:59:59 web cron[7]: hi' | tstier put sys -f syslog --now 2031-01-01
	gives 'tstier get sys --raw --omit-header' '2030-12-31T23:59:59Z|web|cron|7|hi'
}

@test "the first put with rows fixes the columns, their types and the statistics" {
	tstier init db raw:forever 1h:forever
	gives "rows 'time|other' | tstier put db"
	gives "rows 'time|other' '2031-03-04|1' | tstier put db -w 'other > 1'"
	rows 'ts|v|note' '2031-03-04T10:00:00Z|1|fine' | tstier put db
	rows 'note|ts|v' '404|2031-03-04T10:01:00Z|2' | tstier put db
	bad_data "rows 'ts|v|note' '2031-03-04|many|x' | tstier put db" 'input:2: column v: "many"'
	usage_error "rows 'ts|v' '2031-03-05|1' | tstier put db" 'note is missing*ts, v, note'
	usage_error "rows 'ts|v|note|w' '2031-03-05|1|x|1' | tstier put db" 'w is new'
	usage_error "rows 'ts|v|note' '2031-03-05|1|x' | tstier put db --type v=text" 'v cannot change its type'
	usage_error "rows 'ts|v|note' '2031-03-05|1|2031-03-05' | tstier put db -t note" "ts is the store's time"
	roll 09T00:00
	gives 'tstier get db --tier 1h' 'bucket|resolution|count|count_v|sum_v|min_v|max_v' '2031-03-04T10:00:00Z|1h|2|2|3|1|2'
}

@test "columns that a roll could not take are refused before they are fixed" {
	refused() {
		rm -rf db
		gives "tstier init db $1 raw:1d 1h:1y"
		ends_with "$2" "rows 'ts|v|bucket' '1930000000|1|b' | tstier put db" "*$3*"
		is_tidy db
		gives 'tstier get db --raw' time
	}
	refused '-g bucket' 2 'bins have a column bucket'
	refused '-a count,rollup' 2 'two outputs have the name count'
	refused "-a 'm=max(lower(bucket))'" 2 'cannot order text'
	refused "-a 'sum(ts)'" 1 'not a number'
	refused '-g ts' 2 'two outputs have the name ts'
	rm -r db
	tstier init db -g b=bucket -a sum raw:1d 1h:1y
	rows 'ts|v|bucket' '1930000000|1|logs' | tstier put db
	gives 'tstier get db -i 1y --omit-header' 'logs|2031-01-01T00:00:00Z|1y|1'
}

@test "a cell that only a key or an expression needs is checked too, as is the year" {
	tstier init db -g 'big=size>9' -a 'n=sum(v*2)' raw:1d 1h:forever
	rows 'ts|size|v' '2031-03-04|1|1' '2031-03-04|XL|1' '2031-03-04|1|x' '0001-01-01T00:00+01:00|1|1' '9999-12-31|1|1' \
		'0001-01-01|1|2' '9999-12-30T23:59|1|4' >in
	notes 'tstier put db --reject bad in' '*left out 4 bad rows; the first: in:3: column size*'
	sed -n 3,6p in | cmp - bad
	roll 09T00:00
	gives 'tstier get db --omit-header' '0|0001-01-01T00:00:00Z|1h|4' '0|2031-03-04T00:00:00Z|1h|2' '0|9999-12-30T23:59:00Z|raw|8'
}

@test "a time column with no name, as pandas writes it, is stored under its position" {
	tstier init db -a count,sum raw:1d 1h:forever
	printf ',v\n2031-03-01,1\n' | tstier put db -f csv
	printf ',v\n2031-03-09,2\n' | tstier put db -f csv
	roll 09T12:00
	gives 'tstier get db --raw' 'c1|v' '2031-03-09T00:00:00Z|2'
	holds 2 3
}

@test "--skip-bad never loses a good row, nor fails for a log whose only new row is bad" {
	tstier init db -a count,sum raw:forever
	{ rows 'ts|v' && repeat 99000 '1|1|1' && numbered 1 1; } >log
	bad_data 'tstier put db --skip-bad log' 'first 1,000 rows are all bad'
	log_of 1 2 >log
	tstier put db log
	rows 'soon|1' >>log
	notes 'tstier put db --skip-bad log' '*left out 1 bad row*log:4:*'
	{ repeat 99000 'x|1|1' && numbered 3 3; } >>log
	notes 'tstier put db --skip-bad log' '*left out 99000 bad rows*log:5:*'
	holds 3 6
}

@test "of several inputs, all are stored or none" {
	tstier init db raw:forever
	log_of 1 3 >good
	{ log_of 4 5 && rows 'soon|6'; } >bad
	bad_data 'tstier put db good bad' 'bad:4: '
	bad_data 'tstier put db good absent' 'absent: No such file'
	bad_data "{ log_of 4 5; rows '#ts-error||'; } | tstier put db --skip-bad good -" 'failed'
	bad_data 'true | tstier put db' 'no header'
	is_tidy db
	: >empty
	gives 'tstier put db good empty <(log_of 4 5) good'
	holds 5 15
}

@test "a large log counts once as it grows, is copied in part, renamed and compressed" {
	tstier init db -a count,sum raw:forever
	log_of 1 40000 >log
	tstier put db log
	numbered 40001 60000 >>log
	tstier put db log
	before=$(fingerprint db/raw)
	for lines in 2 17 1000 39999 40001 59999; do
		gives "head -n $lines log | tstier put db"
	done
	gives 'mv log log.1 && gzip log.1 && gzip -dc log.1.gz | tstier put db'
	gives 'tstier put db log.1.gz'
	[ "$(fingerprint db/raw)" = "$before" ]
	holds 60000 1800030000
	[ "$(cat db/ledger/* | wc -c)" -lt 1000 ]
}

@test "a copy that is cut at any byte adds nothing, however often it is put" {
	tstier init db -a count,sum raw:forever
	log_of 1001 1100 | tee log | tstier put db
	for cut in 1 2 5 6 9 15 17 17 16 30; do
		notes "head -c $(($(wc -c <log) - cut)) log | tstier put db" "$( ((cut == 16)) || echo '*left out its last line*')"
	done
	holds 100 105050
	notes '{ log_of 1001 1050; rows "1930002000|1"; printf "1930002001\t2"; } | tstier put db' '*left out 50 rows*'
	holds 102 105053
}

@test "a shorter copy adds nothing after its rows have expired, but what differs from it is not lost" {
	tstier init db -a count,sum raw:1d 1d:forever
	log_of 1 100 | tstier put db
	roll 09T00:00
	gives 'log_of 1 99 | tstier put db'
	notes "{ log_of 1 97; rows '2031-03-09|1'; } | tstier put db" '*97 rows*kept in db/aside*'
	holds 101 5051
}

@test "logs that are joined newest first are refused, but not one that repeats a row" {
	tstier init db -a count,sum raw:forever
	log_of 1 30 >old
	tstier put db old
	rows 'ts|v' '1930200000|1' >new
	bad_data 'cat new old | tstier put db' 'from "1930000001\\t1" on it holds an input that was put before'
	notes '{ log_of 31 31; numbered 1 1; } | tstier put db' '*stored 1 row at*--unique*'
	log_of 50 50 >log
	tstier put db log
	numbered 50 50 >>log
	gives 'tstier put db log'
	holds 34 597
	tstier init db raw:1d
	roll 09T00:00
	bad_data 'cat new old | tstier put db --skip-bad' 'holds an input that was put before'
}

@test "a log is known after its rows have expired, and after copytruncate" {
	tstier init db -a count,sum raw:1d 1d:forever
	log_of 1 3 >log
	tstier put db log
	roll 09T00:00
	rows '2031-03-09|4' >>log
	gives 'tstier put db log'
	{ head -c 300000 /dev/zero && rows '2031-03-09|8'; } >log
	gives 'tstier put db -c ts,v log'
	rows '2031-03-09|16' >>log
	gives 'tstier put db -c ts,v log'
	holds 6 34
}

@test "what is new keeps its header and its line numbers, whatever the line ends" {
	for end in '\n' '\r\n' '\r'; do
		rm -rf db
		tstier init db -a count,sum raw:forever
		printf '%b' "# made today${end}ts,v,note${end}2031-03-04,1,\"a${end}b\"${end}" >log
		tstier put db -f csv log
		printf '%b' "2031-03-04,2,c${end}2031-03-04,x,d${end}" >>log
		bad_data 'tstier put db -f csv log' 'log:6: column v'
		notes 'tstier put db -f csv --skip-bad log' '*left out 1 bad row*'
		gives 'tstier put db -f csv log'
		holds 2 3
	done
}

@test "what is new follows the last #Fields line above it" {
	tstier init db -a count,sum raw:forever
	printf '%s\n' '#Fields: date time v w' '2031-03-04 10:00:00 1 0' '#Fields: v date time' '2 2031-03-04 11:00:00' >log
	tstier put db log
	echo '4 2031-03-04 12:00:00' >>log
	gives 'tstier put db log'
	holds 3 7
}

@test "an unfinished line waits while its file is fresh, and never makes a log count twice" {
	tstier init db -a count,sum raw:forever
	printf 'ts\tv\n1930000000\t1\n1930000001\t2' >log
	notes 'tstier put db log' '*log: its last line is unfinished*'
	notes 'tstier put db <log' '*standard input: its last line is unfinished*'
	holds 1 1
	touch -t 200001010000 log
	gives 'tstier put db log'
	printf '\n1930000002\t4' >>log
	gives 'cat log | tstier put db'
	printf '00\n1930000003\t8\n' >>log
	gives 'tstier put db log'
	holds 4 411
}

@test "a row that grows after it was put is stored whole and once, in its bins too" {
	tstier init db -a count,sum,increase raw:1d 1h:forever
	printf 'ts\tv\n2031-03-04T10:00:00Z\t1' >log
	for more in '' 0 '\n2031-03-04T11:00:00Z\t2' 5 '0\n2031-03-04T12:00:00Z\t300'; do
		printf '%b' "$more" >>log
		gives 'cat log | tstier put db && roll 04T23:00'
	done
	gives 'tstier get db -i 1d --omit-header' '2031-03-04T00:00:00Z|1d|3|560|290'
	tstier get db --raw | cmp - <(cat log && echo)
	roll 09T00:00
	printf '0\n2031-03-09T10:00:00Z\t4\n' >>log
	notes 'tstier put db log' '*left out "0", the rest of a row*'
	holds 4 564
}

@test "a row of several lines that grows after it was put is stored whole and once" {
	tstier init db -a count,sum raw:forever
	printf 'ts,note,v\r\n2031-03-04,a,1\r\n2031-03-04,"b\r\nc",2' | tee log | tstier put db -f csv
	printf '0\r\n' >>log
	gives 'tstier put db -f csv log'
	holds 2 21
}

@test "a message that grows after it was put is stored whole and once" {
	tstier init db raw:forever
	printf '%s\n' 'tail of an older one' '2031-03-04 10:00:00 one' '2031-03-04 10:00:01 two' '  at a' >log
	notes 'tstier put db -f log log' '*left out 1 line before*'
	for more in '\n' '  at b\n' '2031-03-04 10:00:02 three\n  at c\n' 2031-0 '3-04 10:00:03 four\n'; do
		printf '%b' "$more" >>log
		gives 'cat log | tstier put db -f log'
	done
	gives 'tstier get db --raw | cut -f 2' message one 'two\n  at a\n\n  at b' 'three\n  at c' four
}

@test "a copy that ends within a message adds nothing" {
	tstier init db raw:forever
	{ echo '2031-03-04 10:00:00 one' && repeat 100 '  at a'; } >log
	tstier put db -f log log
	gives 'head -n 99 log | tstier put db -f log'
	gives 'tstier get db --raw | tsagg --omit-header count' 1
	gives "{ head -n 98 log; echo '  at'; } | tstier put db -f log"
	gives 'tstier get db --raw | tsagg --omit-header count' 2
}
