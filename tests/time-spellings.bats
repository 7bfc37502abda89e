#!/usr/bin/env bats
# The spellings of times that programs write, the -F that messages suggest, and times as people type them.
load helpers

NOW='--now 2031-06-01'

# in_cell_and_line TIME CELL...: each is this time, as a cell and at the start of a log line. Each comes three times,
# so that the reader's cache has a say.
in_cell_and_line() {
	local cell
	for cell in "${@:2}"; do printf '%s\n' "$cell" "$cell" "$cell"; done >cells
	gives "sed '1i ts' cells | tsagg $NOW --omit-header --time-out '%F %T.%f' -i 1ms count" "$1|$((3 * $# - 3))"
	gives "sed 's/\$/ up/' cells | tsagg -f log $NOW --omit-header --time-out '%F %T.%f' -i 1ms -g message count" \
		"up|$1|$((3 * $# - 3))"
}

# column 'OPTIONS' CELL...: prints a command that writes the time of each cell.
column() {
	printf '%s\n' when "${@:2}" >in
	echo "tsbucket --omit-header -t when --time-out '%F %T.%f' $1 1ms in"
}

@test "the times of common logs need no -F" {
	in_cell_and_line '2031-03-04 17:06:07.000' '2031-3-4 17:6:7' '2031-03-04 05:06:07 PM' '4.3.2031, 17:06:07' \
		'04.03.2031 17:06:07' 'Mar 04, 2031 5:06:07 PM' $'Mar 4, 2031, 5:06:07\xe2\x80\xafPM' \
		'Tuesday, March 4th, 2031 at 5:06:07 p.m.' '2031/03/04 - 17:06:07' '2031-Mar-04 17:06:07' \
		'2031 Mar  4 17:06:07' 'Mar/04/2031 17:06:07' 04MAR2031:17:06:07 2031-03-04_17-06-07 20310304170607Z \
		'2031年3月4日 17:06:07' 'Tue 2031-03-04 17:06:07 UTC' '4 Mar 17:06:07'
	in_cell_and_line '2031-03-04 17:06:07.025' '0304 17:06:07.025000' '03-04 17:06:07.025' '4 Mar 2031 17:06:07.025' \
		'[Tue Mar 04 17:06:07.025000 2031]' '04-Mar-2031 17:06:07.025' 04/Mar/2031:17:06:07.025 \
		2031-03-04-17.06.07.025000 20310304-17:6:7:25 '2031-03-04 17:06:07:025' 'Mar 4, 2031 @ 17:06:07.025'
}

@test "zones are read as Go, Java, JavaScript, PHP and date(1) write them" {
	in_cell_and_line '2031-03-04 17:06:07.000' '2031-03-04 17:06:07 +0000 UTC' '2031-03-04 18:06:07 +0100 CET' \
		'2031-03-04 20:06:07 +0300 +03' '2031-03-04T18:06:07+01:00[Europe/Paris]' '2031-03-04T17:06:07Z[UTC]' \
		'2031-03-04T18:06:07+01:00[Europe/Atlantis]' 'Tue, 4 Mar 2031 12:06:07 -0500 (EST)' \
		'Tue Mar 04 2031 18:06:07 GMT+0100 (Central European Standard Time)' \
		'[04-Mar-2031 14:06:07 America/Argentina/Salta]' '2031-03-05 02:06:07 Asia/Tokyo' \
		'Tue Mar  4 05:06:07 PM UTC 2031' 'Tue 04 Mar 2031 05:06:07 PM UTC' 'Tue Mar  4 20:06:07 +03 2031'
	gives "$(column '' '2031-03-04 18:06:07.5 +0100 CET m=+0.000012')" '2031-03-04 17:06:07.500'
	bad_data "$(column '' '2031-03-04 18:06 Europe/Atlantis')" 'Atlantis*zone'
}

@test "long times that differ only in their zone's name are told apart" {
	gives "$(column '' '2031-03-04 12:00:00.000000000 America/Santiago' '2031-03-04 12:00:00.000000000 America/Santarem' \
		'2031-03-04 12:00:00.000000000 America/Argentina/Salta' '2031-03-04 12:00:01.000000000 America/Argentina/Salta' \
		'2031-03-04 12:00:01.000000000 America/Argentina/Xalta') --skip-bad 2>/dev/null | cut -c12-19" \
		15:00:00 15:00:00 15:00:00 15:00:01
}

