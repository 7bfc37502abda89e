#!/usr/bin/env bats
# Installing, from the tarball and from a clone, and what is installed.
# shellcheck disable=SC2016
load helpers

# As a user would run it, with nothing from the make that runs the tests; unoptimized only to save time.
users_make() {
	env -u MAKEFLAGS -u MFLAGS -u MAKELEVEL -u BUILD -u CC -u CPPFLAGS -u LDFLAGS make -s -j 2 CFLAGS=-O0 "$@"
}

setup_file() {
	export STAGE="$BATS_FILE_TMPDIR/st age" TREE=$BATS_FILE_TMPDIR/tree
	export INSTALLED=$STAGE/usr/local
	is_other_build && return
	users_make -C "$ROOT" dist BUILD="$BATS_FILE_TMPDIR"
	mkdir "$TREE"
	tar -xzf "$BATS_FILE_TMPDIR"/*.tar.gz -C "$TREE" --strip-components 1
	users_make -C "$TREE" install DESTDIR="$STAGE"
}

# These tests make a build of their own, so running them again beside a sanitizer or another compiler shows nothing.
is_other_build() {
	! grep -q '^cc ' "$BUILD/commands" || grep -qE -e '-fsanitize|--coverage' "$BUILD/commands"
}

setup() {
	if is_other_build; then skip 'installing is tested with the plain build'; fi
	cd "$BATS_TEST_TMPDIR" || return
	set -o pipefail
}

# works_from PREFIX
works_from() {
	rows 'ts|cpu' '2026-06-01T10:01:00Z|1' '2026-06-01T10:02:00Z|2' >cpu.tsv
	gives "PATH='$1/bin'; tsbucket 5m cpu.tsv | tsagg avg | tstop 1" 'bucket|avg_cpu' '2026-06-01T10:00:00Z|1.5'
	gives "PATH='$1/bin'; tssuppress 5m cpu.tsv" 'ts|cpu' '2026-06-01T10:01:00Z|1'
	gives "PATH='$1/bin'; tscalc --only twice twice=2*cpu cpu.tsv" twice 2 4
	ends_with 0 "PATH='$1/bin'; tstier --version" ''
}

@test "the tarball's tools work with its tree gone" {
	mv "$TREE" gone
	run works_from "$INSTALLED"
	mv gone "$TREE"
	[ "$status" = 0 ]
}

@test "a clone's tools work with the checkout gone" {
	[ -e "$ROOT/.git" ] && git -C "$ROOT" rev-parse -q --verify HEAD || skip 'no git history'
	git clone -q "file://$ROOT" checkout
	users_make -C checkout install PREFIX="$PWD/prefix"
	[ -z "$(git -C checkout status --porcelain)" ]
	rm -rf checkout
	works_from "$PWD/prefix"
}

@test "the tarball, which has no git, can make the same tarball" {
	users_make -C "$TREE" dist
	diff <(tar -tzf "$BATS_FILE_TMPDIR"/*.tar.gz | sort) <(tar -tzf "$TREE"/build/*.tar.gz | sort)
}

@test "other flags or another version build an object again, and nothing else does" {
	compiles() { users_make --no-silent -C "$TREE" BUILD="$PWD" "$PWD/obj/cmd/tsbucket.o" "$@" | grep tsbucket.c; }
	compiles
	run ! compiles
	for change in CFLAGS=-O1 CPPFLAGS=-DX VERSION=9; do
		compiles "$change"
		compiles
	done
}

@test "make takes GNU's prefix, and links with LDLIBS" {
	users_make -C "$TREE" install prefix="$PWD/gnu"
	works_from "$PWD/gnu"
	users_make --no-silent -n -C "$TREE" LDLIBS=-lextra | grep -e '-o build/bin/tsagg .* -lextra$'
}

@test "man finds every page in its section" {
	command -v man || skip 'no man'
	for page in "$ROOT"/man/*.[1-9]; do
		cmp "$page" "$(MANPATH=$INSTALLED/share/man man -w "${page##*.}" "$(basename "${page%.*}")")"
	done
	run -0 env MANPATH="$INSTALLED/share/man" man tsagg
	[[ $output == *TSAGG\(1\)*SYNOPSIS* ]]
}

# cron_runs: runs each crontab line of the cookbook as cron would, with this test's folders for the system's.
cron_runs() {
	sed -n 's/\\(aq/'\''/g; s/\\(ti/~/g; s/^[0-9*/]* [0-9*]* \* \* \* //p' "$ROOT/man/tscookbook.7" |
		sed 's|/usr/local/|"$1"/|; s|/var/log/||' >job-lines
	[ "$(wc -l <job-lines)" = 3 ]
	while read -r job; do
		env -i PATH=/usr/bin:/bin sh -c "$job" - "$INSTALLED" || echo "status $?"
	done <job-lines
}

