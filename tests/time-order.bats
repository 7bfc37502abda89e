#!/usr/bin/env bats
# Times that are read by their file or their machine: the repeated hour, years, and the real clock.
# shellcheck disable=SC2030,SC2031
load helpers

ZONE='--input-zone Europe/Paris'

# night CLOCK...: writes the file `in`, with these local times of the night in which 02:00 to 03:00 comes twice.
night() {
	{ echo ts && printf '2031-10-26 %s\n' "$@"; } >in
}

IN_UTC="tsbucket --omit-header $ZONE --time-out %R 1m"

# steady 'ARGUMENTS': every block size and thread count gives the output, messages and status that are in `want`.
steady() {
	local variant threads
	for variant in . baseline portable; do
		for threads in 1 3; do
			{ bash -c "$BUILD/$variant/bin/$1 -j $threads" 2>messages || echo "exit $?"; } >got
			cat messages >>got
			diff want got | head
		done
	done
}

@test "a fall of half an hour or more within the repeated hour starts the later one" {
	night 01:30 02:00 02:30 02:00 02:30 03:00
	gives "$IN_UTC in | xargs" '23:30 00:00 00:30 01:00 01:30 02:00'
	night 02:10 02:59 02:00 02:59
	gives "$IN_UTC in | xargs" '00:10 00:59 01:00 01:59'
}

@test "jitter, at the edges of the hour too, changes nothing" {
	night 01:59 02:00 01:59 02:01 02:40 02:39 02:00 02:59 03:00 02:59 03:01
	gives "$IN_UTC in | xargs" '23:59 00:00 23:59 00:01 00:40 00:39 01:00 01:59 02:00 01:59 02:01'
}

@test "where the order does not tell, the earlier hour is taken, with one warning" {
	night 01:30 02:00 02:29 02:00 03:00
	notes "$IN_UTC in | xargs" '*in:3:*02:00*earlier' '23:30 00:00 00:29 00:00 02:00'
	night 03:00 02:30 02:00 02:30 02:00 01:30
	notes "$IN_UTC in | xargs" '*in:3:*02:30*earlier' '02:00 00:30 00:00 00:30 00:00 23:30'
	night 02:30 02:00
	notes "$IN_UTC in | xargs" '*in:2:*earlier' '00:30 00:00'
	night 01:30 02:40 02:00 02:40 02:00
	notes "$IN_UTC in | xargs" '*in:6:*second step back*' '23:30 00:40 01:00 01:40 00:00'
}

@test "each series of a file, and each file, has its own order" {
	night 01:30 02:30 02:00 03:00 01:30 02:30 02:00
	gives "$IN_UTC in | xargs" '23:30 00:30 01:00 02:00 23:30 00:30 01:00'
	night 01:30 02:45 && mv in first
	night 02:00
	notes "$IN_UTC first in | xargs" '*first:3:*earlier' '23:30 00:45 00:00'
}

@test "the later hour is the same to filters, ranges, aggregates and a store" {
	night '01:30|1' '02:30|2' '02:00|3' '02:30|4'
	sed -i '1s/$/\tn/; s/|/\t/' in
	gives "$IN_UTC -w 'n > 2' in" '01:00|3' '01:30|4'
	gives "tsagg $ZONE --since 2031-10-26T01:00Z -w 'n != 2' sum in" sum_n 7
	gives "tsagg $ZONE -w 'ts >= \"2031-10-26T01:00Z\"' sum in" sum_n 7
	gives "tstop $ZONE --omit-header -b ts 2 in | cut -f2" 4 3
	tstier init db -a sum raw:forever
	gives "tstier put db $ZONE in && tstier get db --raw --omit-header | cut -c12-16 | xargs" '23:30 00:30 01:00 01:30'
}

@test "a file that is put as it grows has the hours that one put would give it" {
	tstier init db -a count raw:forever
	night 01:30
	for clock in 02:10 02:40 02:05 02:35 03:05; do
		echo "2031-10-26 $clock" >>in
		tstier put db --input-zone Europe/Paris in
	done
	gives 'tstier get db --raw --omit-header | cut -c12-16 | xargs' '23:30 00:10 00:40 01:05 01:35 02:05'
}

@test "a zone that the cell names has its repeated hour too" {
	night '01:30 Europe/Paris' '02:30 Europe/Paris' '02:00 Europe/Paris'
	gives "tsbucket --omit-header --time-out %R -w 'ts != \"\"' 1m in | xargs" '23:30 00:30 01:00'
}

