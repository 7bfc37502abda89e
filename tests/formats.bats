#!/usr/bin/env bats
# The input formats jsonl, access, syslog and log.
load helpers

NOW='--now 2026-06-02T00:00:00Z'
STAMP='[01/Jun/2026:10:00:01 +0000]'

# Writes the arguments as the lines of the file `in`.
input() {
	printf '%s\n' "$@" >in
}

# all_bad FORMAT GOOD_LINE BAD_LINE...: each bad line is rejected as it was, though none of its cells is used.
all_bad() {
	input "$2" "${@:3}" "$2"
	notes "tsagg -f $1 --reject bad count in" "tsagg: left out $(($# - 2)) bad row*; the first: in:2: *" count 2
	printf '%s\n' "${@:3}" | diff -u - bad
}

# sample FORMAT ROWS: lines of many shapes, each with its line end.
sample() {
	awk -v format="$1" -v rows="$2" 'BEGIN {
		for (i = 0; i < rows; i++) {
			clock = sprintf("10:%02d:%02d", i / 60 % 60, i % 60)
			word = substr("abcdefghijklmnopqrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyz0123456789", 1, 1 + i * 7 % 71)
			if (format == "jsonl")
				printf "{%s\"ts\":%s\"2026-06-01T%sZ\",\"o\":{\"k%d\":[%d]},\"s\":\"%s%s\"}\n",
					i % 3 ? "" : "\"n\":" i ",", i % 5 ? "" : " ", clock, i % 4, i, word, i % 2 ? "\\u00e9" : ""
			else if (format == "access")
				printf "192.0.2.%d - %s [01/Jun/2026:%s +0000] \"GET /%s HTTP/1.1\" 200 %d%s\n",
					i % 256, i % 3 ? "-" : word, clock, word, i, i % 4 ? " \"-\" \"" word " \\\" x\"" : ""
			else if (format == "syslog")
				printf "Jun  1 %s h%d %s%s\n", clock, i % 9, i % 3 ? "app[" i "]: " : "", word
			else
				printf "2026-06-01 %s %s\n%s", clock, word, i % 3 ? "" : "\tat " word "\n\nmore\n\n"
		}
	}'
}

@test "jsonl: members become columns as first seen, and the last of equal names wins" {
	input '{"ts":1780308000,"a":{"b":1.50,"c":{"d":true}},"list":[1, {"x":"\n"}],"e":{}}' \
		'{"new":-0E+1,"ts":1780308001,"a":{"b":1,"b":2},"list":[],"list":null}' \
		'{"ts":1780308002,"a.b":false}'
	gives 'tsbucket -f jsonl 1h in | cut -f2-' 'a.b|a.c.d|list|new' '1.50|true|[1, {"x":"\\n"}]|' '2|||-0E+1' 'false|||'
}

@test "jsonl: an empty object is a row" {
	input '{}' '{ }' '{"a":1}'
	gives "tsagg -f jsonl 'count,count(a)' in" 'count|count_a' '3|1'
}

@test "jsonl: a member may be an object in one row and not in another" {
	input '{"ts":1780308000,"a":5}' '{"ts":1780308000,"a":{"x":6}}' '{"ts":1780308000,"a":7}'
	gives 'tsbucket -f jsonl 1h in | cut -f2-' 'a|a.x' '5|' '|6' '7|'
}

@test "jsonl: an inner object that -c names stays as written" {
	input $'{"ts":1780308000,"a":{"x":\t6},"b":{}}' '{"ts":1780308000,"a":7}'
	notes 'tsbucket -f jsonl -c ts,a,a.x,b,absent 1h in | cut -f2-' '*absent*' 'a|a.x|b|absent' '{"x":\t6}|6|{}|' '7|||'
}

@test "jsonl: escapes are decoded, and half a surrogate pair is the replacement character" {
	input '{"s":"\"\\\/\b\f\n\r\t\u0009|\u0041\u00E9\u20ac\ud83d\ude00|\ud83d|\ude00|\ud83d\u0041|\u0000."}'
	tsagg -f jsonl --omit-header 'max(s)' in >got
	printf '"\\\\/\b\f\\n\\r\\t\\t|Aé€😀|\357\277\275|\357\277\275|\357\277\275A|\0.\n' | cmp - got
}

