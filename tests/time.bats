#!/usr/bin/env bats
# Finding the time column, reading times and intervals, and the time range, in UTC.
load helpers

# reads 'OPTIONS' CELL TIME: the cell, alone in a time column, is this time.
reads() {
	gives "printf 'ts\n%s\n' '$2' | tsbucket --omit-header -t ts --time-out '%F %T.%f' $1 1ns | sed 's/\.\?0*\$//'" "$3"
}

# refuses 'OPTIONS' CELL...: each cell is a bad row.
refuses() {
	for cell in "${@:2}"; do
		bad_data "printf 'ts\n%s\n' '$cell' | tsbucket -t ts $1 1s" ':2:'
	done
}

# finds HEADER ROW NEW_HEADER: tsbucket replaces these columns.
finds() {
	rows "$1" "$2" >in
	gives 'tsbucket 1d in | sed -n 1p' "$3"
}

# starts 'ARGUMENTS' TIME START: the time is in the window of this start.
starts() {
	gives "printf 'ts\n%s\n' '$2' | tsbucket --omit-header $1" "$3"
}

@test "each well-known name marks the time column, in any case" {
	for name in ts T At time TIMESTAMP @timestamp DateTime date; do
		finds "seen|$name" '2031-03-04|2031-03-05' 'seen|bucket'
	done
}

@test "a well-known name is passed over for a small number, but not for a date in digits" {
	finds 't|at' '999999999|1000000000' 't|bucket'
	finds 'date|seen' '20310304|2031-03-05' 'bucket|seen'
	finds 'time|seen' '0.25|2031-03-05' 'time|bucket'
}

@test "a well-known name is taken even if its first cell is unreadable" {
	rows 'ts|seen' 'soon|2031-03-04' '2031-03-05|2031-03-04' >in
	notes 'tsbucket --skip-bad 1d in' '*soon*' 'bucket|seen' '2031-03-05T00:00:00Z|2031-03-04'
}

@test "bucket comes after the well-known names and before other timestamps" {
	finds 'seen|bucket' '2031-03-04|2031-03-05' 'seen|bucket'
	rows 'bucket|ts' '2031-03-04|2031-03-05' >in
	usage_error 'tsbucket 1d in' --bucket
	gives 'tssuppress --since 2031-03-05 1d in | wc -l' 2
}

@test "a bare number is a candidate only under a name that suggests a time" {
	for name in uptime UpdateDate stamp epoch_s ts_in in_ts Made_At; do
		finds "size|$name" '1930000000|1930000000' 'size|bucket'
	done
	finds 'id|order_date' '20310304|20310304' 'id|bucket'
	usage_error "printf 'hits\tstats\n1930000000\t1930000000\n' | tsbucket 1d" -t
	usage_error "printf 'k\tuptime\na\t999999999\n' | tsbucket 1d" -t
}

@test "several candidates are listed" {
	usage_error "printf 'opened\tclosed\n2031-03-04\t2031-03-05\n' | tssuppress 1d" 'opened*closed*-t'
}

@test "a spreadsheet's serial date is explained" {
	usage_error "printf 'date\tn\n47911.25\t1\n' | tsbucket 1d" 'serial*-F serial*-t'
}

@test "a date followed by a time of day is one candidate" {
	finds 'k|Date|Time|n' 'a|2031-03-04|05:06:07|1' 'k|bucket|n'
	finds 'day|clock' '4 Mar 2031|05:06' bucket
	finds 'date|clock' '2031/03/04|05:06:07.5+01:00' bucket
}

@test "with no rows, names decide, and then the first column" {
	gives "printf 'k\tTime\n' | tsbucket 1d" 'k|bucket'
	gives "printf 'k\tbucket\n' | tsbucket 1d" 'k|bucket'
	gives "printf 'k\tn\n' | tsbucket 1d" 'bucket|n'
}

@test "-t joins columns with a space, in the order given" {
	rows 'c|y|m|d' ' 05:06 |2031|Mar|4' >in
	gives 'tsbucket -t d,m,y,c 1m in' bucket 2031-03-04T05:06:00Z
	gives "tsbucket -t y,d -F '%Y %d' 1d in" 'c|bucket|m' ' 05:06 |2031-01-04T00:00:00Z|Mar'
}

