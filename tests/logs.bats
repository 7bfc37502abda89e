#!/usr/bin/env bats
# Logs as programs write them: where records start, prefixes, the syslog dialects, logfmt, colours, unfinished lines.
load helpers

NOW='--now 2026-07-01T00:00:00Z'
REQUEST='[01/Jun/2026:10:00:01 +0000] "GET / HTTP/1.1" 200 5'

# Writes the arguments as the lines of the file `in`.
input() {
	printf '%s\n' "$@" >in
}

# reads 'OPTIONS' ROW...: the file `in` has these rows, with the time of each to the second.
reads() {
	gives "tsbucket $NOW --omit-header --time-out '%F %T' $1 1s in" "${@:2}"
}

@test "text from a log is spelled cell by cell, and an expression sees it as it was written" {
	input '2026-06-01 10:00:00 C:\temp' '2026-06-01 10:00:01 C:\Users\tom' $'2026-06-01 10:00:02 \\x22\t' \
		'2026-06-01 10:00:03 a\b' 'c'
	gives 'tsbucket -f log --omit-header 1h in | cut -f2' 'C:\\temp' 'C:\Users\tom' '\\x22\t' 'a\\b\nc'
	gives "tsagg -f log 'n=sum(length(message))' --omit-header in" 29
	input "::1 - CORP\\tom $REQUEST \"\\x22\" \"a"$'\t'"b\""
	gives 'tsagg -f access --omit-header -g user,referer,agent count in' 'CORP\\tom|\x22|a\tb|1'
	input '{"l":["\n"],"s":"C:\\temp"}'
	gives 'tsagg -f jsonl --omit-header -g l,s count in' '["\\n"]|C:\\temp|1'
}

@test "log: a line that starts with a time in a spelling that is not read is a bad row, with its -F" {
	for time in '260601 10:15:00' '[06.30 10:15:00]' '06/30 10:15:00.5' 'Mon 30/06 10:15:00' 'E0601 10:15:00.000001'; do
		input '2026-06-01 10:00:00 a' "$time b" '  more' '2026-06-01 11:00:00 c'
		notes 'tsagg -f log --reject bad -i 1d --omit-header count in | cut -f2' '*1 bad row*in:2:*' 2
		printf '%s\n' "$time b" '  more' | diff -u - bad
		rm bad
	done
	input '[06.03 10:15:00] a'
	bad_data 'tsagg -f log -i 1d count in' "-F '%m.%d %H:%M:%S'"
}

@test "log: other lines with a time of day continue the message" {
	input '2026-06-01 10:00:00 a' '10:00:01 alone' 'held since 2026-06-01 09:00:00' 'eth0 00:11:22:33:44:55' \
		' 2026-06-01 10:00:02 indented'
	gives 'tsagg -f log count in' count 1
}

@test "log: a time may share its brackets" {
	input '2026-06-01 10:00:00 a' '[2026-06-01 12:00:01 +0200 INFO] b'
	reads '-f log' '2026-06-01 10:00:00|a' '2026-06-01 10:00:01|INFO] b'
}

@test "two digits are an offset, and four a year, only if all of the first records have them" {
	input '2026-06-01 10:00:00 -03 a' '2026-06-01 10:00:01 -03 b'
	reads '-f log' '2026-06-01 13:00:00|a' '2026-06-01 13:00:01|b'
	reads "--pattern '\$time \$message'" '2026-06-01 13:00:00|a' '2026-06-01 13:00:01|b'
	input '2026-06-01 10:00:00 -03 dBm' '2026-06-01 10:00:01 up'
	reads '-f log' '2026-06-01 10:00:00|-03 dBm' '2026-06-01 10:00:01|up'
	input '<13>Jun  1 10:00:00 2019 sw a: x' 'Jun  1 10:00:01 2019 sw a: y'
	reads '-f syslog' '2019-06-01 10:00:00|sw|a||x' '2019-06-01 10:00:01|sw|a||y'
	input 'Jun  1 10:00:00 2019 a: x' 'Jun  1 10:00:01 sw a: y'
	reads '-f syslog' '2026-06-01 10:00:00|2019|a||x' '2026-06-01 10:00:01|sw|a||y'
}