@test "jsonl: the first and last character of each length in UTF-8 are decoded" {
	input '{"s":"\u007f|\u0080|\u07ff|\u0800|\uffff|\ud800\udc00|\udbff\udfff"}'
	tsagg -f jsonl --omit-header 'max(s)' in >got
	printf '\x7f|\xc2\x80|\xdf\xbf|\xe0\xa0\x80|\xef\xbf\xbf|\xf0\x90\x80\x80|\xf4\x8f\xbf\xbf\n' | cmp - got
}

@test "jsonl: names are decoded like cells" {
	input '{"ts":1780308000,"a\tb":1,"\u0063":{"\"":2}}' '{"ts":1780308000,"c":{"\u0022":3}}'
	gives 'tsbucket -f jsonl 1h in | cut -f2-' 'a\tb|c."' '1|2' '|3'
}

@test "jsonl: space may stand anywhere" {
	input '{"a":1,"b":{"c":2}}' $' \t{ "a"\t: 3 , "b" : { "c" : 4 } }\t ' '{"a":  5,"b":  {"c": 6 }}'
	gives 'tsagg -f jsonl sum in' 'sum_a|sum_b.c' '9|12'
}

@test "jsonl: names that differ only far into them are told apart" {
	input '{"a_rather_long_name_number_1":1}' '{"a_rather_long_name_number_2":2}' '{"a_rather_long_name_number_1":4}'
	gives 'tsagg -f jsonl --omit-header sum in' '5|2'
}

@test "jsonl: numbers of any form and length stay as written" {
	numbers=(0 -0 0.5 -1.25e-3 1E+20 0e0 123456789012345 1234567890123456 123456789012345.5 1.234567890123456789012
		12345678901234567890123456789012345.5e1)
	printf '{"ts":1780308000,"n":%s}\n' "${numbers[@]}" >in
	gives 'tsbucket -f jsonl --omit-header 1h in | cut -f2' "${numbers[@]}"
}

@test "jsonl: every line is checked in full" {
	all_bad jsonl '{"a":1,"b":"x"}' '{"a":01}' '{"a":1.}' '{"a":.5}' '{"a":+1}' '{"a":1e}' '{"a":1.e1}' '{"a":-}' '{"a":NaN}' \
		'{"a":tru}' '{"a":nulls}' '{"a":}' '{"a":1,}' '{,"a":1}' '{"a":1"b":"x"}' '{"a" 1}' '{a:1}' "{'a':1}" \
		'{"a":1,"b":"x}' '{"a":1,"b":"\x"}' '{"a":1,"b":"\u12g4"}' $'{"a":1,"b":"\t"}' $'{"\001":1}' \
		'{"a":[1,]}' '{"a":[1}' '{"a":[{"b"}]}' '{"a":{"b":1}' '{"a":1]' '{"a":1} x' '{"a":1}{"a":1}' '5' '"a"'
}

@test "jsonl: a bad line names no columns" {
	input '{"ts":1780308000,"junk":1,' '{"ts":1780308000,"a":1}'
	notes 'tsbucket -f jsonl --skip-bad 1h in' '*in:1: *' 'bucket|a' '2026-06-01T10:00:00Z|1'
}

@test "jsonl: a pretty-printed file and an array are named as the cause" {
	input '{' '  "ts": 1780308000' '}'
	ends_with 1 'tsbucket -f jsonl 1h in' '*in:1: *pretty-printed*'
	input '[{"ts":1780308000}]'
	ends_with 1 'tsbucket -f jsonl 1h in' '*in:1: *is a JSON array*jq*'
	input '[' '{"ts":1780308000},' '{"ts":1780308000}' ']'
	ends_with 1 'tsbucket -f jsonl 1h in' '*in:1: *is a JSON array*jq*'
}

