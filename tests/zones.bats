#!/usr/bin/env bats
# Time zones: the grid, the output, and times that carry none.
load helpers

# windows 'ARGUMENTS' TIME...: prints a command that writes the window starts of these times.
windows() {
	echo "echo ts ${*:2} | xargs -n 1 | tsbucket --omit-header $1"
}

@test "-z is the zone of the grid, the output and bare times" {
	gives "$(windows '-z America/St_Johns 1d' 2031-01-10T03:29:59Z 2031-01-10T00:00 2031-07-10T02:30Z)" \
		2031-01-09T00:00:00-03:30 2031-01-10T00:00:00-03:30 2031-07-10T00:00:00-02:30
}

@test "a zone other than UTC writes its offset, even when that is zero" {
	gives "$(windows '-z Europe/London 1d' 2031-01-10)" 2031-01-10T00:00:00+00:00
}

@test "a zone may be an offset or local" {
	gives "$(windows '-z -09:30 1d' 2031-01-10T09:00Z)" 2031-01-09T00:00:00-09:30
	gives "export TZ=Asia/Seoul; $(windows '-z local 1d' 2031-01-10T15:00Z)" 2031-01-11T00:00:00+09:00
	gives "export TZ=EST5EDT,M3.2.0,M11.1.0; $(windows '-z local 1d' 2031-07-10T03:00Z)" 2031-07-09T00:00:00-04:00
}

@test "an unknown zone is a usage error" {
	for zone in Mars/Olympus Europe '' +25:00 zone.tab; do
		usage_error "$(windows "-z '$zone' 1d")" "$zone"
		usage_error "$(windows "--input-zone '$zone' 1d")" "$zone"
	done
}

@test "--input-zone applies to bare times only, and not to Unix time or options" {
	gives "$(windows '--input-zone Asia/Seoul --since 2031-01-10T02:00 1h' 2031-01-10T10:00 2031-01-10T11:00 2031-01-10T11:00Z)" \
		2031-01-10T02:00:00Z 2031-01-10T11:00:00Z
	gives "$(windows '--input-zone Asia/Seoul 1s' 1000000000)" 2001-09-09T01:46:40Z
	gives "$(windows '--input-zone Asia/Seoul 1h' 20310110)" 2031-01-09T15:00:00Z
	gives "$(windows '--input-zone Asia/Seoul -F %d.%m.%Y 1h' 10.01.2031)" 2031-01-09T15:00:00Z
}

@test "times under #Fields: are UTC unless --input-zone says otherwise" {
	printf '#Fields: date time\n2031-01-10 20:00:00\n' >in
	gives 'tsbucket -z Asia/Seoul 1h in' bucket 2031-01-11T05:00:00+09:00
	gives 'tsbucket -z Asia/Seoul --input-zone Asia/Seoul 1h in' bucket 2031-01-10T20:00:00+09:00
}

@test "a repeated local time is the earlier, noted once, and a skipped one has the old offset" {
	notes "$(windows '--input-zone America/Chicago 1m' 2021-03-14T02:30 2021-11-07T01:10 2021-11-07T01:20)" '*:3:*01:10*' \
		2021-03-14T08:30:00Z 2021-11-07T06:10:00Z 2021-11-07T06:20:00Z
	[ "$(wc -l <.stderr)" = 1 ]
}

@test "an abbreviation tells the repeated hour apart, and must be the zone's at that time" {
	rows ts '2021-11-07 01:30 CDT' '2021-11-07 01:30 CST' 'Sun, 04 Jul 2021 12:00:00 CDT' >in
	gives 'tsbucket --input-zone America/Chicago 1m in' bucket 2021-11-07T06:30:00Z 2021-11-07T07:30:00Z 2021-07-04T17:00:00Z
	bad_data "sed '4s/CDT/CST/' in | tsbucket -z America/Chicago 1m" ':4:*CST'
	bad_data 'tsbucket -z Europe/Paris 1m in' ':2:*CDT'
}

