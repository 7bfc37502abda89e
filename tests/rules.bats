#!/usr/bin/env bats
# The rules that hold for every tool: calls, exit status, bad rows, and failure down a pipe.
load helpers

CALLS=('tsbucket 1h' 'tsagg -i 1h sum' 'tssuppress 1h' 'tstop -b n 9' 'tscalc m=n+1')

COMMANDS=(tsbucket tsagg tssuppress tstop tscalc tstier 'tstier '{init,put,roll,get,status,check,repair})

@test "-h fits one screen, with two examples, and --help has all of it" {
	for command in "${COMMANDS[@]}"; do
		$command -h >short
		$command --help >full
		gives "grep -c -e '^usage: $command' -e '^  [$] .*$command' short" 3
		[ "$(wc -l <short)" -le 24 ]
		gives "awk 'length > 80' short full"
		gives "grep '^  ' short | { grep -vxFf full || true; }"
	done
}

@test "--help has every option under a title" {
	gives "tsagg --help | awk '/^[A-Z].*:\$/ { title = \$0 } /--(since|format|omit-header) [A-Z ]/ { print title }'" \
		'Which rows:' Input: Output:
}

@test "every tool has --version" {
	for tool in tsbucket tsagg tssuppress tstop tscalc tstier; do
		gives "$tool --version | grep -c '^$tool [0-9]'" 1
	done
}

@test "an option that takes one value refuses a second, and lists add up" {
	rows 'ts|a|b|n' '2031-03-04|x|y|NA' '2031-03-04|x|y|2' >in
	usage_error 'tsagg -i 5m --interval=1h count in' '--interval is given twice, as "5m" and "1h"'
	usage_error 'tsagg -o csv -o table count in' 'given twice'
	usage_error 'tstop -b a -b b 1 in' 'given twice'
	gives 'tsagg -p 2 -p 2 -g a -g b -w "n > 0" -w "a == a" --null NA --null x2 --type a=text --type b=text sum in' \
		'a|b|sum_n' 'x|y|2'
}

@test "an interval where tsagg wants its aggregates points to -i" {
	usage_error 'tsagg 5m count in' 'put -i before it'
}

@test "options may follow operands, be joined to their values, or be bundled" {
	rows '2031-03-04T05:06:07Z|a|2' >in
	gives 'tsagg sum in -N --interval=1d -gc2' 'c2|bucket|sum_c3' 'a|2031-03-04T00:00:00Z|2'
	gives 'tstop -Nrb c3 1 in' 'c1|c2|c3' '2031-03-04T05:06:07Z|a|2'
}

@test "-- ends the options" {
	rows n 4 >-odd
	gives 'tsagg -- sum -odd' sum_n 4
}

@test "an unknown, abbreviated or incomplete option is a usage error" {
	rows 'ts|n' '2031-03-04|1' >in
	for call in "${CALLS[@]}"; do
		usage_error "$call --omit in" --omit
		usage_error "$call -Q in" -Q
		usage_error "$call in --where" --where
		usage_error "$call --skip-bad=yes in" --skip-bad
		usage_error "$call -f xml in" xml
		usage_error "$call -j 0 in" ''
		usage_error "$call -j two in" two
		usage_error "${call%% *} <in" ''
	done
}

@test "any list may end in a comma" {
	rows '2031-03-04|05:06|a|2' >in
	gives "tsagg -c d,c,k,n, -t d,c, -g k, --series k, -i 1h 'sum(n), count,' in" \
		'k|bucket|sum_n|count' 'a|2031-03-04T05:00:00Z|2|1'
}

@test "a file in the place of the first operand is a usage error, where the tool would wait for a terminal" {
	[ -c /dev/ptmx ] || skip "there is no /dev/ptmx"
	rows n 1 >count
	usage_error "timeout 20 tscalc -w 'n>0' count </dev/ptmx" '"count" is a file, and the operand before it is missing'
	gives 'tsagg count count </dev/ptmx' count 1
	gives 'tsagg count <count' count 1
}