@test "jsonl: 64 levels are read, and 65 refused" {
	nested() { printf '{"a":%s1%s}\n' "$(printf "%$1s" '' | sed "s/ /$2/g")" "$(printf "%$1s" '' | tr ' ' "$3")" >in; }
	for kind in '[ ]' '{"a": }'; do
		nested 63 "${kind% *}" "${kind#* }"
		gives 'tsagg -f jsonl count in' count 1
		nested 64 "${kind% *}" "${kind#* }"
		ends_with 1 'tsagg -f jsonl count in' '*in:1: *limit of 64 levels*'
	done
}

@test "jsonl: 60,000 members are read, and 70,000 refused" {
	members() { awk -v n="$1" 'BEGIN { for (i = 1; i < n; i++) printf "%s\"m%d\":%d", (i > 1 ? "," : "{"), i, i; print "}" }' >in; }
	members 60000
	gives "tsagg -f jsonl 'sum(m59999)' in" sum_m59999 59999
	members 70000
	ends_with 1 'tsagg -f jsonl --skip-bad count in' '*in:1: *limit of 65,536 columns*'
}

@test "jsonl: names that never repeat do not disturb the others" {
	awk 'BEGIN {
		for (i = 0; i < 300000; i++) printf "{\"u%d\":0,\"o\":{\"n\":1}}\n", i
		for (i = 0; i < 300000; i++) printf "%s\"v%d\":{\"n\":0}", i ? "," : "{", i
		print ",\"o\":{\"m\":0,\"n\":7}}"
	}' >in
	gives 'tsagg -f jsonl -c o.n sum in' sum_o.n 300007
}

@test "jsonl: an object with a name of over 1,024 bytes stays as written" {
	input "{\"$(printf '%01025d' 0)\":{\"a\":1}}"
	gives 'tstop -f jsonl --omit-header -b 1 1 in' '{"a":1}'
}

@test "jsonl: the first 1,000 lines give the columns, and a later member is named once" {
	awk 'BEGIN { for (i = 1; i <= 1003; i++) printf "{\"a\":1%s}\n", (i == 1000 ? ",\"b\":2" : i > 1000 ? ",\"c\":3" : "") }' >in
	notes 'tsagg -f jsonl sum in' 'tsagg: in: "c" first appears*-c names*' 'sum_a|sum_b' '1003|2'
}

@test "access: common, combined and vhost_combined lines" {
	input "192.0.2.1 - - $STAMP \"GET / HTTP/1.0\" 304 -" \
		"::1 id ann $STAMP \"POST /a?b HTTP/2.0\" 200 12 \"http://a/\" \"curl (x; y)\"" \
		"a.example:443 192.0.2.1 - - $STAMP \"GET / HTTP/1.1\" 200 1 \"-\" \"-\" \"10.0.0.1\" rt=0.1" \
		"192.0.2.1 - - $STAMP \"GET / HTTP/1.1\" 200 1 532"
	gives 'tsbucket -f access 1h in | cut -f1-3,5-' 'ip|ident|user|method|path|protocol|status|bytes|referer|agent|extra|vhost' \
		'192.0.2.1|-|-|GET|/|HTTP/1.0|304|0||||' \
		'::1|id|ann|POST|/a?b|HTTP/2.0|200|12|http://a/|curl (x; y)||' \
		'192.0.2.1|-|-|GET|/|HTTP/1.1|200|1|-|-|"10.0.0.1" rt=0.1|a.example:443' \
		'192.0.2.1|-|-|GET|/|HTTP/1.1|200|1|||532|'
	gives 'tsagg -f access "max(time)" in' max_time '01/Jun/2026:10:00:01 +0000'
}

@test "access: a virtual host is told from a client with a port, a list and a user with spaces" {
	for client in '192.0.2.1:5000 - Ann Lee' '2001:db8::1 - A B[1] C' '10.0.0.1, 10.0.0.2, ::1 - -' '[::1]:80 ::1 id bo' \
		'a.example 192.0.2.1 - -' 'a.example:80 - - -' 'a.example:80 10.0.0.1, 10.0.0.2 - ""'; do
		echo "$client $STAMP \"GET / HTTP/1.1\" 200 1"
	done >in
	gives 'tsbucket -f access --omit-header 1h in | cut -f1-3,13' '192.0.2.1:5000|-|Ann Lee|' '2001:db8::1|-|A B[1] C|' \
		'10.0.0.1, 10.0.0.2, ::1|-|-|' '::1|id|bo|[::1]:80' '192.0.2.1|-|-|a.example' '-|-|-|a.example:80' \
		'10.0.0.1, 10.0.0.2|-|""|a.example:80'
}

