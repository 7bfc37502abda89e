#!/usr/bin/env bats
# Telling the format from the first lines, with no -f.
# shellcheck disable=SC2094 # the files are only read
load helpers

FORMATS='tsv csv semicolons jsonl logfmt access syslog iso-syslog log comma-log tab-log prefixed'

# sample KIND COUNT: so many records, after the header if the kind has one.
sample() {
	awk -v kind="$1" -v n="$2" 'BEGIN {
		form["tsv"] = "2031-03-04T10:%s\tweb\t5"
		form["csv"] = "2031-03-04 10:%s,\"web, old\",5"
		form["semicolons"] = "04.03.2031 10:%s;web;5,5"
		form["jsonl"] = "{\"ts\":\"2031-03-04T10:%sZ\",\"msg\":\"a, b\"}"
		form["logfmt"] = "ts=2031-03-04T10:%sZ level=info msg=\"a, b\""
		form["access"] = "192.0.2.1 - - [04/Mar/2031:10:%s +0000] \"GET / HTTP/1.1\" 200 5 \"-\" \"A (b, c)\""
		form["syslog"] = "Mar  4 10:%s web sshd[7]: closed, by peer"
		form["iso-syslog"] = "2031-03-04T10:%s+00:00 web sshd[7]: closed"
		form["log"] = "2031-03-04 10:%s ERROR failed\n\tat a.B(B.java:1)\nCaused by: x"
		form["comma-log"] = "2031-03-04 10:%s,120 INFO up"
		form["tab-log"] = "2031-03-04T10:%s.000Z\tINFO\tmain.go:7\tstarted"
		form["prefixed"] = "[main] INFO 2031-03-04 10:%s saved"
		if (kind == "tsv") print "ts\thost\tn"
		if (kind == "csv") print "ts,host,n"
		if (kind == "semicolons") print "Zeit;Name;Wert"
		for (i = 0; i < n; i++) printf form[kind] "\n", sprintf("%02d:%02d", i / 60 % 60, i % 60)
	}'
}

format_of() {
	case $1 in
	semicolons) echo csv ;;
	iso-syslog) echo syslog ;;
	*-log | prefixed) echo log ;;
	*) echo "$1" ;;
	esac
}

@test "each format gives with no -f what it gives with it, from a file and a pipe" {
	for kind in $FORMATS; do
		for count in 1 1100; do
			sample "$kind" $count >in
			tsbucket --now 2031-04-01 -f "$(format_of "$kind")" 1m in >want
			[ "$(wc -l <want)" = $((count + 1)) ]
			tsbucket --now 2031-04-01 1m in 2>&1 | cmp - want
			# shellcheck disable=SC2002
			cat in | "$BUILD/portable/bin/tsbucket" --now 2031-04-01 1m 2>&1 | cmp - want
		done
	done
}

# untidy KIND SEED: lines that a file of this kind may start with.
untidy() {
	case $2 in
	1) printf '\n  \n\r\n' ;;
	2) printf '# written by a script\n' ;;
	3) printf 'Starting server, version 2\n' ;;
	4) printf '\tat a.B(B.java:1)\n\tat a.C(C.java:2)\n' ;;
	5) printf '\033[32m  __ _ \033[0m\n :: Shop ::\n\n' ;;
	6) printf '\357\273\277' ;;
	*) sample "$1" 1 | tail -1 | rev | cut -c "1-$(($2 * 3 - 18))" | rev ;;
	esac
}

@test "untidy first lines give the right count, or a refusal for a table" {
	for kind in $FORMATS; do
		for seed in {1..11}; do
			{ untidy "$kind" "$seed" && sample "$kind" 40; } >in
			run --separate-stderr tsagg --now 2031-04-01 --omit-header -i 1h count in
			local from_file=$status:$output
			# A cut line that is a single word may name a column, and then the times are missed.
			if [ "$from_file" != $'0:2031-03-04T10:00:00Z\t40' ] && [[ $status = 0 || $seed -le 6 && $kind != ?sv && $kind != semicolons ]]; then
				echo "$kind, seed $seed: $from_file"
				head -3 in
				false
			fi
			run --separate-stderr sh -c "cat in | $BUILD/portable/bin/tsagg --now 2031-04-01 --omit-header -i 1h count"
			[ "$status:$output" = "$from_file" ]
		done
	done
}

@test "a banner above records of one line is left out with a warning" {
	{ echo '> npm start' && sample jsonl 3; } >in
	notes 'tsagg count in' '*in: left out 1 line*"> npm start"*' count 3
	echo '{"ts":' >>in
	bad_data 'tsagg count in' in:5:
}

@test "the rest of a cut line is no header, though it has commas, a time or a bracket" {
	for cut in 'ed,red,green' 'Log.java)' '4/Mar/2031:10:00:00 +0000] "GET /' '1930000000,"a":1}'; do
		for kind in access jsonl; do
			{ echo "$cut" && sample $kind 3; } >in
			notes 'tsagg count in' '*left out 1 line*' count 3
		done
	done
	notes "printf 'ts,k,n\n2031-03-04 10:00:00,a\n2031-03-04 10:00:00,a,2\n' | tsagg --skip-bad sum" '*1 bad row*' sum_n 2
}

@test "colour codes hide no format" {
	sample log 3 | sed $'s/^/\033[31m/' >in
	gives 'tsagg count in' count 3
}

@test "a table whose first line is data is refused" {
	for kind in tsv csv semicolons; do
		sample $kind 3 | sed 1d >in
		usage_error 'tsagg count in' 'not a header'
		gives 'tsagg -N count in' count 3
		gives 'tsagg -c ts,k,n count in' count 3
	done
}

