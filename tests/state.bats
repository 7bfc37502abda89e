#!/usr/bin/env bats
# --state: what each tool reads, writes and refuses.
# shellcheck disable=SC2016
load helpers
load state/helpers

HOURLY='tsagg -c ts,k,v --time-out %H -i 1h'

@test "a window is written once it has ended the delay ago, though its rows are gone" {
	say in '01:10|a|1' '01:20|a|9'
	gives "at 01:30 $HOURLY count,median in"
	: >in
	say in '01:40|a|2' '02:00|a|5'
	gives "at 02:00:19 $HOURLY count,median in"
	gives "at 02:00:20 $HOURLY count,median in" '01|3|2'
	gives "at 03:30 $HOURLY --delay 1h count,median in"
	gives "at 03:30 $HOURLY count,median in" '02|1|5'
	gives "at 09:00 $HOURLY count,median in"
}

@test "a late row is reported once, with its line, and the others count" {
	for _ in {1..3000}; do echo $'2031-03-04T01:10\ta\t1'; done >in
	gives "at 02:30 $HOURLY sum in" '01|3000'
	say in '01:50|a|2' '02:40|a|4'
	ends_with 1 "at 03:30 $HOURLY sum in" '*in:3001: *closed*01:50*'
	wrote '02|4'
	gives "at 04:30 $HOURLY sum in"
}

@test "a clock that was set back opens no window again" {
	say in '01:10|a|1'
	gives "at 03:00 $HOURLY sum in" '01|1'
	gives "at 01:20 $HOURLY sum in"
	say in '01:30|a|2'
	notes "at 03:00 $HOURLY --skip-bad sum in" '*closed*'
}

@test "a bad row is reported once, and stops nothing" {
	say in '01:10|a|1'
	gives 'at 02:00 tsagg -c ts,k,v sum in' 1
	say in '01:20|a|oops'
	ends_with 1 'at 02:00 tsagg -c ts,k,v sum in' '*in:2:*oops*'
	say in '01:30|a|oops'
	notes 'at 02:00 tsagg -c ts,k,v --skip-bad sum in' '*1 bad row*in:3:*' ''
	say in '01:40|a|2'
	gives 'at 02:00 tsagg -c ts,k,v sum in' 2
}

@test "a first run in which every row is bad settles nothing" {
	say in '01:10|a|x'
	bad_data 'at 02:00 tsagg -c ts,k,v --type v=number sum in' 'every row is bad'
	[ ! -e s ]
}

@test "without windows a counter steps from its last old reading, however long ago" {
	say in '01:00|a|10' '01:10|a|12'
	gives "tsagg --state s --omit-header --now 2032-01-01 -c ts,k,v -g k count,increase,total in" 'a|2|2|2'
	say in '01:20|a|17'
	gives "tsagg --state s --omit-header --now 2032-01-01 -c ts,k,v -g k count,increase,total in" 'a|1|5|7'
}

@test "the last reading holds until now" {
	say in '01:30|a|2'
	gives "at 03:10 $HOURLY -g k integral in" 'a|01|3600' 'a|02|7200'
	say in '03:30|a|0'
	gives "at 04:10 $HOURLY -g k integral in" 'a|03|3600'
}

@test "--fill goes on through runs with no rows, until the key is stale" {
	say in '01:10|a|3'
	local fill="$HOURLY -g k --stale-after 3h --fill prev max in"
	gives "at 02:10 $fill" 'a|01|3'
	gives "at 03:10 $fill" 'a|02|3'
	gives "at 09:10 $fill" 'a|03|3'
}

@test "a stale key leaves the file" {
	say in '01:10|short-lived|3' '01:10|b|1'
	local fill="$HOURLY -g k --stale-after 2h --fill prev max in"
	gives "at 02:10 $fill" 'b|01|1' 'short-lived|01|3'
	grep -q short-lived s
	say in '04:10|b|2'
	gives "at 05:10 $fill" 'b|02|1' 'short-lived|02|3' 'b|04|2'
	run ! grep -q short-lived s
}

@test "a stale key comes back without its old value, however the runs fall" {
	local fill="$HOURLY --stale-after 2h --fill prev 'max(v)'"
	say in '01:10|a|3'
	gives "at 03:05 $fill in" '01|3' '02|3'
	say in '03:10|a|'
	gives "at 05:10 $fill in" '03|' '04|'
	rm s
	gives "at 05:10 $fill in" '01|3' '02|3' '03|' '04|'
	say in '05:10|a|7'
	gives "$fill --omit-header in" '01|3' '02|3' '03|' '04|' '05|7'
	gives "$fill --omit-header --live --now 2031-03-05 in" '01|3' '02|3' '03|' '04|' '05|7'
}