@test "access: odd requests, escapes, tabs and an agent that is cut short" {
	for rest in '"" 400 0 "" ""' '"-" 408 - "-" "a\\" b' '"GET /" 200 1 "a\" b" "c\\\" d"' \
		'"GET  /" 200 1 "-" "cut \"' '"GET /a"b HTTP/1.1" 200 1 "-" "' $'"GET /\t HTTP/1.1" 200 1 "-" "a\tb"'; do
		echo "192.0.2.1 - - $STAMP $rest"
	done >in
	gives 'tsbucket -f access --omit-header 1h in | cut -f5-7,10-12' '|||||' '|-||-|a\\\\|b' '|GET /||a\" b|c\\\" d|' \
		'|GET  /||-|cut \"|' 'GET|/a"b|HTTP/1.1|-||' 'GET|/\t|HTTP/1.1|-|a\tb|'
}

@test "access: any other line is bad" {
	start="192.0.2.1 - - $STAMP"
	all_bad access "$start \"GET / HTTP/1.1\" 200 1" words "$STAMP \"-\" 200 1" "192.0.2.1 - $STAMP \"-\" 200 1" \
		'192.0.2.1 - - [01/Jun' "$start" "$start \"GET / HT" "$start \"-\"" "$start \"-\" 200" "$start \"-\" 200 " \
		"$start \"-\" ok 1" "$start \"-\" 200 1k" "$start \"-\" 200 -1" "$start \"-\" 200 1 \"http://cut"
}

@test "syslog: the times of RFC 3164 and RFC 3339" {
	input 'Jun  1 10:00:00 a x' 'Jun 1 10:00:00 b x' 'Jun 01 10:00:00.123456 c x' '<34>May 31 10:00:00 d x' \
		'2026-06-01T10:00:00Z e x' '2026-06-01T12:00:00.5+02:00 f x' '2026-06-01 12:00:00+0200 UTC x'
	gives "tsbucket -f syslog $NOW --omit-header -k 1h in | cut -f1-3" \
		'2026-06-01T10:00:00Z|Jun  1 10:00:00|a' '2026-06-01T10:00:00Z|Jun 1 10:00:00|b' \
		'2026-06-01T10:00:00Z|Jun 01 10:00:00.123456|c' '2026-05-31T10:00:00Z|May 31 10:00:00|d' \
		'2026-06-01T10:00:00Z|2026-06-01T10:00:00Z|e' '2026-06-01T10:00:00Z|2026-06-01T12:00:00.5+02:00|f' \
		'2026-06-01T10:00:00Z|2026-06-01 12:00:00+0200|UTC'
}

@test "syslog: the tag" {
	for rest in 'h a[1]: b: c' 'h a:  b' 'h a:' 'h a b[2]: c' 'h a b: c[3]: d' 'h a[main]: b' 'h a[4] b' \
		'h a[5] (job): b' 'h' 'a[6]: no host' 'fe80:: a: b' $'h a: b\tc'; do
		echo "Jun  1 10:00:00 $rest"
	done >in
	gives "tsbucket -f syslog $NOW 1h in | cut -f2-" 'host|program|pid|message' 'h|a|1|b: c' 'h|a|| b' 'h|a||' \
		'h|a b|2|c' 'h|||a b: c[3]: d' 'h|a[main]||b' 'h|a|4|b' 'h|a|5|(job): b' 'h|||' '|a|6|no host' \
		'fe80::|a||b' 'h|a||b\tc'
}

@test "syslog: any other line is bad" {
	all_bad syslog 'Jun  1 10:00:00 h a: b' 'some ordinary words on a line' '2026-06-01 10:00:00 INFO app: up' \
		'2026-06-01 10:00:00,123 INFO up' 'Foo  1 10:00:00 h a: b' 'Jun  1 10:00 h a: b' 'Jun  1 10:00:00' \
		'Jun  1 10:00:00: up' 'Jun  1 2026 10:00:00 h a: b' 'Mon Jun  1 10:00:00 2026 up' '-- x'
}