@test "the cookbook's crontab lines work in cron's environment" {
	local noon
	noon=$(env -u TZ date -d 'yesterday 12:00' +%s 2>/dev/null) || skip 'no GNU date'
	mkdir nginx
	LC_ALL=C date -u -d "@$noon" '+192.0.2.1 - - [%d/%b/%Y:%T +0000] "GET / HTTP/1.1" 200 7' | gzip >nginx/access.log.2.gz
	printf '2031-03-04T10:00:0%s\n' '1Z ERROR job 17 failed' '2Z INFO fine' '3Z ERROR job 18 failed' >app.log
	run -0 cron_runs
	[[ ${#lines[@]} == 2 && ${lines[1]} == *'job 17 failed' ]]
	run -0 cron_runs
	[ "$output" = 'status 3' ]
	gives 'cut -f1,3- traffic.tsv; cut -f2 daily.tsv' '200|1|7' 1 1
}

@test "uninstall removes what install put there, and no more" {
	cp -R "$STAGE" stage
	touch stage/usr/local/bin/other
	users_make -C "$TREE" uninstall DESTDIR="$PWD/stage"
	gives 'find stage -type f' stage/usr/local/bin/other
}

# bash_offers WORD...: the completions of the last word.
bash_offers() {
	bash -c 'source "$0/share/bash-completion/completions/$1"
		COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
		read -r _ _ _ _ function _ < <(complete -p "$1")
		"$function" "$1" "${*: -1}" "${*: -2:1}"
		echo "${COMPREPLY[*]}"' "$INSTALLED" "$@"
}

@test "bash completes options, their values and tstier's verbs" {
	[ "$(bash_offers tsagg --o)" = '--origin --output --omit-header' ]
	[ "$(bash_offers tsbucket --ti)" = '--time-out --time --time-format' ]
	[ "$(bash_offers tstop -f js)" = jsonl ]
	[ "$(bash_offers tsagg --fill = '')" = 'null 0 prev linear' ]
	[ "$(bash_offers tsagg -o '')" = 'tsv csv jsonl table chart prom' ]
	[ "$(bash_offers tsagg sum met)" = '' ] # which leaves it to bash's file names
	[ "$(bash_offers tstier '')" = 'init put roll get status check repair' ]
	[ "$(bash_offers tstier roll store --dr)" = --dry-run ]
	[ "$(bash_offers tstier get store --dr)" = '' ]
}

# zsh_completes LINE...: types each line and a tab into an interactive zsh, and prints what it has become.
zsh_completes() {
	cat >.zshrc <<'END'
fpath=($INSTALLED/share/zsh/site-functions $fpath)
autoload compinit && compinit -uD
record() { print -r -- $BUFFER >>lines; BUFFER= }
zle -N record && bindkey -e && bindkey '^G' record
PS1=ready
END
	ZDOTDIR=$PWD TERM=dumb timeout 30 zsh -fc 'zmodload zsh/zpty; zpty shell zsh -d; zpty -r shell seen "*ready*"
		for line; do zpty -wn shell "$line"$'\''\t\a'\''; done
		zpty -w shell exit; zpty -r shell >screen; cat lines' - "$@"
}

@test "zsh completes options, their values, files and tstier's verbs" {
	command -v zsh || skip 'no zsh'
	touch metrics.tsv
	zsh_completes 'tsagg --sna' 'tstop -f js' 'tsbucket 5m met' 'tstier ro' 'tstier roll store --dr' >got
	printf '%s\n' 'tsagg --snapshot=' 'tstop -f jsonl ' 'tsbucket 5m metrics.tsv ' 'tstier roll ' \
		'tstier roll store --dry-run ' | diff -u - got
}
