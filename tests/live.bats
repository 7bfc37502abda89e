#!/usr/bin/env bats
# --live in tsagg and tssuppress.
load helpers

NOW='--now 2031-03-05'
HOURLY="tsagg --live $NOW --omit-header --time-out %H -i 1h"

# Starts the command on an open pipe, which `send` feeds and `finish` closes. Job control keeps SIGINT alive in it.
start() {
	mkfifo feed
	: >out
	set -m
	bash -c "exec $1" <feed >out 2>err 3>&- &
	pid=$!
	set +m
	exec 7>feed
}

send() {
	rows "$@" | sed '/^[0-9]/s/^/2031-03-04T/' >&7
}

has_written() {
	[ "$(<out)" = "$(rows "$@")" ]
}

# ends STATUS: the command ends so.
ends() {
	local status=0
	wait "$pid" || status=$?
	[ "$status" = "$1" ]
}

finish() {
	exec 7>&-
	ends "$1"
}

@test "a window closes when the clock reaches its end plus the delay" {
	day 'ts|v' '01:10|1' '02:00:19.999|2' '01:20|4' '02:00:20|8' '01:30|16'
	ends_with 1 "$HOURLY sum in" '*in:6:*2031-03-04T01:30*16'
	wrote '01|5' '02|10'
	gives "$HOURLY --delay 21s sum in" '01|21' '02|10'
}

@test "--delay may be zero" {
	day 'ts|v' '01:10|1' '02:00|2' '01:59|4'
	notes "$HOURLY --delay 0s --skip-bad sum in" '*01:59*' '01|1' '02|2'
}

@test "a window is closed for keys that it never had, and if it had no rows" {
	day 'ts|k' '01:10|a' '04:00|a' '01:20|b' '02:20|a'
	notes "$HOURLY -g k --reject late count in" '* 2 *' 'a|01|1' 'a|04|1'
	tail -n 2 in | cmp - late
}

@test "bad rows go whole to stderr, and leave no #ts-error" {
	day 'ts|v|note' '01:10|1|a' '01:11|2|a' "01:20|x|$(printf 'long%.0s' {1..100})end" '01:30' '01:40|4|a'
	ends_with 1 "$HOURLY sum in" '*in:4:*longend*in:5:*'
	wrote '01|7'
}

@test "a failure upstream still stops a live run" {
	day 'ts|v' '01:10|1'
	rows '#ts-error||' >>in
	bad_data "$HOURLY sum in" ''
	run ! grep '^01' .stdout
}

@test "bad, filtered and future rows do not move the clock" {
	day 'ts|k|v' '01:10|a|1' '05:00|a|x' '06:00|b|1' '23:00|a|2' '23:30|a|2' '01:20|a|4'
	notes "${HOURLY/03-05/03-04T12:00} --skip-bad -w 'k == \"a\"' sum in" '*in:5:*-z*' '01|5' '23|4'
	[ "$(grep -c future .stderr)" = 1 ]
}

@test "hopping windows close one by one" {
	day 'ts|v' '01:10|1' '02:10|2' '03:10|4'
	gives "tsagg -l $NOW --omit-header --time-out %H -i 2h --hop 1h sum in" '00|1' '01|3' '02|6' '03|4'
}

@test "counters take readings within the delay in time order" {
	day 'ts|c' '01:10|10' '02:00:10|40' '01:59|30' '01:30|20' '03:10|45'
	gives "$HOURLY increase,total in" '01|20|20' '02|10|30' '03|5|35'
}

@test "a series is stale after five intervals, and total carries on" {
	day 'ts|c' '01:00|1' '06:00|3' '11:00:01|50' '11:30|54'
	gives "$HOURLY increase,total in" '01||0' '06|2|2' '11|4|6'
	gives "$HOURLY --stale-after 6h total in" '01|0' '06|2' '11|53'
}

@test "--stale-after is raised to delay plus interval, with a warning" {
	day 'ts|c' '01:00|1' '02:10|3' '03:20:01|9'
	notes "$HOURLY --delay 10m --stale-after 1m increase in" '*--stale-after*' '01|' '02|2' '03|'
}

@test "two readings at one time do not stop a live run" {
	day 'ts|c' '01:00|1' '01:10|2' '01:10|7' '03:00|9'
	ends_with 1 "$HOURLY count,increase in" '*'
	grep '^03' .stdout
}

