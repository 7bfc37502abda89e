#!/usr/bin/env bats
# tstier: the policy, rolling up, dropping, and what get answers.
# shellcheck disable=SC2016
load helpers
load tier/helpers

BINS='bucket|resolution|count|sum_v'

@test "each verb has its help, and a usage error says what is wrong" {
	for verb in init put roll get status check repair; do
		tstier --help | grep -q "^  $verb DIR"
		tstier "$verb" --help | grep -q "^usage: tstier $verb "
		usage_error "tstier $verb" 'DIR is missing'
	done
	usage_error 'tstier' 'VERB is missing'
	usage_error 'tstier list db' '"list" is no verb'
	usage_error 'tstier roll db more' '"more" is one operand too many'
	bad_data 'tstier get db' 'db: No such file*init'
	mkdir db
	bad_data 'tstier put db </dev/null' 'db is no store'
	[ -z "$(ls db)" ]
}

@test "init refuses a policy that cannot work, and makes nothing" {
	usage_error 'tstier init db' 'TIER is missing'
	usage_error 'tstier init db 5m:1d' 'must be raw'
	usage_error 'tstier init db raw:1d raw:2d' 'only the first'
	usage_error 'tstier init db raw' 'needs a retention'
	usage_error 'tstier init db raw:14d 1h:6m' 'under a day (6m is minutes; for months write 6mo)'
	usage_error 'tstier init db raw:23h' 'under a day'
	usage_error 'tstier init db raw:20' 'needs a retention'
	usage_error 'tstier init db raw:1d soon:1y' 'neither raw nor an interval'
	usage_error 'tstier init db raw:1d 7m:1y' 'does not divide a day'
	usage_error 'tstier init db raw:1d 1mo:1y' 'does not divide a day'
	usage_error 'tstier init db raw:1d 2m:1y 5m:1y' 'no multiple'
	usage_error 'tstier init db raw:1d 1h:1y 60m:1y' 'no multiple'
	usage_error 'tstier init db raw:40d 5m:1GB 1h:1mo' 'shorter retention'
	usage_error 'tstier init db raw:forever 5m:99y' 'shorter retention'
	usage_error "tstier init db \$'raw:1d:\\e[2J'" 'x1b*control character'
	for list in avg 'p95(v)' total 'r=sum(a)/count' 'count,last(v)'; do
		usage_error "tstier init db -a '$list' raw:1d" 'cannot be combined'
	done
	usage_error "tstier init db -a 'avg(a,b)' raw:1d" 'store sum(a,b) and count(a,b), from which'
	usage_error "tstier init db -g 'k=lower(' raw:1d" '--group'
	[ ! -e db ]
	gives "tstier init db -a 'COUNT, sum(%user), e=sum(s>=500)' raw:30d 5m:1mo 1h:1.5GiB"
}

@test "init leaves a folder of other files alone, and makes a private one" {
	mkdir mine
	touch mine/notes
	usage_error 'tstier init mine raw:1d' 'not empty: it holds notes'
	[ "$(ls mine)" = notes ]
	umask 022
	tstier init db raw:1d
	notes "rows 'ts|v' '2031-03-04|1' 'soon|2' | tstier put db --reject bad" '*left out 1 bad row*'
	gives 'find db bad -prune -perm 700 -o -perm 600' db bad
	mkdir -m 750 shared
	(umask 027 && tstier init shared raw:1d && rows ts 2031-03-04 | tstier put shared)
	[ -z "$(find shared ! -perm 640 ! -perm 750)" ]
}

