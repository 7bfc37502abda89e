#!/usr/bin/env bats
# What a newcomer types or pipes in gives the right result, or a message that leads to it.
# shellcheck disable=SC2016
load helpers

# access CLIENT...: an access log with a line for each, which starts with that text.
access() {
	printf '%s [04/Mar/2031:10:00:00 +0000] "GET / HTTP/1.1" 200 5\n' "$@"
}

@test "a condition that C would find true for every row is refused" {
	rows x 200 404 502 >in
	usage_error "tsagg -w '400 <= x < 500' count in" '&& between two comparisons'
	usage_error "tsagg -w 'x > 0 && 500 > x + 1 >= 400' count in" '&& between two comparisons'
	usage_error "tsagg -w 'x == 500 || 502' count in" 'a whole comparison on each side'
	usage_error "tsagg -w 'x == 500 || 502 && x > 0' count in" 'a whole comparison on each side'
	gives "tsagg -w '(x > 300) > (x > 500)' count in" count 1
	gives "tsagg -w '1 && 400 <= x && x < 500 || 0' count in" count 1
}

@test "count of a condition is refused, and the message gives the sum" {
	rows x 200 404 502 >in
	usage_error "tsagg 'count(x>=500)' in" 'NAME=sum(x>=500)'
	usage_error "tsagg 'share=COUNT(x>1 && x<300)/count' in" 'is false too'
	gives "tsagg 'n=count(if(x>=500, x))' in" n 1
}

@test "awk's regexes and fields, and text with no quotes, get advice" {
	access '192.0.2.1 - -' >log
	usage_error "tsagg -w 'path ~ /api/' count log" 'quotes around a path or a regex'
	usage_error 'tsagg -w \$9==200 count log' 'name with no $'
	usage_error 'tsagg -w method=="GET" count log' 'no column "GET"*text needs quotes'
	notes "echo '{\"level\":\"warn\"}' | tsagg -w level==warn count" '*no row has "warn"*text needs quotes*' count 0
	gives "tsagg -w 'ident==user && bytes<inf' count log" count 1
}

@test "a field that a log's format lacks leads to --pattern" {
	echo '2031-03-04 10:00:00 WARN slow' >log
	usage_error 'tsagg -g level count log' 'no column "level"*--pattern*man tslogs'
}

@test "the file name and line number from grep are no part of an address" {
	access '192.0.2.1 - -' '192.0.2.1 - ann' 'crawler.example - -' 'shop.example:443 192.0.2.1 - -' >a.log
	cp a.log 2031-03.log
	for flags in -H -n -Hn; do
		gives "grep $flags GET a.log | tsagg -g ip count" 'ip|count' '192.0.2.1|3' 'crawler.example|1'
	done
	access '::1 - -' '2001:db8::1 - -' | tee -a a.log >>2031-03.log
	gives 'grep GET ./a.log 2031-03.log | tsagg -g vhost,ip count' 'vhost|ip|count' '|192.0.2.1|4' '|2001:db8::1|2' \
		'|::1|2' '|crawler.example|2' 'shop.example:443|192.0.2.1|2'
}

@test "an address keeps its own colons" {
	printf '%s\n' ::1 ::ffff:192.0.2.1 64:ff9b::192.0.2.1 fe80::1%eth0 '[2001:db8::1]:443' 192.0.2.1:8080 unix: \
		unix:/run/a.sock 192.0.2.1:80,192.0.2.2:81 192.0.2.1,2001:db8::1 >want
	while read -r ip; do access "$ip - -"; done <want >log
	tscalc --omit-header --only ip '' log | diff -u want -
}

@test "a tar archive is refused, since its headers would become part of rows" {
	access '192.0.2.1 - -' >log
	tar -cf logs.tar log
	bad_data 'tsagg count logs.tar' 'this is a tar archive'
	bad_data 'gzip <logs.tar | tsagg count' 'this is a tar archive'
	gives 'tar -xOf logs.tar | tsagg count' count 1
}

@test "a first line of digits and punctuation is not taken for a header in silence" {
	rows '192.0.2.1 512' '192.0.2.2 80' >in
	notes 'tsagg count in' '*took "192.0.2.1 512" for the header*-N counts that line*' count 1
	gives 'tsagg -N count in' count 2
}

@test "nor is one that starts with a level" {
	notes "printf 'INFO:root:up\\nERROR:root:down\\n' | tsagg count" '*took "INFO:root:up" for the header*' count 1
	gives "printf 'ERROR RATE\\nhigh\\n' | tsagg count" count 1
}

@test "JSON and logfmt records after lines of text are rows, and data that a message quotes is not" {
	cat >later <<-'E'
		{"id": 7, "time": "2031-03-04T09:00:00Z"}
		user=ann time=2031-03-04T09:00:00Z
		{"time":"2031-03-04T11:00:00Z","level":"warn"}
		{"level": "warn", "req": {"time": 5}, "ts": 1930388400.5}
		  at main
		time=2031-03-04T11:00:01Z level=warn
		level=info msg="a b" ts=1930388402
	E
	for start in '' 'INFO '; do
		{ repeat 1200 "${start}04/Mar/2031:10:00:00 starting" && cat later; } >log
		gives "tsagg -i 1h --time-out %H -g 'level=field(message,\"level\")' count log" 'level|bucket|count' \
			'|10|1200' 'info|11|1' 'warn|11|3'
	done
}