@test "a lone CR in a log with LFs starts no row" {
	printf 'Jun  1 10:00:00 h a: x\rJun  1 10:00:01 forged b: y\r\r\n\rJun  1 10:00:02 h a: z\n' >in
	for bin in bin portable/bin; do
		gives "$BUILD/$bin/tsbucket -f syslog $NOW --omit-header 1h in | cut -f2,5" 'h|x\rJun  1 10:00:01 forged b: y' 'h|z'
		gives "$BUILD/$bin/tsagg -f log count in" count 2
	done
	printf '::1 - - %s "-" "a\r::2 - - %s\n' "$REQUEST" "$REQUEST" >in
	gives 'tsagg -f access -g ip count in' 'ip|count' '::1|1'
}

@test "in a log of mixed spellings, rows and bad rows add up to the records, in any blocks and threads" {
	for seed in 1 2 3; do
		for prefix in '' 'web-1 | ' 'INFO '; do
			awk -v seed=$seed -v prefix="$prefix" 'BEGIN {
				srand(seed)
				n = split("2026-06-01 %s|2026-6-1 %s|[01/Jun/2026:%s +0200]|Jun  1 %s|260601 %s|06/01/26 %s|" \
					"Mon Jun  1 %s 2026|[06.01 %s]|1 June 2026 %s|2026-06-01T%sZ|2026-06-31 %s|01-06-2026 %s", forms, "|")
				for (i = 0; i < 400; i++) {
					form = i == 0 || rand() < 0.4 ? forms[1] : forms[1 + int(rand() * n)]
					printf "%s" form " job %d\n", prefix, sprintf("10:%02d:%02d", i / 60, i % 60), i
					while (rand() < 0.3) print rand() < 0.5 ? "\tat line " i : rand() < 0.5 ? "" : "Caused by: timeout"
				}
			}' >in
			tsbucket -f log --now 2026-07-01 --reject bad -j1 1m in >want 2>err
			[ "$(($(wc -l <want) - 1 + $(grep -c ' job ' bad)))" = 400 ]
			grep -q "left out $(grep -c ' job ' bad) bad rows" err
			for tool in "$BUILD/portable/bin/tsbucket -j3" "$BUILD/baseline/bin/tsbucket -j2"; do
				$tool -f log --now 2026-07-01 --reject again 1m in 2>err2 | cmp want -
				cmp bad again
				cmp err err2
				rm again
			done
			rm bad
		done
	done
}

@test "log: the time may follow a prefix" {
	input '7:M 01 Jun 2026 10:00:00.1 * up' '  at 01 Jun 2026 09:00:00 late' 'held up since 2026-06-01 09:00:00 or so,' \
		'812:C 01 Jun 2026 10:00:01.2 # saved'
	reads '-f log' '7:M|2026-06-01 10:00:00|* up\n  at 01 Jun 2026 09:00:00 late\nheld up since 2026-06-01 09:00:00 or so,' \
		'812:C|2026-06-01 10:00:01|# saved'
	input 'I0601 10:00:00.000001 1 a.go:1] up' 'E0601 10:00:01.000001 1 a.go:2] down'
	reads '-f log' 'I|2026-06-01 10:00:00|1 a.go:1] up' 'E|2026-06-01 10:00:01|1 a.go:2] down'
	input '[pid: 8] ::1 [Mon Jun  1 10:00:00 2026] GET /' 'x ("Mon Jun  1 10:00:01 2026"): y'
	reads '-f log' '[pid: 8] ::1|2026-06-01 10:00:00|GET /' 'x (|2026-06-01 10:00:01|): y'
	input ' INFO [main] 2026-06-01 10:00:00,5 up' 'ERROR [main] 2026-06-01 10:00:01,5 down'
	reads '-f log' 'INFO [main]|2026-06-01 10:00:00|up' 'ERROR [main]|2026-06-01 10:00:01|down'
}

@test "log: the time in a file's name, or in a banner, is not the record's" {
	input 'nova.log.1.2026-05-30_13:53:08 2026-06-01 10:00:00.008 INFO a' 'api-2026-05-30T13:53:08.log:2026-06-01 10:00:01 b'
	reads '-f log' 'nova.log.1.2026-05-30_13:53:08|2026-06-01 10:00:00|INFO a' 'api-2026-05-30T13:53:08.log:|2026-06-01 10:00:01|b'
	input 'server 2.1, built on Oct 27 2016 14:16:18' 'INFO 2026-06-01 10:00:00 a' 'INFO 2026-06-01 10:00:01 b'
	notes 'tsagg -f log count in' '*left out 1 line before the first time*' count 2
}