@test "init on a store changes retentions and purposes, and nothing else" {
	tstier init db -t ts -a count,sum raw:1d 1h:1y
	put '04T10:00|1' '04T11:30|2'
	for change in '-t v' '-g v' '--series v' '-a count' '--delay 1h' --unique; do
		usage_error "tstier init db $change raw:2d 1h:1y" 'but not --'
	done
	usage_error 'tstier init db raw:2d 2h:1y' 'but not the resolutions'
	usage_error 'tstier init db raw:2d' 'but not the resolutions'
	gives "tstier init db -t ts 'raw:5GB:audit: legal' 60m:forever"
	gives 'tstier status db' 'tier|retention|purpose|since|until|rows|bytes|files' \
		'raw|5GB|audit: legal|2031-03-04T10:00:00Z|2031-03-04T11:30:01Z|2|51|1' '1h|forever||||0|0|0'
}

@test "get takes each stretch from the tier that has it, and labels it" {
	tstier init db -a count,sum raw:14d 5m:1y 1h:forever
	gives 'tstier get db' 'bucket|resolution|count'
	put '04T09:01|1' '04T09:31|2' '04T10:02|4' '04T10:21|8' '04T10:21|16'
	roll 04T10:29
	gives 'tstier get db --tier 1h' "$BINS" '2031-03-04T09:00:00Z|1h|2|3' '2031-03-04T10:00:00Z|5m|1|4' \
		'2031-03-04T10:21:00Z|raw|2|24'
	put '04T09:02|32'
	gives 'tstier get db --tier 1h --until 2031-03-04T10:00' "$BINS" '2031-03-04T09:01:00Z|raw|1|1' \
		'2031-03-04T09:02:00Z|raw|1|32' '2031-03-04T09:30:00Z|5m|1|2'
	gives 'tstier get db -i 1d' "$BINS" '2031-03-04T00:00:00Z|1d|6|63'
	roll 04T12:00
	gives 'tstier get db --tier 60m' "$BINS" '2031-03-04T09:00:00Z|1h|3|35' '2031-03-04T10:00:00Z|1h|3|28'
	usage_error 'tstier get db --tier 2h' 'the tiers are raw, 5m, 1h'
	usage_error 'tstier get db --raw -i 1h' 'do not go together'
}

@test "get -i writes whole windows of any length, from whatever can make them" {
	tstier init db -a count,sum raw:2d 1h:forever
	put '02T23:30|1' '03T00:30|2' '20T10:00|4' '20T10:08|8'
	roll 20T12:00
	gives 'tstier get db -i month' "$BINS" '2031-03-01T00:00:00Z|1mo|4|15'
	gives 'tstier get db -i week --until 2031-03-04' "$BINS" '2031-02-24T00:00:00Z|7d|1|1' '2031-03-03T00:00:00Z|7d|1|2'
	gives 'tstier get db -i 1d --since 2031-03-02T12:00 --until 2031-03-20T01:00' "$BINS" \
		'2031-03-03T00:00:00Z|1d|1|2' '2031-03-20T00:00:00Z|1d|2|12'
	gives 'tstier get db -i 8m' "$BINS" '2031-03-02T23:00:00Z|1h|1|1' '2031-03-03T00:00:00Z|1h|1|2' \
		'2031-03-20T10:00:00Z|8m|1|4' '2031-03-20T10:08:00Z|8m|1|8'
	gives 'tstier get db --tier raw --until 2031-03-20' "$BINS"
}

@test "bins give what tsagg gives on the rows, for computed keys and named statistics too" {
	local list='count, sum(%cpu), min(%cpu), hist(%cpu), max(note), slow=sum(`%cpu`>50), count(note)'
	awk 'BEGIN { print "host\tts\t%cpu\tnote"
		for (i = 0; i < 30000; i++) print "#H" i % 3 "\t" 1930000000 + i * 7919 % 400000 "\t" i % 977 / 10 "\t" (i % 5 ? "n" i : "") }' >in
	tstier init db -g 'h=lower(host)' -a "$list" raw:2d 10m:3d 2h:forever
	tstier put db in
	tstier roll db --now 1930390000
	tsagg -i 6h -g 'h=lower(host)' "resolution='6h', $list" in >want
	tstier get db -i 6h | diff - want
	tstier get db -i 6h -j 1 | cmp - want
}