@test "ISO 8601 is read in all its forms" {
	for cell in 2031-03-04T05:06:07 '2031/03/04 05:06:07Z' '2031.03.04 05:06:07 UTC' 2031-03-04T05:06:07GMT \
		2031-03-04T07:06:07+02 '2031-03-04 07:36:07 +0230' '2031-03-03T23:06:07 -06:00' 20310304T050607Z \
		20310304T060607+0100 '[2031-03-04 05:06:07]'; do
		reads '' "$cell" '2031-03-04 05:06:07'
	done
	reads '' 2031-03-04T06:06+01:00 '2031-03-04 05:06:00'
	reads '' 2031-03-04T05:06:07,123456789Z '2031-03-04 05:06:07.123456789'
	reads '' 2031-03-04T05:06:07.9999999999Z '2031-03-04 05:06:07.999999999'
}

@test "second 60 is the last instant of its minute, and 24:00:00 the next midnight" {
	reads '' 2031-06-30T23:59:60.5Z '2031-06-30 23:59:59.999999999'
	reads '' 2031-12-31T24:00:00Z '2032-01-01 00:00:00'
	refuses '' 2031-12-31T24:00:01Z 2031-12-31T23:59:61Z
}

@test "times with a month's name are read, bare or in brackets" {
	for cell in '04/Mar/2031:00:06:07 -0500' 'Tue Mar  4 05:06:07 2031' 'Tue, 04 Mar 2031 05:06:07 GMT' \
		'Tue, 4 Mar 2031 06:06:07 +0100' 'Mar  4 05:06:07'; do
		reads '--now 2031-06-01' "$cell" '2031-03-04 05:06:07'
		reads '--now 2031-06-01' "[$cell]" '2031-03-04 05:06:07'
	done
	reads '' '[4 Mar 2031]' '2031-03-04 00:00:00'
}

@test "a time with no year is at most two days after now, in a year that has its day" {
	reads '--now 2031-12-31' 'Jan  2 00:00:00' '2032-01-02 00:00:00'
	reads '--now 2031-12-31' 'Jan  2 00:00:01' '2031-01-02 00:00:01'
	reads '--now 2103-06-01' 'Feb 29 01:02:03' '2096-02-29 01:02:03'
}

@test "the size of a Unix time gives its unit" {
	reads '' 99999999999 '5138-11-16 09:46:39'
	for cell in 100000000000 100000000000000 100000000000000000; do
		reads '' $cell '1973-03-03 09:46:40'
	done
	reads '' 1000000000.000000001 '2001-09-09 01:46:40.000000001'
	reads '' 1000000000000.5 '2001-09-09 01:46:40.0005'
	reads '' -1.25 '1969-12-31 23:59:58.75'
}

@test "digits are a date only if they spell one from 1900 to 2099" {
	reads '' 19000101 '1900-01-01 00:00:00'
	reads '' 209912312359 '2099-12-31 23:59:00'
	reads '' 20310304050607 '2031-03-04 05:06:07'
	reads '' 21000101 '1970-09-01 01:21:41'
	reads '' 20310230 '1970-08-24 01:43:50'
}

@test "a later value in another unit is a bad row, however far on" {
	{ rows ts; repeat 40000 1930000000; rows 1930000000000; } >in
	bad_data 'tsagg -i 1d count in' in:40002:
	bad_data "printf 'ts\n20310304\n1930000000\n' | tsbucket 1d" :3:
	bad_data "printf 'ts\n20310304\n20310230\n' | tsbucket 1d" :3:
}

@test "-F names the unit, even of digits that spell a date" {
	reads '-F s' 20310304 '1970-08-24 01:45:04'
	reads '-F ms' -1 '1969-12-31 23:59:59.999'
	reads '-F us' 1500000.5 '1970-01-01 00:00:01.5000005'
	reads '-F ns' 7 '1970-01-01 00:00:00.000000007'
	refuses '-F s' 2031-03-04 253402300800
}