@test "--fill goes on until a key is stale, and linear is refused" {
	day 'ts|k|v' '01:00|a|1' '01:00|b|2' '03:00|b|3' '09:00|b|4'
	gives "$HOURLY -g k --stale-after 150m --fill prev max in | grep -e '0[29]' -e 07" 'a|02|1' 'b|02|2' 'b|09|4'
	usage_error "$HOURLY --fill linear max in" linear
}

@test "a live run merges rollups, and takes --having and --ending" {
	day 'ts|v' '01:30|1' '02:00|2' '02:30|4'
	gives "tsagg -i 5m rollup in | $HOURLY -m avg" '01|1' '02|3'
	gives "$HOURLY --ending --having 'sum_v < 4' sum in" '01|3'
}

@test "a live run with no rows writes its header" {
	rows 'ts|v' >in
	gives 'tsagg -l -i 1h sum in; tssuppress -l 1h in' 'bucket|sum_v' 'ts|v'
}

@test "--live is for tsagg and tssuppress only" {
	usage_error 'tsbucket --live 1h </dev/null' --live
	usage_error 'tstop --live 1 </dev/null' --live
}

@test "a closed window is written while input is open, and types come from the rows before it" {
	start "$HOURLY max"
	send 'ts|v' '01:10|9' '01:20|10' '02:30|1'
	eventually has_written '01|10'
	send '02:31|a' '02:32|b' '02:33|c' '02:34|d'
	finish 1
	has_written '01|10' '02|1'
}

@test "time spent waiting closes a window, and then fills the next" {
	start "tsagg -l $NOW --omit-header --time-out %S.%f -i 100ms --delay 10ms --stale-after 1h --fill 0 count"
	send ts 01:00:00
	eventually grep -q $'^00.10*\t0' out
	finish 0
}

@test "SIGINT and SIGTERM write what is open, and the tool dies of them" {
	for signal in INT:130 TERM:143; do
		rm -f feed
		start "$HOURLY sum"
		send 'ts|v' '01:10|1' '02:30|2'
		eventually has_written '01|1'
		kill -s "${signal%:*}" "$pid"
		ends "${signal#*:}"
		has_written '01|1' '02|2'
	done
}

@test "tssuppress writes a kept row while input is open, and a signal writes those that wait" {
	start "tssuppress -l $NOW --omit-header --delay 10m 1h"
	send ts 01:10 01:05 02:30
	eventually has_written 2031-03-04T01:05
	kill "$pid"
	ends 143
	has_written 2031-03-04T01:05 2031-03-04T02:30
}

@test "tssuppress lets an earlier row or a lower id win only within the delay" {
	day 'ts|event.id' '01:10|5' '01:10|4' '01:11|3' '01:09|2'
	gives "tssuppress -l $NOW 1h in | cut -f2" event.id 5
	gives "tssuppress -l $NOW --delay 1m 1h in | cut -f2" event.id 4
	gives "tssuppress -l $NOW --delay 61s 1h in | cut -f2" event.id 2
}

@test "tssuppress forgets a window 20s after its end, or the delay if that is more" {
	day 'ts|k' '01:10|a' '02:00:19|a' '01:20|a' '01:30|b' '02:00:20|a' '01:40|c'
	ends_with 1 "tssuppress -l $NOW -g k 1h in | cut -f1" '*in:7:*'
	wrote k a a b
	gives "tssuppress -l $NOW -g k --delay 21s 1h in | cut -f1 | sort" a a b c k
}

@test "tssuppress --count waits for the window's end plus the delay" {
	day ts 01:10 02:00:30 01:05 01:20
	gives "tssuppress -l $NOW --count --delay 1m 1h in" 'ts|count' '2031-03-04T01:05|3' '2031-03-04T02:00:30|1'
}

@test "the silence that ends a log message moves the clock too" {
	start "tsagg -l $NOW -f log --omit-header --time-out %H -i 10ms --delay 1500ms count"
	send '01:00:00 one' '02:00:00 two'
	eventually has_written '01|1' '02|1'
	send '03:00:00 three'
	sleep 2.4
	send '03:00:00 late'
	finish 1
	has_written '01|1' '02|1' '03|1'
}