@test "a dry run lists the work and changes nothing, and neither does a second roll" {
	tstier init db -a count,sum raw:1d 1h:forever
	put '01T10:00|1' '04T10:00|2'
	before=$(fingerprint db)
	gives 'tstier roll db --dry-run --now 2031-03-04T12:00' 'action|tier|since|until' \
		'roll|1h|2031-03-01T10:00:00Z|2031-03-01T11:00:00Z' 'roll|1h|2031-03-04T10:00:00Z|2031-03-04T11:00:00Z' \
		'drop|raw|2031-03-01T00:00:00Z|2031-03-02T00:00:00Z'
	[ "$(fingerprint db)" = "$before" ]
	roll 04T12:00
	before=$(fingerprint db)
	roll 04T12:00
	[ "$(fingerprint db)" = "$before" ]
}

@test "a dropped day takes no more rows, but an old day that never had any does" {
	tstier init db -a count,sum raw:1d 1h:forever
	put '01T10:00|1' '03T10:00|2'
	roll 20T00:00
	bad_data "put '03T23:59|8'" 'input: 1 row from 2031-03-03T23:59:00Z on *raw rows of that day were dropped*--skip-bad'
	put '02T10:00|4'
	holds 3 7
	roll 20T00:00
	holds 3 7
	gives 'tstier get db --raw' 'ts|v'
}

@test "a size drops the oldest days, and never today's" {
	tstier init db -a count,sum raw:60B 1h:forever
	put '01T10:00|1' '02T10:00|2' '03T10:00|4' '04T10:00|8'
	roll 04T12:00
	gives 'tstier get db --raw | tsagg --omit-header sum' 12
	tstier init db raw:1B 1h:1B
	roll 04T12:00
	holds 1 8
}

@test "each tier keeps to its own retention, though a finer one lasts longer" {
	tstier init db -a count,sum,increase raw:1GB 5m:2d 1h:forever
	put '01T10:00|1' '01T11:00|2' '09T10:00|4'
	roll 09T12:00
	gives 'tstier get db --tier 5m --omit-header' '2031-03-09T10:00:00Z|5m|1|4|2'
	gives 'tstier get db -i 30m --until 2031-03-02 | cut -f 2,4' 'resolution|sum_v' '30m|1' '30m|2'
	put '01T11:30|3'
	local want=('2031-03-01T00:00:00Z|1d|3|6|2' '2031-03-09T00:00:00Z|1d|1|4|1')
	for step in true 'roll 09T12:00' 'tstier init db raw:2d 5m:2d 1h:forever && roll 09T12:00'; do
		gives "$step && tstier get db -i 1d --omit-header" "${want[@]}"
	done
	gives 'tstier status db | cut -f 1,6' 'tier|rows' 'raw|1' '5m|1' '1h|3'
	rm -r db
	tstier init db -a count,sum raw:forever 1h:1B
	put '01T10:00|1' '09T10:00|4'
	roll 09T12:00
	gives 'tstier get db --tier 1h | cut -f 4' sum_v 4
	gives 'tstier get db -i 1y | cut -f 4' sum_v 5
}

@test "a late reading changes the next step, in a later day too" {
	tstier init db -a increase raw:3d 1h:forever
	put '01T10:00|100' '03T10:00|150'
	roll 03T12:00
	put '01T23:00|400'
	local want=('bucket|resolution|increase_v' '2031-03-01T00:00:00Z|1d|300' '2031-03-03T00:00:00Z|1d|150')
	gives 'tstier get db -i 1d' "${want[@]}"
	roll 20T00:00
	gives 'tstier get db -i 1d' "${want[@]}"
	bad_data "put '02T10:00|1'" 'of that day or a later one were dropped'
}

