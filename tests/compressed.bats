#!/usr/bin/env bats
# Input in gzip, zstd, xz and bzip2.
load helpers

# table FIRST LAST: a header, and a row for each number.
table() {
	echo n
	seq "$1" "$2"
}

# fake_gzip 'SCRIPT': puts a gzip that runs the script first on the PATH. $GZIP_PATH is the real one.
fake_gzip() {
	GZIP_PATH=$(command -v gzip)
	mkdir bin
	printf '#!/bin/sh\n%s\n' "$1" >bin/gzip
	chmod +x bin/gzip
	export GZIP_PATH PATH=$PWD/bin:$PATH
}

children_are_gone() {
	local pid
	while read -r pid; do
		[[ $(ps -o stat= -p "$pid") != [!Z]* ]] || return
	done <children
}

four_large_files() {
	for i in 1 2 3 4; do table "${i}000000" "${i}150000" | gzip -1 >"$i.gz"; done
}

@test "each kind is told by its first bytes, in a file, a redirection and a pipe" {
	for program in gzip zstd xz bzip2; do
		command -v "$program" || skip "no $program"
		table 1 100 | "$program" >packed
		"$program" </dev/null >empty
		gives 'tsagg sum packed empty packed' sum_n 10100
		gives 'tsagg sum <packed' sum_n 5050
		gives 'cat packed packed | tsagg sum' sum_n 10100
		gives '{ head -c 1 packed; sleep 0.05; tail -c +2 packed; } | tsagg sum' sum_n 5050
	done
}

@test "text that starts as bzip2 does is text" {
	gives '{ printf BZh9; sleep 0.05; printf "1\n7\n"; } | tsagg sum' sum_BZh91 7
	gives 'printf BZ | tsagg -N count' count 1
}

@test "a name is never given to a shell or to the program" {
	table 1 3 | gzip >'-f; touch x.gz'
	gives 'tsagg sum -- -f*' sum_n 6
	[ ! -e x.gz ]
}

@test "rows keep their order whatever the threads, and with no room for temporary files" {
	four_large_files
	table 1 5 >plain
	{ echo n && gzip -dcf 1.gz 2.gz plain 3.gz 4.gz | grep -v n; } | tsbucket -t n -F %s 1d >want
	for start in '' 'TMPDIR=/nowhere' 'ulimit -f 100;'; do
		for threads in 1 2 8; do
			bash -c "$start tsbucket -j $threads -t n -F %s 1d 1.gz 2.gz plain 3.gz 4.gz" | cmp - want
		done
	done
}

@test "a later file is decompressed while an earlier one is awaited" {
	table 1 3 | gzip >small.gz
	table 1 300000 | gzip -1 >large.gz
	# shellcheck disable=SC2016
	fake_gzip '"$GZIP_PATH" -dc >text.$$; while [ "$(wc -l <text.$$)" = 4 ] && [ ! -e written ]; do sleep 0.02; done
		cat text.$$; touch written'
	gives 'timeout 20 tsagg -j 2 count small.gz large.gz' count 300003
}

@test "a cut archive fails the run with its name, and gives no total" {
	table 1 3 >plain
	table 1 5000 | gzip | head -c -20 >cut.gz
	bad_data 'tsagg --skip-bad sum plain cut.gz' 'cut.gz: *unexpected end'
	run ! grep '^[0-9]' .stdout
	bad_data 'cat cut.gz | tsagg sum' 'standard input: *unexpected end'
}

@test "the first fault in input order is the one reported, with its line" {
	{ table 1 50000 && echo oops; } | gzip >first.gz
	printf '\37\213nonsense' >second.gz
	bad_data 'tsagg -j 4 sum first.gz second.gz' 'first.gz:50002: *oops'
}

@test "a program that is missing or dies fails the run" {
	table 1 3 | gzip >in.gz
	bad_data "PATH=$BUILD/bin tsagg sum in.gz" 'in.gz: this is gzip data, and gzip is not on the PATH'
	# shellcheck disable=SC2016
	fake_gzip '"$GZIP_PATH" -dc; kill -9 $$'
	bad_data 'tsagg sum in.gz' 'in.gz: gzip died of signal 9'
	run ! grep '^[0-9]' .stdout
	bad_data "trap '' CHLD; tsagg sum in.gz" 'died of signal 9'
}

@test "what a program warns of is passed on" {
	command -v bzip2 || skip 'no bzip2'
	{ table 1 3 | bzip2 && echo 4; } >in.bz2
	notes 'tsagg sum in.bz2' '*in.bz2: *trailing garbage*' sum_n 6
}

@test "a closed pipe and a signal leave no child" {
	four_large_files
	# shellcheck disable=SC2016
	fake_gzip 'echo $$ >>children; exec "$GZIP_PATH" -dc'
	for start in '' "trap '' PIPE;"; do
		ends_with 141 "$start tsbucket -j 4 -t n -F %s 1d ?.gz | head -1" ''
		eventually children_are_gone
	done
	mkfifo stuck
	exec 7<>stuck
	: >children
	tsbucket -j 4 -t n -F %s 1d ./?.gz >stuck 3>&- &
	read -r -u 7
	kill -9 $!
	[ -s children ]
	eventually children_are_gone
}

@test "many files need few descriptors" {
	table 1 3 | gzip >0.gz
	for i in {1..40}; do cp 0.gz "$i.gz"; done
	gives 'ulimit -n 64; tsagg -j 8 sum *.gz' sum_n 246
}