@test "tssuppress --count waits for the end of the window" {
	say in '01:10|a' '01:20|a'
	gives 'at 01:30 tssuppress -c ts,k --count 1h in'
	say in '01:05|b'
	gives 'at 02:00 tssuppress -c ts,k --count 1h in' '2031-03-04T01:05|b|3'
}

@test "tssuppress takes rows in time order however long they took to come" {
	say in '01:10|a'
	gives 'at 09:00 tssuppress -c ts,k -g k 1h in' 'a|2031-03-04T01:10'
	say in '01:20|a' '01:30|b' '02:00:20|a'
	gives 'at 09:05 tssuppress -c ts,k -g k 1h in' 'b|2031-03-04T01:30' 'a|2031-03-04T02:00:20'
	say in '01:40|c'
	ends_with 1 'at 09:10 tssuppress -c ts,k -g k 1h in' '*in:5:*closed*'
}

@test "a half-written line waits while its file is fresh" {
	printf 'v\n1\n2' >in
	gives 'at 01:00 tsagg sum in' 1
	printf '5\n7' >>in
	gives 'at 01:00 tsagg sum in' 25
	touch -d '6 minutes ago' in
	gives 'at 01:00 tsagg sum in' 7
}

@test "so does a CSV row that ends within quotes" {
	printf 'n,a,b\n1,"x,",""\n' >in
	gives "at 01:00 tscalc --only n '' in" 1
	printf '2,"one\n' >>in
	gives "at 01:00 tscalc --only n '' in"
	printf 'two","""three\n' >>in
	gives "at 01:00 tscalc --only n '' in"
	printf 'four"\n3,5" disk,\n4,"open\n' >>in
	gives "at 01:00 tscalc --only n '' in" 2 3
	touch -d '6 minutes ago' in
	bad_data "at 01:00 tscalc --only n '' in" 'in:7: *never closed'
}

@test "a kept row that waits for its count keeps the members that the first run lacked" {
	echo '{"ts":"2031-03-04T01:00Z","k":"a"}' >in
	gives 'at 01:10 tssuppress --count -g k 1h in'
	echo '{"ts":"2031-03-04T01:20Z","k":"b","why":"disk"}' >>in
	gives 'at 01:30 tssuppress --count -g k 1h in'
	gives 'at 02:10 tssuppress --count -g k 1h in' 'a|2031-03-04T01:00Z||1' 'b|2031-03-04T01:20Z|disk|1'
	gives 'tssuppress --state s --now 2031-03-05 --count -g k 1h in' 'k|ts|count'
}

@test "lines that continue a message of an earlier run are left out" {
	say log '01:00:00Z one'
	gives "at 02:00 tscalc --only message '' log" one
	echo '  at main' >>log
	say log '01:00:01Z two'
	notes "at 02:00 tscalc --only message '' log" '*left out*at main*' two
}

@test "a new file with only the end of a message stops no run" {
	say log '01:00:00Z one'
	gives "at 02:00 tscalc --only message '' log*" one
	mv log log.1
	echo '  at main' >log
	notes "at 02:00 tscalc --only message '' log*" '*left out*at main*'
	say log '01:00:01Z two'
	gives "at 02:00 tscalc --only message '' log*" two
}

@test "rotated files are read oldest first, and others as they are named" {
	local n=0 name
	for name in b.10.gz b.9 b.1 b a2-20310301.gz a2-20310302 a2 a1; do
		n=$((n + 1))
		echo $n | if [[ $name == *.gz ]]; then gzip; else cat; fi >"$name"
	done
	gives "at 01:00 tscalc -c n '' b* a2* a1" 1 2 3 4 5 6 7 8
}

@test "a pipe that repeats its start gives only the rest, and a glob may match the state" {
	gives 'seq 3 | at 01:00 tsagg -c n sum' 6
	gives 'seq 5 | at 01:00 tsagg -c n sum' 9
	seq 7 >some
	gives 'at 01:00 tsagg -c n sum s*' 13
}

@test "types, columns and the format are those of the first run" {
	rows 'k|v' 'x|1' 'y|2' >in
	gives 'at 01:00 tsagg sum in' 3
	rows '8|4' >>in
	gives 'at 01:00 tsagg sum in' 4
	gives 'tsagg --state s sum in' sum_v '\N'
	rows 'k|w' 'x|1' >other
	bad_data 'at 01:00 tsagg sum other' 'other: *columns'
}