@test "-F takes a strptime format" {
	reads "-F '%m/%d/%y %I:%M %p'" '3/4/31 12:06 am' '2031-03-04 00:06:00'
	reads "-F '%B %e, %Y'" 'March 4, 2031' '2031-03-04 00:00:00'
	reads "-F '%Y-%j %R%%'" '2031-063 05:06%' '2031-03-04 05:06:00'
	reads "-F '%F %T.%f%z'" '2031-03-04 05:06:07.25-01:30' '2031-03-04 06:36:07.25'
	reads "-F '%s.%f'" 86400.5 '1970-01-02 00:00:00.5'
	refuses '-F %d.%m.%Y' 30.02.2031 '04.03.2031 05:06' 2031-03-04
}

@test "a date that puts its year last is never guessed" {
	bad_data "printf 'ts\n13/04/2031\n' | tsbucket 1d" '%d/%m/%Y'
	bad_data "printf 'ts\n05/04/2031 06:07\n' | tsbucket 1d" '%m/%d/%Y %H:%M'
}

@test "impossible dates and trailing text are refused" {
	refuses '' 2100-02-29 2031-13-01 2031-00-10 2031-06-31 0000-01-01 2031-03-04T05:60 2031-03-04T '31 Apr 2031' \
		2031-03-04T05:06:07+25:00 2031-03-04T05:06:07Zx '2031-03-04 15:06:07 AM' '[2031-03-04' 1930000000s NA
}

@test "a time that shares its start with the one before is still checked whole" {
	rows ts 2031-03-04T05:06:07Z 2031-03-04T05:06:7xZ 2031-03-04T05:06:07+01:00 2031-03-04T05:06:07Y \
		2031-03-04T05:61:07Z 2031-03-04T25:06:07Z 2031-03-04T05:06:08Z >in
	notes 'tsbucket --skip-bad 1s in' '*4*' bucket 2031-03-04T05:06:07Z 2031-03-04T04:06:07Z 2031-03-04T05:06:08Z
}

@test "intervals are read in shorthand, ISO 8601 and words" {
	at=2031-08-14T15:47:31.123456789Z
	for interval in 90m 1h30m PT1H30M PT5400S; do starts $interval $at 2031-08-14T15:00:00Z; done
	for interval in 1w 7d P1W P6DT24H; do starts $interval $at 2031-08-14T00:00:00Z; done
	for interval in quarter 3mo P3M; do starts $interval $at 2031-07-01T00:00:00Z; done
	for interval in 2y 24mo P2Y 1y12mo; do starts $interval $at 2030-01-01T00:00:00Z; done
	starts week $at 2031-08-11T00:00:00Z
	starts 5mo $at 2031-04-01T00:00:00Z
}

@test "an interval that is not positive, is ambiguous or mixes months with days is a usage error" {
	rows ts >in
	for interval in 0m P0D 60 1M 1y1d P1YT1H 5x m '' P PT 99999999999999999999d; do
		usage_error "tsbucket '$interval' in" "$interval"
	done
	usage_error 'tsbucket -- -5m in' 5m
	usage_error 'tsbucket 1M in' 1mo
	usage_error 'tsbucket 60 in' unit
}

@test "a window start has the decimals that its grid needs" {
	at=2031-03-04T05:06:00.000000007Z
	starts 2000ms $at 2031-03-04T05:06:00Z
	starts 1500ms $at 2031-03-04T05:06:00.000Z
	starts 1500us $at 2031-03-04T05:06:00.000000Z
	starts 5ns $at 2031-03-04T05:06:00.000000005Z
	starts '--origin 2000-01-01T00:00:00.25 1m' $at 2031-03-04T05:05:00.250Z
	starts '--hop 500ms 100ms' $at 2031-03-04T05:06:00.000Z
}

@test "the floor is true before 1970 and at both ends of the calendar" {
	starts 1w 1969-12-31T23:59:59.999999999Z 1969-12-25T00:00:00Z
	starts 5mo 1969-12-31 1969-08-01T00:00:00Z
	starts week 0001-01-07 0001-01-01T00:00:00Z
	starts year 9999-12-31T23:59:59.999999999Z 9999-01-01T00:00:00Z
}

