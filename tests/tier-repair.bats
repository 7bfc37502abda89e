#!/usr/bin/env bats
# tstier repair, and stores of version 1.
# shellcheck disable=SC2016
load helpers
load tier/helpers

REPORT='outcome|file|since|until|rows'

# Two rolled days and one that is not, from a log.
three_days() {
	tstier init db -a "${1-count,sum}" raw:5d 5m:9d 1h:forever
	rows 'ts|v' '2031-03-01T10:00Z|1' '2031-03-02T10:00Z|2' '2031-03-02T11:00Z|4' >log
	tstier put db log
	roll 02T23:00
	rows '2031-03-03T10:00Z|8' >>log
	tstier put db log
}

@test "repair changes nothing in a sound store" {
	three_days
	before=$(fingerprint db)
	gives 'tstier repair db'
	[ "$(fingerprint db)" = "$before" ]
}

@test "with an old, damaged or missing manifest no writer deletes anything, and repair finds the last state" {
	three_days
	cp db/manifest old
	rows 'ts|v' '2031-03-04|16' | tee more | tstier put db --source b
	roll 07T12:00
	mv db sound
	for harm in 'cp old db/manifest' 'echo >>db/manifest' ': >db/manifest' 'rm db/manifest'; do
		rm -rf db && cp -R sound db
		sh -c "$harm"
		before=$(fingerprint db)
		for call in 'put db more' 'roll db' 'check db'; do bad_data "tstier $call" 'tstier repair'; done
		gives 'tstier status db 2>&1 | grep -c "tstier repair" || true' 1
		[ "$(fingerprint db)" = "$before" ]
		gives 'tstier repair db' "$REPORT" 'made again|manifest|||'
		gives 'tstier check db && tstier put db log && tstier put db --source b more'
		diff <(tstier status sound) <(tstier status db)
		holds 5 31
		is_tidy db
	done
}

@test "whichever file is damaged or lost, repair lets puts and retention go on, and no row counts twice" {
	three_days count,sum,increase
	mv db sound
	for file in $(cd sound && find . -type f ! -name lock); do
		for harm in 'echo 1 >db/$0' 'rm db/$0'; do
			rm -rf db && cp -R sound db
			sh -c "$harm" "$file"
			tstier repair db | grep -qF "${file#./}"
			tstier check db
			tstier put db log
			gives 'roll 20T00:00 && tstier get db --raw' 'ts|v'
			holds 4 15
		done
	done
}

@test "repair moves damaged files aside, makes bins again, and lists what is lost" {
	three_days count,sum,increase
	rows=$(echo db/raw/2031-03-02.*) new=$(echo db/raw/2031-03-03.*) bins=$(echo db/5m/2031-03-01.*)
	echo junk | tee -a "$rows" >>"$bins"
	rm "$new"
	gives 'tstier repair db' "$REPORT" "lost, but in bins|${rows#db/}|2031-03-02T10:00:00Z|2031-03-02T11:00:01Z|2" \
		"lost|${new#db/}|2031-03-03T10:00:00Z|2031-03-03T10:00:01Z|1" \
		"made again|${bins#db/}|2031-03-01T10:00:00Z|2031-03-02T00:00:00Z|1"
	gives 'cat db/damaged/* | grep -c junk' 2
	holds 3 7
	notes 'tstier put db log' '*left out 3 rows from before the repair*'
	gives 'roll 20T00:00 && tstier get db -i 1y --omit-header' '2031-01-01T00:00:00Z|1y|4|15|7'
}

@test "bins that nothing finer can give come from a coarser tier, or are listed as lost" {
	three_days
	roll 08T00:00
	rm db/5m/2031-03-01.*
	gives 'tstier repair db --omit-header | cut -f 1,3' 'lost, but in bins|2031-03-01T10:00:00Z'
	holds 4 15
	rm db/1h/2031-03-01.*
	gives 'tstier repair db --omit-header | cut -f 1,3' 'lost|2031-03-01T00:00:00Z'
	gives 'roll 20T00:00 && tstier check db'
	holds 3 14
}

@test "a store of version 1 takes its old log again, grown, compressed or edited, and becomes version 2" {
	for input in 'cat log' 'gzip <log' "sed 's/\$/\r/' log"; do
		rm -rf db && cp -R "$ROOT/tests/tier/version-1" db
		cp "$ROOT/tests/tier/version-1.tsv" log
		rows '2031-03-10T10:00:00Z|b|4|15' >>log
		eval "$input" | tstier put db
		gives 'sed 1q db/manifest' 'version|2'
		gives 'roll 20T00:00 && tstier check db && tstier get db -i 1y --omit-header | cut -f 1,4,5,7' 'a|4|33.5|70' 'b|2|11|6'
	done
}

@test "the keys of version 1 stay whole, though backslashes are now escaped" {
	cp -R "$ROOT/tests/tier/backslashes" db
	cp "$ROOT/tests/tier/backslashes.jsonl" log
	printf '%s\n' '{"ts":"2031-03-04T11:00:00Z","dir":"C:\\temp","note":"\\n"}' \
		'{"ts":"2031-03-04T11:00:01Z","dir":"\\\\nas\\raw"}' >>log
	gives 'tstier put db -f jsonl log'
	notes 'sed 1d log | tstier put db -f jsonl' '*left out 4 rows*'
	rows 'ts|dir|note' '2031-03-04T12:00:00Z|C:\\temp|' '2031-03-04T12:00:00Z|\\nas\raw|' | tstier put db
	gives 'roll 20T00:00 && tstier get db -i 1d --omit-header | cut -f 1,4' 'C:\temp|4' '\\nas\raw|3'
	gives 'tstier get db --raw | grep 11:00:00 | cut -f 3' '\\n'
}

@test "repair takes in the rows that a manifest of version 1 does not list" {
	cp -R "$ROOT/tests/tier/version-1" db
	rm db/raw/*
	sed -n '1p;/03-09/p' "$ROOT/tests/tier/version-1.tsv" >db/raw/2031-03-09.00000020.tsv
	rows '2031-03-09T13:00:00Z|b|4|15' | tee -a db/raw/2031-03-09.00000020.tsv >new
	printf 'ts\thost\tms\tsent\n2031-03-10T10:00:00Z\ta' >db/raw/2031-03-10.00000021.tsv
	bad_data 'roll 20T00:00' 'is newer than the manifest*repair'
	gives 'tstier repair db --omit-header | cut -f 1,5' 'taken in|3' 'moved aside|' 'made again|2'
	notes "cat '$ROOT/tests/tier/version-1.tsv' new | tstier put db" '*left out 1 row that the store has*'
	gives 'roll 20T00:00 && tstier get db -i 1y --omit-header | cut -f 1,4' 'a|4' 'b|2'
}

@test "rows that version 1 stored are known again where Zeek's words for NULL are now empty cells" {
	cp -R "$ROOT/tests/tier/backslashes" db
	rows 'ts|dir|note' '2031-03-05T10:00:00Z|a|-' '2031-03-05T10:00:01Z|a|(empty)' | tstier put db
	rows '#empty_field|(empty)' '#unset_field|-' '#fields|ts|dir|note' '2031-03-05T10:00:00Z|a|-' \
		'2031-03-05T10:00:01Z|a|(empty)' '2031-03-05T10:00:02Z|a|-' >zeek.log
	notes 'tstier put db zeek.log' '*left out 2 rows*'
}