@test "the start of a message is not taken for part of the time" {
	printf '2031-03-04 %s\n' '05:06:07 up' '05:06:07 -12 dBm' '05:06:07 +0000 GET /' '05:06:07 HTTP/2 on' \
		'15:06:07 AM started' '05:06:07 +0000 (pid 7)' '05:06:07Z[main] up' '05:06:07:192.0.2.1' >in
	gives 'tsbucket --omit-header -f log --time-out %T 1ms in' '05:06:07|up' '05:06:07|-12 dBm' '05:06:07|GET /' \
		'05:06:07|HTTP/2 on' '15:06:07|AM started' '05:06:07|(pid 7)' '05:06:07|[main] up' '05:06:07|192.0.2.1'
}

@test "a month is a time in a cell, a name in a header, and the last choice for the time column" {
	gives "printf 'period\tn\n2031-03\t1\n' | tsbucket 1y" 'bucket|n' '2031-01-01T00:00:00Z|1'
	gives "printf 'k\t2031-03\na\t1\n' | tsagg sum" sum_2031-03 1
	gives "printf 'period\tseen\n2031-03\t2032-01-02\n' | tsbucket 1y" 'period|bucket' '2031-03|2032-01-01T00:00:00Z'
}

@test "seasons, of which only some could be months, stay text" {
	gives "printf '%s\n' season 2010-11 2011-12 2012-13 | tsagg -w 'season != \"2012-13\"' 'max(season)'" max_season 2011-12
}

@test "a Unix time may have an exponent" {
	gives "$(column '' 1.93E9 1.93000000025e+09 193e7)" '2031-02-27 23:06:40.000' '2031-02-27 23:06:40.250' '2031-02-27 23:06:40.000'
	gives "$(column '' 1.930000000001E12)" '2031-02-27 23:06:40.001'
	bad_data "$(column '' 1.9e999)" 9999
}

@test "-F may lack the fraction that it names, and reads PM that it does not" {
	gives "$(column "-F '%d/%m/%Y %T.%f'" '4/3/2031 05:06:07.5' '4/3/2031 05:06:07' '4/3/2031 05:06:07 PM')" \
		'2031-03-04 05:06:07.500' '2031-03-04 05:06:07.000' '2031-03-04 17:06:07.000'
	gives "$(column "-F '%F %I:%M'" '2031-03-04 12:06 PM')" '2031-03-04 12:06:00.000'
	bad_data "$(column "-F '%d/%m/%Y %T.%f'" '4/3/2031 05:06:07.')" -F
}

@test "numbers that could all be years, months, hours or serial days need -F, and both choices work" {
	usage_error "$(column '' 1999 2031)" '-F %Y *-F s'
	gives "$(column '-F %Y' 1999)" '1999-01-01 00:00:00.000'
	gives "$(column '-F s' 1999)" '1970-01-01 00:33:19.000'
	usage_error "$(column '' NA 203103 203112)" '-F %Y%m *-F s'
	usage_error "$(column "$NOW" 2031030405)" '-F %Y%m%d%H *-F s'
	gives "$(column '-F %Y%m%d%H' 2031030405)" '2031-03-04 05:00:00.000'
	usage_error "$(column '' 47911 47911.5)" '-F serial *-F s'
	usage_error "printf 'date\n2031030405\n' | tssuppress $NOW 1d" '-F %Y%m%d%H'
	usage_error "printf 'date\n2031\n' | tssuppress 1d" '-F %Y *-t'
}

@test "numbers that could all be dates of 6 or 8 digits need -F, and each layout that fits is offered" {
	usage_error "$(column '' 310304 991231)" 'give -F %y%m%d for dates, or -F s'
	usage_error "$(column '' 250131 010231)" 'give -F %d%m%y for dates'
	usage_error "$(column '' 010203)" 'give -F %y%m%d or -F %d%m%y or -F %m%d%y for dates'
	usage_error "$(column '' 31012031 01022031)" 'give -F %d%m%Y for dates'
	usage_error "$(column '' 01312031)" 'give -F %m%d%Y for dates'
	gives "$(column '-F %y%m%d' 310304)" '2031-03-04 00:00:00.000'
	gives "$(column '-F %d%m%Y' 01022031)" '2031-02-01 00:00:00.000'
	gives "$(column '-F s' 310304)" '1970-01-04 14:11:44.000'
}

@test "counts of seconds that are not all dates of one length and layout stay Unix times" {
	gives "$(column '' 250131 251399) | cut -c1-10" 1970-01-03 1970-01-03
	gives "$(column '' 10203 250131) | cut -c1-10" 1970-01-01 1970-01-03
	gives "$(column '' 310304.5) | cut -c1-10" 1970-01-04
	gives "$(column '' 31015000) | cut -c1-10" 1970-12-25
}

@test "a few fresh Unix times are not taken for hours" {
	gives "$(column '--now 2034-06-01' 2031030405 2031030406) | cut -c1-10" 2034-05-12 2034-05-12
	usage_error "$(column '--now 2034-06-01' 1950010100 1950010101)" '-F %Y%m%d%H'
}