@test "the repeated hour gives the same bytes in blocks of any size, on any threads" {
	awk 'BEGIN {
		print "ts\tn"
		for (minute = 0; minute < 240; minute++) for (i = 0; i < 4; i++)
			printf "2031-10-26 %02d:%02d:%02d\t%d\n", 1 + int(minute / 60) - (minute >= 120), minute % 60, i, minute
	}' >in
	rows 'bucket|count' '23|120' '00|120' '01|120' '02|120' >want
	steady "tsagg $ZONE -i 1h --time-out %H -w 'n - 2 * floor(n / 2) == 1' count in"
	for seed in 1 2 3 4; do
		awk -v seed=$seed 'BEGIN {
			srand(seed); print "ts\tn"; minute = 90
			for (n = 0; n < 400; n++) {
				minute += rand() < 0.15 ? -int(rand() * 60) : int(rand() * 12)
				if (minute < 60 || minute > 220) minute = 60 + int(rand() * 160)
				if (rand() < 0.1) print "-\t" n
				else printf "2031-10-26 %02d:%02d\t%d\n", minute / 60, minute % 60, n
			}
		}' >in
		tsbucket --input-zone Europe/Paris -w 'ts != ""' 1m in >want 2>messages
		cat want >>all
		cat messages >>want
		steady "tsbucket $ZONE -w 'ts != \"\"' 1m in"
	done
	grep -q T01: all
}

@test "times with no year are placed by when each file was last changed" {
	printf '%s h a: x\n' 'Dec 30 09:00:00' 'Jan  2 09:00:00' | tee new >old
	touch -d 2019-01-03 old
	touch -d 2021-01-03 new
	gives 'tsagg -f syslog --omit-header --time-out %Y -i 1y count old new' '2018|1' '2019|1' '2020|1' '2021|1'
	gives "tsagg -f syslog -w 'time < \"2019-06-01\"' count old new" count 2
	gives 'tsagg -f syslog --omit-header --time-out %Y -i 1y --now 2031-02-01 count old' '2030|1' '2031|1'
	tstier init db -a count raw:forever
	gives 'tstier put db -f syslog old && tstier get db --raw --omit-header | cut -c1-4' 2018 2019
	gzip new
	gives 'tsagg -f syslog --omit-header --time-out %Y -i 1y count new.gz' '2020|1' '2021|1'
}

@test "a pipe, and a file from the future, are placed by now" {
	LC_ALL=C date -u '+%b %e %T h a: x' >in
	touch -d 2019-01-03 in
	gives 'cat in | tsagg -f syslog -z UTC --since 1h count' count 1
	touch -d '+3 years' in
	gives 'tsagg -f syslog -z UTC --since 1h --until tomorrow count in' count 1
}

@test "years that jump back within a file stop the run, wherever the blocks end" {
	{ repeat 150 'Jan  2 09:00:00 h a: x' && repeat 5 'Feb  2 09:00:00 h b: x'; } >in
	touch -d 2021-01-03 in
	bad_data "tsagg -f syslog --skip-bad -w 'program == \"a\"' -i 1y count in" 'in:151:*Feb*--now'
	gives 'tsagg -f syslog --now 2021-03-01 -i 1y count in' 'bucket|count' '2021-01-01T00:00:00Z|155'
	for rows in 149 150 151; do
		{ repeat $rows 'Jan  2 09:00:00 h a: x' && repeat 5 'Feb  2 09:00:00 h b: x'; } >in
		touch -d 2021-01-03 in
		{ tsbucket -f syslog 1y in 2>messages || echo "exit $?"; } >want
		cat messages >>want
		steady 'tsbucket -f syslog 1y in'
	done
}

@test "zoneless times are not compared with the clock of a machine that is not on UTC" {
	{ echo ts && TZ=Asia/Tokyo date '+%F %T'; } >in
	export TZ=Asia/Tokyo
	for call in 'tsagg --since 5m count' 'tsagg --until today count' 'tsagg --live -i 1m count' 'tssuppress --since @1d 1h' \
		"tsagg -w 'ts > ago(\"5m\")' count" "tscalc 'fresh=ts > ago(\"5m\")'"; do
		usage_error "$call in" '-z local*-z UTC'
	done
	usage_error 'TZ=Europe/London tsagg --since 5m count in' '-z local'
	gives 'tsagg -z local --since 5m --until now count in' count 1
	gives 'tsagg --input-zone UTC --since 5m --until now count in' count 0
	gives 'tsagg --now now --until 5m count in' count 0
	gives 'tsagg --since 2020-01-01 count in' count 1
	gives 'TZ=UTC0 tsagg --until 5m count in' count 0
}

@test "times that state their zone, or whose format does, are compared with any clock" {
	export TZ=Asia/Tokyo
	gives "{ echo ts; date +%s; } | tsagg --since 5m count" count 1
	gives "{ echo ts; date +%FT%T%z; } | tsagg --since 5m count" count 1
	gives "{ echo '#Fields: date time'; date -u '+%F %T'; } | tsagg --since 5m count" count 1
}