@test "syslog: the markers of journalctl are no rows" {
	input '-- Logs begin at Mon 2026-06-01 09:00:00 UTC. --' 'Jun 01 10:00:00 h a: b' '-- Boot 3c1f --' '-- No entries --'
	gives 'tsagg -f syslog count in' count 1
}

@test "log: a message keeps its inner blank lines, and not those at its end" {
	input '2026-06-01 10:00:00 one' '' $'\ttwo' ' ' 'three' '' '  ' '[2026-06-01 10:00:01]: ' 'below' $'2026-06-01 10:00:02 a\tb' ''
	gives 'tssuppress -f log 1s in' 'time|message' '2026-06-01 10:00:00|one\n\n\ttwo\n \nthree' \
		'2026-06-01 10:00:01|\nbelow' '2026-06-01 10:00:02|a\tb'
}

@test "log: -F may have the brackets, or not" {
	input '[1.6.26 10:00] up' '[1.6.26] more'
	for format in '%d.%m.%y %H:%M' '[%d.%m.%y %H:%M]'; do
		gives "tsbucket -f log -F '$format' 1h in" 'bucket|message' '2026-06-01T10:00:00Z|up\n[1.6.26] more'
	done
}

@test "log: lines before the first time get one note, and continue no other file" {
	input '2026-06-01 10:00:00 one'
	printf 'tail\n\nend\n2026-06-01 10:00:00 two\n' >next
	for bin in bin portable/bin; do
		notes "$BUILD/$bin/tsbucket -f log 1h in next | cut -f2" \
			'tsbucket: next: left out 2 lines before the first time, from "tail" on' message one two
	done
}

@test "log: a file with text but no time fails" {
	input '2026-06-01 10:00:00 one'
	echo words >next
	ends_with 1 'tsagg -f log --skip-bad count in next' 'tsagg: next: no line has a date and time*"words"*-F*'
}

@test "log: a message with a time that is refused is rejected whole" {
	input '2026-06-01 10:00:00 one' 'more' '2026-06-31 10:00:00 two' '' '  more' '' '2026-06-01 03:61:00 PM three'
	notes 'tsbucket -f log --reject bad 1h in | cut -f2' '*left out 2 bad rows; the first: in:3: column time*' message 'one\nmore'
	printf '%s\n' '2026-06-31 10:00:00 two' '' '  more' '2026-06-01 03:61:00 PM three' | diff -u - bad
}

@test "log: on a stream a message waits for its next line, and no longer" {
	mkfifo to from
	tsbucket -f log --omit-header 1h <to >from 3>&- &
	exec 5>to 6<from
	echo '2026-06-01 10:00:00 one' >&5
	run ! read -rt 0.2 -u 6
	printf 'more\n2026-06-01 10:00:01 two\n' >&5
	read -rt 10 -u 6 _ message
	[ "$message" = 'one\nmore' ]
	exec 5>&-
	read -rt 10 -u 6 _ message
	[ "$message" = two ]
}

@test "log: a message of millions of lines is one row, up to the limit" {
	message() { { echo '2026-06-01 10:00:00 x' && head -c "$1" < <(yes 'line 1'); } >in; }
	message 14000000
	gives 'tsbucket -f log --omit-header 1h in | wc -lc | xargs' '1 16000023'
	message 68000000
	ends_with 1 'tsagg -f log count in' '*limit of 64 MiB*'
}

@test "empty input, or only blank lines, has no rows" {
	printf '\n \t\r\n' >blank
	for format in jsonl access syslog log; do
		gives "tsagg -f $format count /dev/null blank" count 0
	done
}

@test "untidy files give a clean file's result, in blocks of any size and on any threads" {
	for format in jsonl access syslog log; do
		sample $format 1500 >clean
		sed 's/$/\r/' clean >crlf
		tr '\n' '\r' <clean >cr
		{ printf '\357\273\277\n \n' && sed '3~7s/^/@@@/; 2~3s/$/\r/' clean | tr @ '\0'; } >mixed
		printf %s "$(<clean)" >unended
		# shellcheck disable=SC2086
		tsbucket -f $format $NOW -k 1h clean clean >want
		[ "$(wc -l <want)" = 3001 ]
		for bin in bin portable/bin baseline/bin; do
			for files in '-j1 clean crlf' '-j3 cr mixed' '-j2 unended - <crlf'; do
				bash -c "$BUILD/$bin/tsbucket -f $format $NOW -k 1h $files" | cmp want -
			done
		done
	done
}