@test "a header decides, whatever the cells below it look like" {
	for kind in jsonl access syslog comma-log; do
		gives "{ echo line; echo '$(sample $kind 2)'; } | tsagg 'count(line)'" count_line 2
		gives "{ printf 'a line\tn\n'; echo '$(sample $kind 2)' | sed 's/\$/\t1/'; } | tsagg 'sum(n)'" sum_n 2
	done
	gives "printf 'Host name,Last words\na,down at 2031-03-04 10:00:00\n' | tsagg -g 'Host name' count" 'Host name|count' 'a|1'
}

@test "a word above a log with continuation lines is warned of" {
	{ echo Starting && sample log 2; } >in
	notes 'tsagg count in' '*left out 1 line*' count 2
	notes "tr -d '\t' <in | tsagg count" '*"Starting"*-f log*' count 6
}

@test "a title above a CSV header is passed over" {
	for title in Report 'Sales of 2031-03-04 10:00:00' 'Sales;;' 'Sales, by shop'; do
		{ echo "$title" && sample semicolons 3; } >in
		notes 'tsagg sum in' '*title*' sum_Wert 16.5
	done
}

@test "lines with an ISO time are syslog only if all have a host and a tag" {
	sample iso-syslog 50 >in
	gives 'tsagg -g program count in' 'program|count' 'sshd|50'
	echo '2031-03-04T11:00:00+00:00 INFO shop: saved' >>in
	gives 'tsbucket 1h in | sed -n 1p' 'bucket|message'
}

@test "an ISO time and a word are no syslog line" {
	gives "echo '2031-03-04T10:00:00Z stdout F up' | tsbucket 1h" 'bucket|message' '2031-03-04T10:00:00Z|stdout F up'
}

@test "a time alone on a line, or before a tab and words, starts a message" {
	gives "printf '2031-03-04T10:00:00Z\nup\n2031-03-04T10:00:01Z\ndown, for now\n' | tsagg count" count 2
	gives "printf '2031-03-04T10:00:00Z\tserver is up\n' | tsagg 'count(message)'" count_message 1
}

@test "aligned names above numbers are words" {
	gives "printf 'procs --memory--\n r  b   free\n 1  0  51200\n' | tsagg 'sum(free)'" sum_free 51200
}

@test "JSON that is not one object on each line, and text with no readable time, are not counted in silence" {
	bad_data "printf '{\n \"ts\": \"2031-03-04T10:00:00Z\"\n}\n' | tsagg count" JSON
	bad_data "echo '[{\"ts\":1930000000},{\"ts\":1930000001}]' | tsagg count" JSON
	bad_data "printf '\tat a.B\n\tat a.C\n' | tsagg count" 'no line'
	bad_data "printf '10:00:01 up\n10:00:02 down\n' | tsagg count" '-F'
	notes "printf '[ 0.000] Booting the kernel\n[ 0.100] ok\n' | tsagg count" '*header of a table of one column*' count 1
}

@test "a plain line above JSON lines does not swallow them" {
	{ sample comma-log 1 && sample jsonl 5; } >in
	run --separate-stderr tsagg --omit-header count in
	[ "$status" = 1 ] || [ "$output" = 5 ]
}

@test "files of different formats are read rightly or refused" {
	for kind in tsv csv jsonl access syslog log; do sample $kind 2 >$kind; done
	gives 'tsagg sum tsv csv tsv' sum_n 30
	gives 'tsagg count log syslog' count 4
	for pair in 'log jsonl' 'jsonl access' 'syslog log' 'log tsv' 'csv log'; do
		bad_data "tsagg --skip-bad count $pair" "${pair#* }: its format is*-f"
	done
}

@test "an empty file has no rows, also as the first, and empty standard input fails" {
	: >empty
	sample access 2 >access
	gives 'tsagg -g status count empty access empty' 'status|count' '200|2'
	echo '# created by the logger' >fresh
	gives 'tsagg count fresh access' count 2
	gives 'tsagg -i 1m -g status count empty' 'status|bucket|count'
	gives 'tsagg -f csv count empty' count 0
	bad_data ': | tsagg count' 'no header'
}

@test "json and ndjson name jsonl" {
	sample jsonl 2 >in
	gives 'tsagg -f json count in; tsagg -f ndjson count in' count 2 count 2
}

@test "a stream that stays open gets its rows through" {
	for kind in csv jsonl access syslog comma-log; do
		sample $kind 2 >$kind
		# The writer goes on only once a row has come out.
		{ cat $kind && eventually grep -q T10: $kind.out && echo $kind >>seen; } 2>/dev/null |
			tsbucket --now 2031-04-01 1m >$kind.out &
		pids+=($!)
	done
	wait "${pids[@]}"
	[ "$(wc -l <seen)" = 5 ]
}

@test "a pause changes nothing for a tool that reads to the end" {
	sample iso-syslog 3 >in
	gives "{ cat in; sleep 1.2; echo '2031-03-04T11:00:00Z INFO x'; } | tsagg 'count(message),max(message)'" \
		'count_message|max_message' '4|web sshd[7]: closed'
}

@test "tstier put recognises a log, and knows it again when it has grown" {
	tstier init db -a count raw:forever
	: >empty
	sample log 2 >app.log
	tstier put db empty app.log
	sample log 5 >app.log
	tstier put db app.log
	gives 'tstier get db --raw --omit-header | wc -l' 5
}

@test "a store keeps its log format, though an odd line would tip a file to another" {
	tstier init db -a count raw:forever
	sample iso-syslog 3 >old.log
	tstier put db old.log
	{ echo '2031-03-04T11:00:00+00:00 web last message repeated' && sample iso-syslog 2 | sed s/T10/T12/; } >new.log
	tstier put db new.log
	gives 'tstier get db --raw | tsagg -g host count' 'host|count' 'web|6'
}