@test "log: each container may have its own spelling" {
	input 'web-1  | 2026-06-01T10:00:00Z a' 'web-1  | 2026-06-01T10:00:01Z b' 'web-1  | Traceback' \
		'db-1   | 2026-06-01 10:00:02 UTC back to 2026-05-01T00:00:00Z' 'kv-1   | 1:M 01 Jun 2026 10:00:03.5 * c'
	gives "tsbucket -f log --omit-header --time-out %d.%S 1s in | cut -f2" 01.00 01.01 01.02 01.03
}

@test "log: a few lines that start with a time do not hide a log of prefixed ones" {
	{ echo '2026/06/01 10:00:00 starting' && repeat 9 'I0601 10:00:01.000001 up'; } >in
	gives "tsagg -f log $NOW -g prefix count in" 'prefix|count' '|1' 'I|9'
	for record in "::1 - - $REQUEST" 'WARN 2026-06-01 10:00:01 slow' 'db-1 | 2026-06-01T10:00:01Z up'; do
		{ repeat 20 '2026/06/01 10:00:00 [notice] start' && repeat 5 "$record" | tr '\t' '|'; } >in
		gives 'tsagg -i 1m --omit-header count in' '2026-06-01T10:00:00Z|25'
	done
	{ echo '2026-06-01 10:00:00 rows:' && repeat 50 'row at 2026-06-01 09:00:00'; } >in
	gives 'tsagg -f log count in' count 1
}

@test "log: -F is looked for within the line, and a Unix time wins over a small number" {
	input 'INFO 260601 100000 a' 'WARN x 260601 100001 b' 'more'
	reads "-f log -F '%y%m%d %H%M%S'" 'INFO|2026-06-01 10:00:00|a' 'WARN x|2026-06-01 10:00:01|b\nmore'
	input '17 node-4 1780308000 1 up' '18 node-5 1780308001 1 down' '3 more'
	reads '-f log -F s' '17 node-4|2026-06-01 10:00:00|1 up' '18 node-5|2026-06-01 10:00:01|1 down\n3 more'
	input '5 up' '7 down'
	reads '-f log -F s' '1970-01-01 00:00:05|up' '1970-01-01 00:00:07|down'
}

@test "log: Unix times need no -F where most lines have one" {
	input '1780308000.779 180 TCP_MISS/200' '[1780308001] alert' '3 errors'
	reads '-f log' '2026-06-01 10:00:00|180 TCP_MISS/200' '2026-06-01 10:00:01|alert\n3 errors'
	input 'type=LOGIN msg=audit(1780308000.243:7): uid=0'
	reads '-f log' 'type=LOGIN msg=audit(|2026-06-01 10:00:00|7): uid=0'
	input '- 1280000000000 n1 Jul 24 19:33:20 up'
	reads '-f log' '-|2010-07-24 19:33:20|n1 Jul 24 19:33:20 up'
	input 'call 4155550123 ended' 'block blk_1780308000 lost'
	bad_data 'tsagg -f log count in' 'no line'
}

@test "log: a file with times that only -F reads is told which" {
	input '260603 203615 148 INFO a'
	bad_data 'tsagg -f log count in' "-F '%y%m%d %H%M%S'"
}

@test "log: a spelling that needs -F is read where the first lines leave only one choice" {
	input '03/06/2026 10:00:00 a' '13/06/2026 10:00:00 b'
	reads '' '2026-06-03 10:00:00|a' '2026-06-13 10:00:00|b'
	input 'INFO [06-25|10:00:00.5] a'
	reads '' 'INFO|2026-06-25 10:00:00|a'
	input '260603 235959 a' '260604 000001 b'
	reads '' '2026-06-03 23:59:59|a' '2026-06-04 00:00:01|b'
	for other in '04/06/2026 10:00:00 b' $'13/06/2026 10:00:00 b\n06/13/2026 10:00:00 c'; do
		input '03/06/2026 10:00:00 a' "$other"
		bad_data 'tsbucket 1m in' 'in:1: *-F'
	done
}

@test "comments are no records" {
	comment='# saved 2026-05-01 09:00:00'
	for record in 'Jun  1 10:00:00 h a: b' "::1 - - $REQUEST" 'INFO 2026-06-01 10:00:00 a'; do
		input "$record" "$comment" "$comment" "$comment" "$record"
		gives 'tsagg count in' count 2
	done
}

@test "log: a date that a message mentions does not make a record of a log with no times" {
	input '[    0.0] Linux #1 Mon Jun  1 10:00:00 UTC 2026' '[    0.1] a' '[    0.2] b' '[    0.3] c'
	bad_data 'tsagg count in' 'no line has a date and time'
}