@test "a message gives the true line, whatever the line ends and blocks" {
	for format in jsonl access syslog log; do
		{ echo && sample $format 700 && echo '2026-13-01 10:00:00 bad'; } >lf
		sed 's/$/\r/' lf >crlf
		tr '\n' '\r' <lf >cr
		for bin in bin portable/bin; do
			for file in lf crlf cr; do
				ends_with 1 "$BUILD/$bin/tsagg -f $format $NOW -j3 -i 1h count $file" "tsagg: $file:$(($(wc -l <lf))): *"
			done
		done
	done
}

@test "a #ts-error line fails the run, whatever --skip-bad says" {
	for format in jsonl access syslog log; do
		for rows in 0 5; do
			{ sample $format $rows && printf '#ts-error\t\t\n'; } >in
			ends_with 1 "tsagg -f $format --skip-bad count in" '*in:*the command which wrote this input failed*'
		done
	done
}

@test "-c finds a member in another letter case, unless its own is there, and notes one that never comes" {
	gives "echo '{\"Ms\":5}' | tsagg -f jsonl -c ms sum" sum_ms 5
	gives "printf '{\"Ms\":5}\n{\"ms\":1}\n' | tsagg -f jsonl -c ms sum" sum_ms 1
	gives "printf '#Fields: k Ms\na 5\n' | tsagg -c ms sum" sum_ms 5
	notes "echo '{\"ms\":5}' | tsagg -f jsonl -c ms,typo sum" '*no row has "typo"*' 'sum_ms|sum_typo' '5|'
}

@test "a member that the command names may come late, and one that never does gets a warning" {
	{ repeat 1200 '{"ts":1780308000,"a":1}'; echo '{"ts":1780308000,"b":2,"o":{"k":"x"}}'; } >jsonl
	{ repeat 1200 'ts=1780308000 a=1'; echo 'ts=1780308000 b=2 o.k=x'; } >logfmt
	for format in jsonl logfmt; do
		for bin in bin portable/bin; do
			gives "$BUILD/$bin/tsagg -f $format -j3 -g o.k 'count,sum(b)' $format" 'o.k|count|sum_b' '|1200|' 'x|1|2'
		done
		gives "tsagg -f $format -w 'b > 1' count <$format" count 1
		gives "tsbucket -f $format -w 'b > 1' 1h $format 2>/dev/null | cut -f2-" 'a|b' '|2'
		gives "tscalc -f $format -w 'b > 1' --only c 'c=o.k' $format 2>/dev/null" c x
		notes "tsagg -f $format 'sum(typo)' $format" '*no row has "typo"*columns are ts, a)' sum_typo '\N'
	done
}

@test "empty JSON Lines print a warning where their columns would have been passed on" {
	notes 'tsagg -f jsonl avg </dev/null' '*no rows*-c*'
	notes 'tsbucket -f jsonl 1m </dev/null' '*no rows*-c*' bucket
	gives 'tsbucket -f jsonl -c ts,k 1m </dev/null | tsagg -g k count' 'k|bucket|count'
	gives 'tsagg -f jsonl count </dev/null' count 0
}

@test "a live log message waits for its next line for as long as --delay" {
	gives "{ echo '2031-03-04 10:00:00 boom'; sleep 0.6; echo '  at main'; } |
		tssuppress -f log --live --now 2031-03-05 --delay 20s 1m" 'time|message' '2031-03-04 10:00:00|boom\n  at main'
}

@test "the time for which a live log message was held does not make it late" {
	gives "{ printf '2031-03-04 %s a\n' 10:01:05.8 10:00:59; sleep 0.6; } |
		tsagg -f log --live --now 2031-03-05 --delay 6s --time-out %M -i 1m count" 'bucket|count' '00|1' '01|1'
}