@test "a counter keeps its base through jitter and drops, also with only a raw tier" {
	for tiers in 'raw:1d 1h:forever' raw:1d; do
		rm -rf db
		gives "tstier init db -a increase $tiers"
		gives "put '01T10:00|100' '01T11:00|99' && roll 09T00:00 && put '09T10:00|98' && roll 20T00:00"
		put '20T10:00|105'
		gives 'tstier get db -i 1d --since 2031-03-10' 'bucket|resolution|increase_v' '2031-03-20T00:00:00Z|1d|5'
	done
}

@test "mixed series are refused by put, and never stop a roll" {
	tstier init db -a 'increase(v)' raw:1d 1h:forever
	usage_error "rows 'ts|pod|v' '2031-03-01|a|1' | tstier put db" 'counters need --series'
	bad_data "put '01T10:00|1' '01T10:00|2'" 'two different readings'
	put '01T10:00|10' '01T10:01|30'
	bad_data "put '01T10:01|20' '01T10:02|35'" 'two different readings'
	rows 'ts|v' '2031-03-01T10:01Z|20' '2031-03-01T10:02Z|35' | tstier put db --skip-bad
	notes 'roll 01T12:00' '*two different readings at 2031-03-01T10:01:00Z*'
	put '01T10:03|35'
	for minute in {10..29}; do put "02T10:$minute|$((minute % 2 * 80))"; done
	bad_data "put '02T10:30|0'" 'drops in 10 of its 20 steps'
	for minute in {30..59}; do rows "2031-03-02T10:${minute}Z|$((minute % 2 * 80))"; done | tstier put db -c ts,v --skip-bad
	roll 09T00:00
	gives 'tstier get db' 'bucket|resolution|increase_v' '2031-03-01T10:00:00Z|1h|25' '2031-03-02T10:00:00Z|1h|2000'
}

