#!/usr/bin/env bats
# tstier under crashes, a full disk, damage, and several runs at once.
# shellcheck disable=SC2016
load helpers
load tier/helpers

setup_file() {
	export CRASH=$BATS_FILE_TMPDIR/crash.so
	# shellcheck disable=SC2086
	${CC:-cc} -shared -fPIC -o "$CRASH" "$ROOT/tests/tier/crash.c" -ldl
}

# faulty KIND:N ARGUMENT...
faulty() {
	FAULT=$1 LD_PRELOAD=$CRASH tstier "${@:2}"
}

needs_plain_build() {
	local status=0 said
	said=$(faulty probe --version 2>&1) || status=$?
	[ "$status:$said" = 42: ] || skip 'this build takes no preloaded library'
}

# A store in which the next put of `log` and the next roll each add, replace, join and remove files.
busy_store() {
	tstier init db -a count,sum,increase raw:2d 5m:3d 1h:forever
	rows 'ts|v' '2031-03-01T10:00Z|1' '2031-03-02T10:00Z|2' '2031-03-03T10:00Z|4' >log
	tstier put db log
	roll 03T12:00
	rows '2031-03-03T09:00Z|3' '2031-03-04T10:00Z|8' '2031-03-05T10:00Z|16' >>log
}

state() {
	{ tstier check db && tstier get db --raw && tstier get db --tier 5m && tstier get db --tier 1h; } 2>&1 || echo damaged
}

# survives KIND ARGUMENT...: struck at each call in turn, tstier leaves the old state or the new, and a rerun finishes.
survives() {
	local old new now n status seen=
	rm -rf start && cp -R db start
	old=$(state)
	tstier "${@:2}" >/dev/null
	new=$(state)
	[[ $old != "$new" && $new != *damaged ]]
	for ((n = 1; ; n++)); do
		rm -r db && cp -R start db
		status=0
		faulty "$1:$n" "${@:2}" >/dev/null 2>said || status=$?
		now=$(state)
		[ "$status" != 0 ] || break
		[[ $1:$status == kill:137 || $status:$(tail -n 1 said) == '1:tstier: db/'*': No space left on device' ]]
		if [ "$now" = "$old" ]; then seen+=o; else seen+=n; fi
		[[ $now == "$old" || $now == "$new" ]]
		tstier "${@:2}" >/dev/null
		[ "$(state)" = "$new" ]
		is_tidy db
	done
	[ "$now" = "$new" ]
	[[ $seen =~ ^o{8,}n+$ ]]
}

@test "put and roll, killed at any call, leave the old state or the new" {
	needs_plain_build
	busy_store
	survives kill put db log
	survives kill roll db --now 2031-03-06T12:00
}

@test "put and roll, out of disk at any call, leave the old state or the new" {
	needs_plain_build
	busy_store
	survives full put db log
	survives full roll db --now 2031-03-06T12:00
}

@test "puts under --source and --unique, killed or out of disk at any call, leave the old state or the new" {
	needs_plain_build
	for kind in kill full; do
		rm -rf db
		tstier init db --unique -a count,sum raw:2d 5m:3d 1h:forever
		rows 'ts|v' '2031-03-01T10:00Z|1' '2031-03-04T10:00Z|2' '2031-03-04T11:00Z|4' >log
		tstier put db --source a log
		tstier put db --source b log
		roll 04T12:00
		rows 'ts|v' '2031-03-01T10:01Z|1' '2031-03-04T10:00Z|8' '2031-03-04T11:00Z|4' >log
		survives $kind put db --source a log
	done
}

@test "repair, killed or out of disk at any call, leaves the old state or the new" {
	needs_plain_build
	for kind in kill full; do
		rm -rf db
		busy_store
		cp db/manifest old
		tstier put db log
		cp old db/manifest
		echo junk | tee -a db/5m/2031-03-02.* db/raw/2031-03-05.* >/dev/null
		survives $kind repair db
		gives 'cat db/damaged/* | grep -c junk' 2
	done
}

@test "random steps of a log, its operator and bad luck double no row, and lose none unnamed" {
	needs_plain_build
	for seed in ${SEEDS-1 2 9 22 30}; do
		mkdir "$seed"
		(cd "$seed" && "$ROOT/tests/tier/model" "$seed" 80)
	done
}

@test "a put that runs out of disk gives the space back, and a killed init can be run again" {
	needs_plain_build
	busy_store
	before=$(fingerprint db)
	run -1 faulty full:4 put db log
	run -1 faulty full:1 put db <(cat log)
	[ "$(fingerprint db)" = "$before" ]
	for n in 1 2 3 4 5 6 7; do
		run -137 faulty "kill:$n" init "new$n" raw:1d
		gives "tstier init new$n raw:1d && tstier put new$n log"
	done
}

