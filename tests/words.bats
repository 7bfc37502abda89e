#!/usr/bin/env bats
# -f words: columns aligned with blanks, as programs print them for people.
load helpers

@test "cells lie between runs of blanks, and the last takes the rest" {
	printf '  PID \t TTY  CMD\n    1 ?  init  --a C:\\temp  \n\n   22 pts/0\tsh\t-c x\n' >in
	gives "tscalc -f words '' in" 'PID|TTY|CMD' '1|?|init  --a C:\\temp' '22|pts/0|sh\t-c x'
}

@test "a row with too few words is bad" {
	printf 'a b c\n1 2 3\n4 5\n' >in
	bad_data 'tsagg -f words sum in' 'in:3:*2 cells, not 3'
}

@test "vmstat's heading and header may come again, wherever the blocks end" {
	for _ in {1..20}; do
		printf '%s\n' 'procs ---memory--- -----timestamp-----' ' r  b    free                 UTC' \
			' 1  0   51200 2031-03-04 10:00:01' '12  0     800 2031-03-04 10:01:02'
	done >in
	for tsagg in tsagg "$BUILD/portable/bin/tsagg"; do
		gives "$tsagg -f words -i 1m 'count,max(r)' in in" 'bucket|count|max_r' \
			'2031-03-04T10:00:00Z|40|1' '2031-03-04T10:01:00Z|40|12'
	done
}

@test "names are fitted to the first row: df, free and a time of several words" {
	gives "printf 'Disk Use%% Mounted on\n/dev/a 5%% /\n/dev/b 7%% /my disk\n' | tscalc -f words ''" \
		'Disk|Use%|Mounted on' '/dev/a|5%|/' '/dev/b|7%|/my disk'
	gives "printf '     total used\nMem:   10    4\n' | tscalc -f words ''" 'name|total|used' 'Mem:|10|4'
	gives "printf 'ts n m\n2031-03-04 10:00:01 5 a b\n' | tsbucket -f words 1h" 'bucket|n|m' '2031-03-04T10:00:00Z|5|a b'
	gives "printf 'date time m\n2031-03-04 10:00:01 a b\n' | tsbucket -f words 1h" 'bucket|m' '2031-03-04T10:00:00Z|a b'
}

@test "sar's title, its header with a time and its averages are no rows" {
	printf '%s\n' 'Linux 6.1.0 (web) 03/04/31 _x86_64_ (2 CPU)' '' '10:00:00 AM CPU %user' '10:00:01 AM all  2.00' '' \
		'10:00:01 AM CPU %user' '10:00:02 AM all  4.00' 'Average:    all  3.00' >in
	notes "tscalc -f words '' in" '*title "Linux*' 'time|CPU|%user' '10:00:01 AM|all|2.00' '10:00:02 AM|all|4.00'
}

@test "a second table in the input is refused" {
	printf '%s\n' 'avg-cpu: %user %idle' '  1.0 99.0' '' 'Device tps kB_read' 'vda 3 4' >in
	bad_data 'tsagg -f words count in' 'in:4:*another table'
}

@test "-c and -N make the first line a row, which is refused as a header" {
	printf '1 2\n3   4\n' >in
	gives 'tsagg -f words -N sum in' 'sum_c1|sum_c2' '4|6'
	gives 'tsagg -f words -c a,b sum in' 'sum_a|sum_b' '4|6'
	usage_error 'tsagg -f words sum in' 'not a header'
	usage_error 'tsagg -f words -d : sum in' '-d'
}

@test "a table of words alone keeps its first row" {
	gives "printf 'USER CMD\nann sh -c x\nbob sleep for 5\n' | tsagg -f words count" count 2
}

@test "what vmstat, ps and df really print is read" {
	command -v vmstat >/dev/null || skip 'needs vmstat'
	gives 'vmstat -t | tsagg -f words -i 1y --omit-header count | cut -f2' 1
	gives "ps -o lstart,pid,args -p $$ | tsagg -f words -i 1y --omit-header 'max(PID)' | cut -f2" $$
	gives "df -P / | tsagg -f words -g 'Mounted on' count" 'Mounted on|count' '/|1'
}