@test "log: records may all start with a #" {
	input '####<Jun 1, 2026 10:00:00 AM UTC> <Info> a' '####<Jun 1, 2026 10:00:01 AM UTC> <Info> b'
	gives 'tsagg count in' count 2
}

@test "colour codes are dropped, and a bad line is rejected as it was" {
	input $'\e[2m2026-06-01 10:00:00\e[0m \e[1;31mERROR\e[m\e[K a' $'\e[31m  at b\e(B\e[m' $'\e[0m'
	reads '-f log' '2026-06-01 10:00:00|ERROR a\n  at b'
	input $'\e[32mJun  1 10:00:00\e[0m h a: \e[1mb' $'\e[31mjunk\e[0m'
	notes "tsagg -f syslog --reject bad -g message --omit-header count in" '*1 bad row*' 'b|1'
	tail -1 in | cmp - bad
	input $'\e[36mlevel\e[0m=info'
	gives 'tsagg -f logfmt -g level count in' 'level|count' 'info|1'
}

@test "syslog: RFC 5424" {
	input '<34>1 2026-06-01T10:00:00.003Z h su - ID47 - '$'\xef\xbb\xbf''a: b' \
		'<165>1 2026-06-01T03:00:01-07:00 ::1 app 87 - [x@1 k="v \] w"] c' '1 2026-06-01T10:00:02Z - - main - -'
	reads '-f syslog' '2026-06-01 10:00:00|h|su||a: b' '2026-06-01 10:00:01|::1|app|87|[x@1 k="v \] w"] c' \
		'2026-06-01 10:00:02||||'
	input '<34>1 2026-06-01T10:00:00Z h su'
	bad_data 'tsagg -f syslog count in' 'RFC 5424'
}

@test "syslog: facility and level, a pid with no colon, and the times of journalctl" {
	for start in 'Jun  1 10:00:00 h daemon.info a[1]:' 'Jun  1 10:00:00 <auth.err> h a[1]:' 'Jun  1 10:00:00 h a[1]' \
		'Mon 2026-06-01 10:00:00 UTC h a[1]:' '2026-06-01T12:00:00.000001+0200 h a[1]:' '1780308000.000001 h a[1]:'; do
		input "$start b"
		reads '-f syslog' '2026-06-01 10:00:00|h|a|1|b'
	done
	input 'Jun  1 10:00:00 mail.example a: b'
	reads '-f syslog' '2026-06-01 10:00:00|mail.example|a||b'
}

@test "syslog: an indented line continues the message, and a bad line keeps its own" {
	input '  cut' 'Jun  1 10:00:00 h a: b' '    c' $'\td' 'junk' ' e' '-- Boot 1 --' 'Jun  1 10:00:01 h a: f'
	notes "tsbucket -f syslog $NOW --reject bad --omit-header 1h in | cut -f5" '*left out 1 line*1 bad row*in:5:*' \
		'b\n    c\n\td' f
	printf 'junk\n e\n' | cmp - bad
}

@test "access: a prefix is passed over, and a user's name may hold brackets" {
	for prefix in 'Jun  1 10:00:00 h nginx: ' '<190>Jun  1 10:00:00 h nginx[7]: ' 'web-1  | ' \
		'web-1  | 2026-06-01T10:00:00.5Z ' '2026-06-01T10:00:00.5Z stdout F '; do
		echo "${prefix}::1 - - $REQUEST"
	done >in
	gives 'tsagg -f access -g vhost,ip,user --omit-header count in' '|::1|-|5'
	input "::1 - Ann [ops] $REQUEST" "::1 - a [b $REQUEST" "::1 - - [x] $REQUEST" "::1 - - [x $REQUEST"
	gives 'tsbucket -f access --omit-header 1h in | cut -f3' 'Ann [ops]' 'a [b' '- [x]' '- [x'
}

@test "logfmt: keys become columns as first seen" {
	input 'ts=1780308000 msg="a \"b=c\"\n\u00e9" path=C:\temp' $' e=  ts=1780308001\tmsg="" retry url=/a?b=c' \
		'a_key_that_is_rather_long=1 ts=5 ts=1780308002'
	gives 'tsbucket -f logfmt 1h in | cut -f2-' 'msg|path|e|retry|url|a_key_that_is_rather_long' \
		'a "b=c"\né|C:\\temp||||' '|||true|/a?b=c|' '|||||1'
}