@test "every new file and its folder are synced before the rename, and that before any removal" {
	needs_plain_build
	busy_store
	tstier put db log
	find db -type f | sort >before
	faulty trace roll db --now 2031-03-06T12:00 2>calls
	inode() { find "$1" -prune -exec ls -di {} + | awk '{ print $1 }'; }
	sed '/^rename/q' calls >early
	for path in $(find db -type f | sort | comm -13 before -) db/manifest db/5m db/1h db/bases; do
		grep -qx "sync $(inode "$path")" early
	done
	gives "sed -n '/^r/,\$p' calls | uniq" rename "sync $(inode db)" remove
}

@test "a writer removes only what is the store's own" {
	busy_store
	touch db/notes db/raw/2031-03-01.tsv db/raw/2031-03-01.00000999.tsv.bak db/raw/2031-03-01.00000001.tsv db/manifest.new
	tstier put db log
	rm db/notes db/raw/2031-03-01.tsv db/raw/2031-03-01.00000999.tsv.bak
	is_tidy db
	rm db/manifest
	usage_error 'tstier init db raw:1d' 'not empty'
}

@test "check finds any file changed, cut, grown or gone" {
	busy_store
	mv db sound
	for file in $(cd sound && find . -type f ! -name lock); do
		for harm in 'sed \$y/0123456789/1234567890/ sound/$0 >db/$0' 'sed \$d sound/$0 >db/$0' 'echo >>db/$0' 'rm db/$0'; do
			rm -rf db && cp -R sound db
			sh -c "$harm" "$file"
			bad_data 'tstier check db' "${file#./}"
		done
	done
}

@test "a damaged rollup keeps its raw day from being dropped, and get does not return it" {
	tstier init db -a count,sum raw:1d 1h:forever
	put '01T10:00|4242'
	roll 01T12:00
	file=$(echo db/1h/*)
	cp "$file" backup
	sed s/4242/4243/ backup >"$file"
	put '05T10:00|1'
	bad_data 'roll 05T12:00' "$file is damaged*raw keeps what it has from 2031-03-01"
	gives 'tstier get db --raw | tsagg --omit-header sum' 4243
	bad_data 'tstier get db --tier 1h' 'damaged'
	wrote 'bucket|resolution|count|sum_v' '#ts-error: tstier failed||||'
	gives 'tstier get db --tier 1h --since 2031-03-02 --omit-header' '2031-03-05T10:00:00Z|1h|1|1'
	cp backup "$file"
	gives 'roll 05T12:00 && tstier get db --raw | tsagg --omit-header sum' 1
	holds 2 4243
}

@test "bins that disagree with their rows, though each checksum holds, are made again before the rows go" {
	cp -R "$ROOT/tests/tier/wrong-bins" db
	gives 'tstier check db && tstier get db --tier 1h | cut -f 4' sum_v 4243
	bad_data 'roll 09T00:00' 'differ from what raw gives'
	gives 'tstier get db --raw | cut -f 2' v 4242
	gives 'roll 09T00:00 && tstier get db' 'bucket|resolution|count|sum_v' '2031-03-01T00:00:00Z|1d|1|4242'
}

@test "damaged rows are neither rolled up nor given a new checksum" {
	tstier init db -a count,sum raw:1d 1h:forever
	put '01T10:00|4242'
	file=$(echo db/raw/*)
	sed s/4242/4243/ "$file" >changed
	cp changed "$file"
	notes "put '01T10:01|1000'" '*is damaged*'
	bad_data 'roll 01T12:00' 'is damaged'
	bad_data 'tstier get db --raw' 'is damaged'
	bad_data 'tstier check db' 'is damaged'
}

@test "inits, puts and rolls at once lose nothing, and a reader sees whole puts" {
	local pids=()
	for writer in 1 2 3 4; do
		(
			tstier init db -a count,sum raw:forever 5m:forever
			for minute in 10 20 30 40 50; do
				put "0${writer}T10:$minute|1" "09T1$writer:$minute|-1"
				roll 20T00:00
				[ "$(tstier get db -i 1y --omit-header | cut -f 4)" = 0 ]
			done
		) &
		pids+=($!)
	done
	for pid in "${pids[@]}"; do wait "$pid"; done
	holds 40 0
	gives 'tstier check db'
}

@test "a slow reader keeps its files while a writer drops them, and needs few descriptors" {
	tstier init db -a count,sum raw:1d 1d:forever
	awk 'BEGIN { print "ts\tv"; for (i = 0; i < 100000; i++) print 1920000000 + i * 60 "\t1" }' | tstier put db
	(ulimit -n 20 && exec tstier get db --raw -j 2 3>&-) | {
		read -r _ && read -r _
		roll 20T00:00
		[ "$(find db/raw -type f | wc -l)" -gt 60 ]
		[ "$(grep -c '1$')" = 99999 ]
	}
	roll 20T00:00
	is_tidy db
	holds 100000 100000
}
