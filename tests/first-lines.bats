#!/usr/bin/env bats
# What the first lines of an input decide must not misread the later ones.
load helpers
load state/helpers

@test "syslog that one line suggested does not take a later line's first word for a host" {
	say log '01:00:00Z main app: started'
	gives "at 02:00 tscalc --only message '' log" started
	tstier init db -a count raw:forever
	tstier put db log
	say log '01:00:01Z disk full'
	bad_data "at 02:00 tscalc --only message '' log" 'log:2: *-f log'
	bad_data 'tstier put db log' 'log:2: *-f log'
	tstier put db -f syslog log
}

@test "ten rows, over several runs, bear syslog out" {
	for _ in 1 2; do
		say log 01:00:0{1..5}'Z web app: up'
		gives 'at 02:00 tsagg -g host count log' 'web|5'
	done
	say log '01:00:09Z web last message repeated 2 times'
	gives 'at 02:00 tsagg -g host count log' 'web|1'
}

@test "a last line that is cut within its time has no say in the format" {
	for cut in 2031-03-04 2031-03-04T01:0 2031-03-04T01:00 2031-03-04T01:00:01Z; do
		printf '2031-03-04T01:00:00Z web app: up\n%s' "$cut" >log
		notes 'tsagg -g program count log' "*$cut*" 'program|count' 'app|1'
	done
}

@test "a CSV row that ends within quotes waits in the first run too" {
	printf 'n,a\n1,x\n2,"one\n' >in
	gives "at 01:00 tscalc --only n '' in" 1
	printf 'two"\n' >>in
	gives "at 01:00 tscalc --only n '' in" 2
}

@test "access lines after lines of text are rows, unless they are indented" {
	line='192.0.2.1 - - [04/Mar/2031:11:00:00 +0000] "GET / HTTP/1.1" 200 5'
	for start in '' 'INFO '; do
		{ repeat 1200 "${start}2031-03-04 10:00:00 starting" && printf '%s\n' "$line" "  $line" "$line"; } >log
		gives 'tsagg -i 1h --time-out %H count log' 'bucket|count' '10|1200' '11|2'
	done
}

@test "put reads the new rows of a file with the decimal mark of its first ones" {
	for pair in '2,5 1252.5' '2.5 3.75'; do
		rm -rf db
		tstier init db -a 's=sum(v)' raw:forever
		printf 'time;v\n2031-03-04T01:00:00Z;%s\n' "${pair% *}" >in
		tstier put db in
		echo '2031-03-04T01:00:01Z;1.250' >>in
		tstier put db in
		gives 'tstier get db -i 1d --omit-header | cut -f 3' "${pair#* }"
	done
}

@test "a column of durations that is left out leads to seconds" {
	rows 'time|n|took|share' '2031-03-04T01:00:00Z|1|12.5ms|5%' >in
	tstier init db -a sum raw:forever
	notes 'tstier put db in' '*took*sum(seconds(took))*share*man tstypes*'
	gives "tsagg 's=sum(seconds(took))' in" s 0.0125
}

@test "a header with single spaces that starts with a time's name is one of words" {
	for time in 2031-03-04T01:00:00Z '2031-03-04 01:00:00' 1930388400; do
		rows 'time value' "$time 2" "$time 3" >in
		gives "tsagg 's=sum(value)' in" s 5
	done
	rows 'date time host value' '2031-03-04 01:00:00 web 2' >in
	gives "tsagg -g host 's=sum(value)' in" 'host|s' 'web|2'
	rows 'server starting' '2031-03-04T01:00:00Z 2' >in
	notes 'tsagg -g message count in' '*left out 1 line*' 'message|count' '2|1'
}