@test "--origin sets the grid on both sides of it, for weeks and months too" {
	starts '--origin 2040-01-01T00:07 1h' 2031-03-04T05:06 2031-03-04T04:07:00Z
	starts '--origin 2031-03-02 week' 2031-03-01 2031-02-23T00:00:00Z
	starts '--origin 2000-02-28T06:00 quarter' 2031-05-28T05:59 2031-02-28T06:00:00Z
	usage_error 'tsbucket --origin 2000-01-29 1y </dev/null' 28
	usage_error 'tsbucket --origin soon 1h </dev/null' soon
}

@test "--ending puts a boundary in the window before, and shifts the range" {
	starts '--ending month' 2031-03-01 2031-02-01T00:00:00Z
	rows 'ts|n' '2031-03-04|1' '2031-03-04T12:00|2' '2031-03-05|4' >in
	gives 'tsagg --ending --since 2031-03-04 --until 2031-03-05 sum in' sum_n 6
	gives 'tssuppress --ending 1d in | cut -f2' n 1 2
	gives "tsagg --ending -w 'ts == \"2031-03-05\"' -i 1d 'max(ts)' in" 'bucket|max_ts' '2031-03-04T00:00:00Z|2031-03-05'
}

@test "--time-out writes what -F reads" {
	starts '--time-out s 250ms' 1969-12-31T23:59:59.3Z -0.750
	starts '--time-out us 1s' 1970-01-01T00:00:02Z 2000000
	starts '--time-out ns 1d' 9999-12-31 253402214400000000000
	starts "--time-out '%d %b %Y, %s%%' 1d" 1970-01-02T03:00Z '02 Jan 1970, 86400%'
	rows ts 2031-04-01 2031-03-02 >in
	gives 'tsagg -i 1d --time-out %d/%m count in' 'bucket|count' '02/03|1' '01/04|1'
}

@test "--bucket renames the window column in every tool" {
	rows 'bucket|ts' 'logs|2031-03-04T05:00' 'logs|2031-03-05T05:00' >in
	usage_error 'tsagg -i 1d count in' --bucket
	gives 'tsagg --bucket day -i 1d -g bucket count in | tstop --bucket day 1' 'bucket|day|count' 'logs|2031-03-05T00:00:00Z|1'
	bad_data 'tsagg count in' --bucket
}

@test "--since and --until take times and spans, in every tool" {
	rows 'ts|n' '2031-02-28T23:59:59|1' '2031-03-01|2' '2031-03-30T12:00|4' '2031-03-31T11:00|8' '2031-03-31T12:00|16' >in
	sums() { gives "tsagg --omit-header --now 2031-03-31T12:04 $1 sum in" "$2"; }
	sums '--since @month' 30
	sums '--since 1mo' 31
	sums '--since 1d@1d --until @1d' 4
	sums '--until 5m@1h' 7
	sums '--since PT64M' 24
	sums '--since @week' 24
	sums '--since 1932724800' 16
	gives 'tsbucket --since 2031-03-01 --until 2031-03-30T12:00 1d in | cut -f2' n 2
	gives 'tstop --until 2031-03-31 -b n 1 in | cut -f2' n 4
	usage_error 'tsagg --since lately count in' lately
	usage_error 'tsagg --since 1d@ count in' 1d@
	usage_error "printf 'n\n1\n' | tsagg --since 1d count" -t
}

@test "a date whose joined time of day is empty is a bad row, and not midnight" {
	rows 'date|time' '2031-03-04|10:00' '2031-03-04|' >in
	ends_with 1 'tsagg -i 1h count in' '*in:3*no time*'
}

@test "a small bare number is no bound, unless it is 0 or -F is Unix time" {
	rows ts 10 30 >in
	usage_error 'tsagg -t ts --since 2026 count in' '2026*24h'
	gives 'tsagg -t ts --since 0 count in' count 2
	gives 'tsagg -F s --since 24 count in' count 1
	gives 'tsagg -t ts --until 20260101 count in' count 2
}

@test "--time-out knows the directives of strftime, with weeks at the turn of a year" {
	rows ts '2027-01-03 12:00:07' >in
	gives "tsbucket --omit-header -z Europe/Berlin --time-out '%a %A %b %B %C %D %e %g %G %I %j %l %p %u %U %V %w %W %y %Z %:z %%' 1s in" \
		'Sun Sunday Jan January 20 01/03/27  3 26 2026 12 003 12 PM 7 01 53 0 00 27 CET +01:00 %'
}