@test "one number of another kind among the first rows shows Unix times" {
	gives "$(column '' 1999 2100) | cut -c12-19" 00:33:19 00:35:00
	gives "$(column '' 2031030405 2031030465) | cut -c1-10" 2034-05-12 2034-05-12
}

@test "-F serial reads a spreadsheet's days in the input zone, rounded as they were meant" {
	gives "$(column '-F serial' 47911 47911.25 47911.041666666664 47911.08333 47911,5 47911.000005787 47911.999999999)" \
		'2031-03-04 00:00:00.000' '2031-03-04 06:00:00.000' '2031-03-04 01:00:00.000' '2031-03-04 02:00:00.000' \
		'2031-03-04 12:00:00.000' '2031-03-04 00:00:00.500' '2031-03-05 00:00:00.000'
	gives "$(column '-F serial --input-zone Asia/Tokyo' 47911.5)" '2031-03-04 03:00:00.000'
	gives "printf 'ts\n2031-03-04T06:10\n2031-03-04\n' | tsbucket --time-out serial 1h" bucket 47911.25 47911
}

@test "every suggested -F reads the whole cell, and one of them gives the time that was meant" {
	local cell meant message format times suggested=0
	while IFS=$'\t' read -r cell meant; do
		printf 'when\n%s\n' "$cell" >in
		message=$(tsbucket -t when 1s in 2>&1) && continue
		times=
		while [[ $message =~ -F\ \'([^\']*)\'(.*) ]]; do
			format=${BASH_REMATCH[1]} message=${BASH_REMATCH[2]}
			echo "$cell: $format"
			times+=$(tsbucket -t when -F "$format" --time-out '%F %T' 1s in)
		done
		[ -n "$times" ] || continue
		[[ $times == *"$meant"* ]]
		suggested=$((suggested + 1))
	done < <(awk -v seed="${SEED:-1}" -v count="${COUNT:-200}" -f "$ROOT/tests/generate/spellings.awk")
	[ "$suggested" -ge 100 ]
}

@test "a suggestion leaves out the orders that cannot be, and any word that might matter" {
	bad_data "$(column '' '31/06/09 20:10:40')" " (give -F '%y/%m/%d %H:%M:%S';"
	bad_data "$(column '' 10.25.2031)" " (give -F '%m.%d.%Y';"
	bad_data "$(column '' '10.30 16:49:06')" " (give -F '%m.%d %H:%M:%S';"
	bad_data "$(column '' '03/04/2031 10:00 CEST')" --input-zone
	bad_data "$(column '' '03/04/2031 3:00 nachm.')" " (-F gives"
}

@test "bounds may be days, times of day and spans as people say them" {
	rows 'ts|n' '2031-03-03T12:00|1' '2031-03-04T09:00|2' '2031-03-04T11:30|4' '2031-03-04T13:00|8' >in
	sums() { gives "tsagg --omit-header --now 2031-03-04T12:00 $1 sum in" "$2"; }
	sums '--since yesterday --until today' 1
	sums '--since Today --until now' 6
	sums '--since 10:30 --until tomorrow' 12
	sums "--since 'yesterday 1:00 PM' --until '12:30 PM'" 6
	for since in -1h now-1h "'1 hour ago'" "'45 minutes ago'" -30m@1h; do sums "--since $since" 12; done
	sums '-z Pacific/Kiritimati --input-zone UTC --since today' 15
	usage_error 'tsagg --since 25:00 count in' 'time of day'
	usage_error "tsagg --since '1 fortnight ago' count in" interval
}

@test "today starts at midnight on a day of 23 hours" {
	rows ts 2031-03-29T22:59Z 2031-03-29T23:00Z >in
	gives 'tsagg -z Europe/Paris --now 2031-03-31T00:30 --since yesterday count in' count 1
}

@test "intervals may have long names, spaces and capitals" {
	rows ts 2031-08-14T15:47:31Z >in
	for interval in 90min '90 minutes' '1 hour 30 mins' 1H30m '5400 Seconds' 5400S; do
		gives "tsbucket --omit-header '$interval' in" 2031-08-14T15:00:00Z
	done
	for interval in 1D '1 day' 24hrs 1W '1 week'; do
		gives "tsbucket --omit-header '$interval' in" 2031-08-14T00:00:00Z
	done
	gives "tsbucket --omit-header '3 months' in" 2031-07-01T00:00:00Z
	for interval in '1 M' 1MS '5 5m' '5 ' '1 minute 1 hour'; do usage_error "tsbucket '$interval' in" "$interval"; done
}