@test "JSON keeps its columns when later lines have others" {
	echo '{"a":1,"b":2}' >in
	gives "tscalc --state s '' in" 'a|b' '1|2'
	echo '{"b":3}' >in
	gives "tscalc --state s '' in" 'a|b' '|3'
	gives "tscalc --state s '' in" 'a|b'
}

@test "a log keeps its style when a new file starts oddly" {
	printf 'web %s ok\n' 2031-03-04T01:00:0{1,2,3}Z >log
	gives "at 02:00 tsagg -g prefix count log" 'web|3'
	printf '2031-03-04T01:00:04Z bare\n' >log
	gives "at 02:00 tsagg -g prefix count log" '|1'
}

@test "decimal commas hold for later rows that do not show them" {
	printf 'k;v\na;1,5\n' >in
	gives 'at 01:00 tsagg sum in' 1.5
	printf 'a;1.250\n' >>in
	gives 'at 01:00 tsagg sum in' 1250
}

@test "a type stays open until it has a value" {
	say in '01:10|a|'
	gives "at 01:15 $HOURLY 'max(v),distinct(v)' in"
	say in '01:20|a|pear'
	gives "at 01:25 $HOURLY 'max(v),distinct(v)' in"
	say in '01:30|a|7'
	gives "at 03:00 $HOURLY 'max(v),distinct(v)' in" '01|pear|2'
}

@test "a log that is empty at first is learnt when it has rows" {
	: >log
	ends_with 3 'at 01:00 tssuppress --exit-status -g message 1h log' ''
	say log '00:10:00Z one'
	gives 'at 01:00 tssuppress --exit-status -g message 1h log' 'one|2031-03-04T00:10:00Z'
	say log '00:20:00Z one'
	ends_with 3 'at 01:00 tssuppress --exit-status -g message 1h log' ''
}

@test "an input is forgotten after 35 days unseen" {
	echo 1 >a
	echo 2 >b
	gives 'tsagg --state s --now 2031-01-01 -c n count a b' count 2
	gives 'tsagg --state s --now 2031-02-04 -c n count a' count 0
	gives 'tsagg --state s --now 2031-02-04 -c n count a b' count 0
	gives 'tsagg --state s --now 2031-03-12 -c n count a' count 0
	gives 'tsagg --state s --now 2031-03-12 -c n count a b' count 1
}

@test "the file belongs to one command, whatever the order and the style of output" {
	say in '01:10|a|1'
	gives 'at 01:20 tsagg -c ts,k,v -i 1h -g k sum in'
	cp s before
	for other in '-i 2h -g k sum' '-i 1h sum' '-i 1h -g k max' '-i 1h -g k -w "v > 0" sum' '-i 1h -g k -z +01:00 sum'; do
		usage_error "at 01:20 tsagg -c ts,k,v $other in" 'another command*tsagg*--interval 1h'
	done
	usage_error 'at 01:20 tsbucket -c ts,k,v 1h in' 'another command'
	cmp s before
	gives 'at 03:00 tsagg --group=k -o csv -j 1 sum -i 1h -c ts,k,v in' 'a,2031-03-04T01:00:00Z,1'
}

@test "what needs all rows at once is refused, and leaves no file" {
	day 'ts|v' '01:00|1'
	for command in 'tsagg --live -i 1h sum' 'tsagg -i 1h --fill linear sum' 'tsagg --snapshot 1h sum' \
		'tsagg -i 1h -o chart sum' 'tsagg -i 1h -g v --wide count' 'tsagg --until @1h sum' 'tscalc p=prev\(v\)' \
		'tscalc p=share\(v\)' 'tstop 1'; do
		usage_error "$command --state s in" --state
	done
	usage_error 'tsbucket 1h in | tsagg --state s sum' '--state*-i'
	[ "$(ls)" = in ]
}

@test "local times need a zone on a machine that is not on UTC" {
	day 'ts|v' '01:00|1'
	usage_error 'TZ=JST-9 tsagg --state s -i 1h sum in' '-z local'
	gives 'TZ=JST-9 tsagg --state s -z local -i 1h count in' 'bucket|count'
}

@test "a file of version 1 goes on being read" {
	cp "$ROOT"/tests/state/version-1/* .
	run -0 bash second-run
	diff -u want - <<<"$output"
}