@test "readings that come in any order, between rolls, give the steps that tsagg finds" {
	awk 'BEGIN { srand(7)
		for (i = 0; i < 3000; i++) {
			pod = int(rand() * 4); luck = rand()
			c[pod] = luck < 0.01 ? 3 : luck < 0.03 ? c[pod] * 0.95 : c[pod] + 10
			part = sprintf("part.%02d", i / 100 + (rand() < 0.05 ? rand() * 4 : 0))
			if (!seen[part]++) print "ts\tapp\tpod\tc\td" >part
			print 1930000000 + i * 300 "\t" pod % 2 "\t" pod "\t" c[pod] "\t" (luck < 0.5 ? i : "") >part
		} }'
	tstier init db -g app --series pod -a count,increase raw:3d 15m:5d 1h:forever
	local parts=()
	for part in part.*; do
		parts+=("$part")
		tstier put db "$part"
		tsagg -i 1h -g app --series pod "resolution='1h',count,increase" "${parts[@]}" 2>/dev/null >want
		tstier get db -i 1h | diff - want
		tstier roll db --now $((1930000000 + ${#parts[@]} * 30000))
		tstier get db -i 1h | diff - want
	done
	grep -q '^dropped.15m' db/manifest
}

@test "a put every five minutes leaves few files, and writes little more than its rows" {
	tstier init db -a count,sum raw:14d 5m:1y 1h:forever
	for ((step = 0; step < 200; step++)); do
		printf 'ts\tv\n%d\t1\n' $((1930003200 + step * 300)) | tstier put db
		tstier roll db --now $((1930003500 + step * 300))
		cat db/manifest >>manifests
	done
	holds 200 200
	is_tidy db
	[ "$(find db -type f | wc -l)" -lt 40 ]
	# The rows of every raw file that was ever listed.
	[ "$(awk '$1 == "file" && $2 == "raw" && !seen[$5]++ { n += $6 } END { print n }' manifests)" -lt 1600 ]
}

@test "a store of version 1 opens, and goes on" {
	cp -R "$ROOT/tests/tier/version-1" db
	gives 'tstier check db'
	gives 'tstier get db -i 1d' 'host|bucket|resolution|count|sum_ms|hist_ms|increase_sent' \
		'a|2031-03-01T00:00:00Z|1d|2|30.5|{10:1,20.5:1}|50' 'b|2031-03-02T00:00:00Z|1d|1|7|{7:1}|' \
		'a|2031-03-09T00:00:00Z|1d|2|3|{1:1,2:1}|20'
	cp "$ROOT/tests/tier/version-1.tsv" log
	rows '2031-03-10T10:00:00Z|b|4|15' >>log
	gives 'tstier put db log && roll 20T00:00 && tstier check db'
	gives 'tstier get db --since 2031-03-09 --omit-header' 'a|2031-03-09T10:00:00Z|1h|1|1|{1:1}|10' \
		'a|2031-03-09T12:00:00Z|1h|1|2|{2:1}|10' 'b|2031-03-10T10:00:00Z|1h|1|4|{4:1}|6'
}

@test "a store of a newer version is refused by every verb, and left as it is" {
	mkdir db
	touch db/lock
	rows 'version|3' 'anything' >db/manifest
	before=$(fingerprint db)
	for verb in 'init db raw:1d' 'put db </dev/null' 'roll db' 'get db' 'status db' 'check db' 'repair db'; do
		bad_data "tstier $verb" 'format version 3, and needs a newer tstier'
	done
	[ "$(fingerprint db)" = "$before" ]
}

@test "the manual's crontab works through sh, as cron would hand it over" {
	tstier init db -g host raw:14d 5m:13mo 1h:forever
	yesterday=$(rows t $(($(date +%s) - 86400)) | tsbucket --omit-header --time-out %d.%m.%Y 1d)
	printf 'ts,host,cpu\n%s 10:00,a,1\n%s 10:30,a,2\n' "$yesterday" "$yesterday" >cpu.csv
	# Cron ends a command at the first % without a backslash.
	sed -n '/^\.Sh CRONTAB/,/^\.Ed/p' "$ROOT/man/tstier.1" | grep '^[*0-9]' |
		sed -E 's/\\e/\\/g; s/^([^ ]+ +){5}//; s/([^\\])%.*/\1/; s/\\%/%/g' >commands
	[ "$(wc -l <commands)" -eq 3 ]
	while read -r COMMAND; do
		export COMMAND
		gives 'HOME=$PWD sh -c "$COMMAND" </dev/null'
	done <commands
	gives 'cut -f 1,3- cpu-????-??-??.tsv' 'host|resolution|avg_cpu' 'a|1h|1.5'
}

@test "integrals hold through bins and days with no rows, in any order of puts and rolls" {
	awk 'BEGIN { srand(3); t = 1930003200
		for (i = 0; i < 70; i++) {
			t += rand() < 0.04 ? 150000 : 1 + int(rand() * 5000)
			part = sprintf("part.%02d", i / 10 + (rand() < 0.1))
			if (!seen[part]++) print "ts\tm\tw" >part
			print t "\t" int(rand() * 2) "\t" (rand() < 0.1 ? "" : int(rand() * 90) - 9) >part
			print t >("end." part)
		} }'
	for tiers in 'raw:5d 30m:6d 1h:forever' raw:forever; do
		rm -rf db
		gives "tstier init db -g m -a 'count,integral(w)' $tiers"
		local parts=() end
		for part in part.*; do
			parts+=("$part")
			end=$((($(cat "${parts[@]/#/end.}" | sort -n | tail -n 1) / 3600 + 30) * 3600))
			tsagg -i 1h -g m --until $end --now $end 'count,integral(w)' "${parts[@]}" >want
			for step in "put db $part" "roll db --now $((end - 90000))"; do
				gives "tstier $step"
				tstier get db -i 1h --until $end --now $end | cut -f 1,2,4- | diff want -
			done
			tstier get db --until $end --now $end | tsagg -m -i 1h -g m 'count,integral(w)' | diff want -
		done
	done
}