@test "a missing column is a usage error in every option, and the message lists the columns" {
	rows 'ts|site|n' '2031-03-04|a|1' >in
	for call in 'tsbucket -t lost 1h' 'tsagg -g lost count' "tsagg 'sum(lost)'" 'tsagg --series lost increase' \
		'tssuppress --id lost 1h' 'tstop -b lost 1' "tsbucket -w 'lost > 1' 1h" 'tsagg --type lost=text count' \
		'tsagg -t lost count' 'tstop -t lost -b n 1' 'tscalc m=lost' "tscalc --only lost ''"; do
		usage_error "$call in" 'lost*ts*site*n'
		[ ! -s .stdout ]
	done
}

@test "files and - are one table, with a header-only or unfinished file among them" {
	rows n 1 >a
	rows n >b
	printf 'n\n2' >c
	gives "printf 'n\n4\n' | tsagg count,sum b c - a b c" 'count|sum_n' '4|9'
}

@test "an empty file among others adds nothing" {
	rows n 1 >a
	: >empty
	gives 'tsagg sum empty a empty a' sum_n 2
}

@test "a missing file fails the run, with no totals" {
	rows n 41 >a
	bad_data 'tsagg sum a absent' absent
	run ! grep -x 41 .stdout
}

@test "the locale and TZ change nothing" {
	rows 'ts|k|n' '2031-03-04 23:30|b|1.5' '2031-03-04 23:31|B|1' '2031-03-04 23:32|é|1' >in
	gives "TZ=Asia/Tokyo LC_ALL=C.UTF-8 tsagg -i 1d -g k -w 'k ~ \"^.$\"' --time-out '%a %b %d' sum in" \
		'k|bucket|sum_n' 'B|Tue Mar 04|1' 'b|Tue Mar 04|1.5'
}

@test "a message names the file, its own line, the column, the text and the remedy" {
	rows 'ts|n' '2031-03-04|1' '2031-03-04|2' >a
	rows '# note' 'ts|n' '' '2031-03-04|1' '2031-03-04|many' >b
	ends_with 1 'tsagg sum a b' 'tsagg: b:5: column n: "many" *--skip-bad*'
	[ "$(wc -l <.stderr)" = 1 ]
}

@test "the offending text is escaped and shortened" {
	{ rows n 1 2; printf '\033[2J%05000d\n' 0; } >in
	bad_data 'tsagg sum in' '2J'
	[ "$(wc -c <.stderr)" -lt 300 ]
	run ! grep $'\033' .stderr
}

@test "the first bad row is reported with its true line, far into the input" {
	{ rows 'ts|n'; repeat 60000 '2031-03-04|1'; rows '2031-03-04'; repeat 60000 '2031-03-04|1'; rows 'x|x|x'; } >in
	for call in "${CALLS[@]}"; do
		bad_data "$call -j 8 in" in:60002:
	done
}

@test "a row of the wrong width is bad in every tool" {
	rows 'ts|n' '2031-03-04|1' '2031-03-05' '2031-03-06|1|2' >in
	for call in "${CALLS[@]}"; do
		bad_data "$call in" 'in:3:*--skip-bad'
		notes "$call --skip-bad in | wc -l" '*2*in:3*' 2
	done
}

@test "a time is needed only where it is used" {
	rows 'ts|n' '2031-03-04|1' '|2' 'soon|4' >in
	gives 'tsagg sum in' sum_n 7
	gives 'tstop -b n 1 in' 'ts|n' 'soon|4'
	bad_data 'tsagg last in' in:3:
	bad_data 'tstop --since 2031-01-01 -b n 1 in' in:3:
}

@test "a bad row leaves no trace in any aggregate or group" {
	rows 'ts|k|a|b' '2031-03-04|x|1|1' '2031-03-05|y|9|bad' '2031-03-06|x|9|bad' '2031-03-07|x|3|3' >in
	notes "tsagg --skip-bad -g k --omit-header 'count,max(a),distinct(a),p50(a),increase(a),hist(a),sum(b)' in" \
		'*2*bad*' 'x|2|3|2|2|2|{1:1,3:1}|4'
}

