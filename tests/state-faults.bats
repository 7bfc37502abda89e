#!/usr/bin/env bats
# --state under crashes, a full disk, damage, and several runs at once.
load helpers
load state/helpers

JOB=(tsagg -c 'ts,v' --time-out %H -i 1h 'sum,median,increase' in)

setup_file() {
	export CRASH=$BATS_FILE_TMPDIR/crash.so
	# shellcheck disable=SC2086
	${CC:-cc} -shared -fPIC -o "$CRASH" "$ROOT/tests/tier/crash.c" -ldl
}

first_run() {
	say in '01:10|1' '01:20|3'
	at 01:30 "${JOB[@]}"
	say in '01:40|8' '02:10|9'
}

@test "killed or out of disk at each call in turn, the next run skips nothing" {
	local status=0 kind n
	FAULT=probe LD_PRELOAD=$CRASH tsagg --version >/dev/null 2>&1 || status=$?
	[ "$status" = 42 ] || skip 'this build takes no preloaded library'
	first_run
	gzip <in >in.1.gz
	cp s start
	for kind in kill full; do
		for ((n = 1; n < 100; n++)); do
			cp start s
			status=0
			FAULT=$kind:$n LD_PRELOAD=$CRASH at 02:30 "${JOB[@]}" in.1.gz >out 2>said || status=$?
			[ "$status" != 0 ] || break
			[[ $kind == kill || ($status == 1 && $(<said) == *'No space'*) ]]
			at 03:30 "${JOB[@]}" in.1.gz >>out
			grep -v '^#ts-error' out | uniq | diff -u - <(rows '01|12|3|7' '02|9|9|1')
			[ ! -e s.ts-new ]
		done
		((n > 4 && n < 100))
	done
}

@test "output that fails, or a reader that leaves, keeps the old file" {
	first_run
	cp s start
	bad_data "at 02:30 ${JOB[*]} >/dev/full" 'No space'
	cmp s start
	[ ! -e s.ts-new ]
	seq 300000 >many
	ends_with 141 "tscalc --state t -c n '' many | head -1" ''
	gives "tscalc --state t -c n '' many | wc -l" 300001
}

@test "runs at once write nothing twice" {
	local pids=() round i
	for round in 1 2 3; do
		seq "${round}00000" "${round}20000" >>in
		for i in 1 2 3 4; do
			tscalc --state s --omit-header -c n '' in >"out.$round.$i" 3>&- &
			pids+=($!)
		done
	done
	for i in "${pids[@]}"; do wait "$i"; done
	sort out.* | cmp - in
}

@test "a file that is cut, changed or empty is never taken for a fresh start" {
	first_run
	cp s sound
	local size at
	size=$(wc -c <sound)
	for ((at = 0; at < size; at += 23)); do
		head -c "$at" sound >s
		bad_data "at 02:30 ${JOB[*]}" 'damaged'
		{ head -c "$at" sound && printf XY && tail -c +$((at + 3)) sound; } >s
		cp s spoilt
		bad_data "at 02:30 ${JOB[*]}" 'damaged'
		[ ! -s .stdout ]
		cmp s spoilt
	done
}

@test "a log, a device or a folder is not replaced by a state" {
	first_run
	cp in copy
	bad_data 'tsagg --state in count in' 'no state file'
	cmp in copy
	mkfifo fifo
	bad_data 'tsagg --state fifo count in' 'not a regular file'
	bad_data 'tsagg --state . count in' 'not a regular file'
	bad_data 'tsagg --state nowhere/s count in' 'No such file'
}

@test "the file is private, and a link to it stays a link" {
	umask 0
	first_run
	[ "$(stat -c %a s)" = 600 ]
	mv s real
	ln -s real s
	gives "at 02:30 ${JOB[*]}" '01|12|3|7'
	[ -L s ]
}

@test "the file does not grow with the number of runs" {
	local run sizes=()
	for run in {100..220}; do
		printf '%s\thost\t%s\n' $((1930003200 + run * 300)) "$run" >>in
		tsagg --state s --now $((1930003201 + run * 300)) -c ts,k,v -i 10m -g k --fill 0 p99,rate in >/dev/null
		((run % 60 != 40)) || sizes+=("$(wc -c <s)")
	done
	((sizes[2] <= sizes[1] + 4))
}