@test "logfmt: any other line is bad, and names no columns" {
	input 'a=1' 'panic: b=2' 'some words' 'c="open' 'a=1 d="x"y' '=5' 'a=1 "e"=2' '2026-06-01 f=1' 'a=2'
	notes 'tstop -f logfmt --reject bad -b a 9 in' '*7 bad rows*in:2:*' a 2 1
	sed '1d;$d' in | diff -u - bad
}

@test "logfmt: the same rows in any blocks and threads" {
	awk 'BEGIN { srand(7); for (i = 0; i < 1500; i++) {
		printf "ts=%d", 1780308000 + i
		for (k = 0; k < 6; k++) if (rand() < 0.6) printf " k%d=%s", rand() * 9, rand() < 0.5 ? i : "\"a \\\"" i "\""
		print i % 2 ? "\r" : ""
	} }' >in
	tsbucket -f logfmt -j1 1m in >want
	[ "$(wc -l <want)" = 1501 ]
	"$BUILD/portable/bin/tsbucket" -f logfmt -j3 1m in | cmp want -
}

@test "a last line that is still being written is left out, unless the file is old or a pipe" {
	for case in 'jsonl|{"ts":1780308000}|{"ts":17' "access|::1 - - $REQUEST|::1 - - [01/J" 'logfmt|ts=1780308000|ts="2026' \
		'syslog|Jun  1 10:00:00 h a: b|Jun  1 10:' 'log|2026-06-01 10:00:00 a|2026-06-0'; do
		IFS='|' read -r format whole cut <<<"$case"
		printf '%s\n%s' "$whole" "$cut" >in
		for bin in bin portable/bin; do
			notes "$BUILD/$bin/tsbucket -f $format $NOW --omit-header 1h in | wc -l" '*in*left out*last line*' 1
		done
		[ "$format" = log ] && continue
		bad_data "cat in | tsbucket -f $format $NOW 1h" ':2:'
		touch -d '2 minutes ago' in
		bad_data "tsbucket -f $format $NOW 1h in" 'in:2:'
		echo >>in
		bad_data "tsbucket -f $format $NOW 1h in" 'in:2:'
	done
}

@test "tstop and tssuppress keep the late members of the rows that they write" {
	awk 'BEGIN { for (i = 0; i < 3000; i++) {
		late = i == 1500 ? ",\"lost\":1" : i == 2400 ? ",\"err\":\"a\\tb\",\"o\":{\"n\":5}" : i == 2999 ? ",\"o\":{\"n\":6}" : ""
		printf "{\"ts\":%d,\"k\":\"%s\"%s}\n", 1780308000 + i, i == 2400 ? "y" : "x", late
		if (i == 2000) print "{\"bad\":1,"
	} }' >jsonl
	sed -E '/bad/d; s/"o":\{"n"/"o.n"/; s/(^\{|,)"([a-z.]+)":/ \2=/g; s/\}+$//; s/^ //' jsonl >logfmt
	for run in 'bin -j1 jsonl' 'portable/bin -j3 jsonl' 'portable/bin -j3 logfmt'; do
		read -r bin options <<<"$run"
		gives "$BUILD/$bin/tstop --skip-bad -g k -b ts 1 $options 2>/dev/null" 'ts|k|o.n|err' '1780310999|x|6|' '1780310400|y|5|a\tb'
		gives "$BUILD/$bin/tssuppress --skip-bad -g k --count 1h $options 2>/dev/null" 'k|ts|err|o.n|count' \
			'x|1780308000|||2999' 'y|1780310400|a\tb|5|1'
	done
	gives 'tstop -r -b ts 1 logfmt' 'ts|k' '1780308000|x'
	gives "tstop -w 'k == \"y\"' -b ts -o jsonl 1 logfmt" '{"ts":1780310400,"k":"y","err":"a\tb","o.n":5}'
	gives "tstop -w 'k == \"z\"' -b ts 1 logfmt" 'ts|k'
	gives 'tstop -b ts 3000 logfmt | tsagg "count,sum(lost),sum(o.n)"' 'count|sum_lost|sum_o.n' '3000|1|11'
}

@test "tstier put and --state go on in a log with prefixes, and in logfmt" {
	for record in 'INFO [main] 2026-06-01 10:00:0%d up\n  more\n' 'ts=2026-06-01T10:00:0%dZ msg="a b"\n'; do
		rm -rf db state in
		tstier init db -a count raw:forever
		for second in 1 2 3; do
			# shellcheck disable=SC2059
			printf "$record" $second >>in
			tstier put db in
			gives 'tsagg --state state -z UTC count in' count 1
		done
		gives 'tstier get db --raw --omit-header | wc -l' 3
	done
}