@test "a repeated grid time counts twice under a day, and once from a day up" {
	gives "$(windows '-z America/Havana 12h' 2021-11-07T04:30Z 2021-11-07T05:30Z)" \
		2021-11-07T00:00:00-04:00 2021-11-07T00:00:00-05:00
	gives "$(windows '-z America/Havana 24h' 2021-11-07T05:30Z)" 2021-11-07T00:00:00-04:00
	gives "$(windows '-z America/Havana month' 2020-11-01T05:30Z)" 2020-11-01T00:00:00-04:00
}

@test "a skipped grid time falls at the change, even when a whole day is skipped" {
	gives "$(windows '-z America/Chicago --origin 2000-01-01T02:30 1d' 2021-03-14T07:59:59Z 2021-03-14T08:00Z)" \
		2021-03-13T02:30:00-06:00 2021-03-14T03:00:00-05:00
	gives "$(windows '-z Pacific/Apia 1d' 2011-12-30T09:59:59Z 2011-12-30T10:00Z)" \
		2011-12-29T00:00:00-10:00 2011-12-31T00:00:00+14:00
}

@test "a zone's rules hold in the far future, and its mean time in the far past survives a pipe" {
	gives "$(windows '-z Europe/Paris 1d' 9000-07-01T12:00Z 9000-01-01T12:00Z)" 9000-07-01T00:00:00+02:00 9000-01-01T00:00:00+01:00
	gives "$(windows '-z America/Chicago 1d' 1800-01-01T12:00Z) | tsagg -c bucket -z America/Chicago -i 1d --time-out '%F %T' count" \
		'bucket|count' '1800-01-01 00:00:00|1'
}

@test "spans of days follow the calendar, and @ floors in the zone" {
	rows 'ts|n' '2021-11-06T05:00Z|1' '2021-11-06T17:00Z|2' '2021-11-06T18:00Z|4' '2021-11-07T05:00Z|8' >in
	for range in '--since 1d:14' '--since 24h:12' '--since 1d@1d --until @1d:7'; do
		gives "tsagg -z America/Chicago --now 2021-11-07T12:00 ${range%:*} sum in" sum_n "${range#*:}"
	done
}

@test "a hopping window of a day ends on the calendar, and a shorter one in elapsed time" {
	gives "$(windows '-z America/Chicago --hop 12h 1d' 2021-11-08T05:30Z)" 2021-11-07T00:00:00-05:00 2021-11-07T12:00:00-06:00
	gives "$(windows '-z America/Chicago --hop 1d 3h' 2021-11-07T07:59Z 2021-11-07T08:00Z)" 2021-11-07T00:00:00-05:00
}

@test "buckets with an offset keep it through tsagg and tstop, in the order of time" {
	rows ts 2021-11-07T07:10Z 2021-11-07T06:10Z 2021-11-07T07:20Z >in
	gives 'tsbucket -z America/Chicago 1h in | tsagg count' 'bucket|count' '2021-11-07T01:00:00-05:00|1' '2021-11-07T01:00:00-06:00|2'
	gives 'tsbucket -z Europe/Paris 1h <<<$'"'ts\n2021-10-31T00:10Z\n2021-10-31T01:10Z'"' | tstop 1' bucket 2021-10-31T02:00:00+01:00
}

@test "buckets with an offset need -z to be windowed again" {
	rows bucket 2031-01-10T00:00:00+00:00 2031-07-10T00:00:00+01:00 >in
	for call in 'tsbucket 1mo' 'tsagg -i 1mo count' 'tssuppress 1mo'; do
		usage_error "$call in" -z
	done
	gives 'sed 2q in | tsbucket 1mo' bucket 2031-01-01T00:00:00Z
	gives 'tsbucket -z UTC 1d in' bucket 2031-01-10T00:00:00Z 2031-07-09T00:00:00Z
}