@test "--skip-bad fails if every row was bad, but not if there were none or the rest were filtered" {
	rows 'ts|n' '2031-03-04' >in
	for call in "${CALLS[@]}"; do
		bad_data "$call --skip-bad in" ''
		gives "sed 1q in | $call --skip-bad | wc -l" 1
	done
	rows '2031-03-05|1' >>in
	notes "tsagg --skip-bad -w 'n > 5' count in" '*in:2*' count 0
}

@test "--reject appends the lines as they were, and ends each" {
	printf 'ts\tn\r\n2031-03-04\t1\r\n soon \t 2\r\nlater\t3' >in
	echo kept >bad
	notes 'tsbucket --reject bad 1d in' '*2*soon*' 'bucket|n' '2031-03-04T00:00:00Z|1'
	printf 'kept\n soon \t 2\r\nlater\t3\n' | cmp - bad
}

@test "--reject keeps a CSV row of several lines whole" {
	printf 'k,n\n"a\nb",1\n"c\n""d""",x\ne,2\n' >in
	notes 'tsagg -f csv --reject bad sum in' '*in:4*' sum_n 3
	printf '"c\n""d""",x\n' | cmp - bad
}

@test "a --reject file that cannot be written fails the run" {
	rows n 1 2 x >in
	bad_data 'tsagg --reject no/such sum in' no/such
}

@test "a row that --where or the range drops is not checked further" {
	rows 'ts|k|n' '2031-03-04|a|1' '2031-03-04|a|2' 'soon|b|x' '2030-01-01|a|x' >in
	gives "tsagg -w 'k == \"a\"' --since 2031-01-01 sum in" sum_n 3
	gives "tstop -w 'k == \"a\"' --since 2031-01-01 -b n 1 in" 'ts|k|n' '2031-03-04|a|2'
}

@test "a row outside the range is not checked by --where" {
	rows 'ts|n' '2031-03-04|1' '2031-03-04|2' '2030-01-01|x' >in
	gives "tsagg -w 'n > 1' --since 2031-01-01 count in" count 1
}

@test "tsbucket writes the rows before a bad one, then a #ts-error line wider than the header" {
	rows 'ts|a|b' '2031-03-04|1|2' 'soon|1|2' '2031-03-05|1|2' >in
	bad_data 'tsbucket -k 1d in' soon
	gives "awk -F'\t' '{ print substr(\$1, 1, 9), (NF > 4) }' <<<'$(<.stdout)'" 'bucket 0' '2031-03-0 0' '#ts-error 1'
}

@test "a failure reaches the end of a long pipe, whatever --skip-bad and --reject say" {
	rows 'ts|n' '2031-03-04|777' 'soon|1' >in
	for call in "${CALLS[@]:1:3}"; do
		ends_with 1 "set +o pipefail; tsbucket 1m in | tsbucket --skip-bad 1h | $call --reject bad" '*soon*'
		run ! grep 777 .stdout
	done
}

@test "#ts-error fails a reader with no header, a filter, or another separator" {
	rows '2031-03-04|1' '#ts-error|x|x' >in
	bad_data 'tsagg -N --skip-bad count in' ''
	bad_data "tsagg -c ts,n -w 'n > 5' count in" ''
	bad_data "(echo ts,n; tr '\t' , <in | sed 1q; sed 1d in) | tsagg -f csv --skip-bad count" ''
	bad_data 'sed 1d in | tsagg count' ''
	bad_data "(printf '#fields\tts\tn\n'; cat in) | tsagg count" ''
}

@test "#ts-error in a row of the table's width is data" {
	rows 'k|n' '#ts-error|1' >in
	gives 'tsagg -g k sum in' 'k|sum_n' '#ts-error|1'
}

@test "an empty standard input fails, unless no header is due" {
	for call in "${CALLS[@]}"; do
		bad_data ": | $call --skip-bad" header
	done
	gives ': | tsagg -c ts,n count,sum' 'count|sum_n' '0|'
	gives ': | tsbucket -c n,ts 1h' 'n|bucket'
	gives ': | tsagg -N count' count 0
	rows n 1 >a
	bad_data ': | tsagg sum a -' header
}
