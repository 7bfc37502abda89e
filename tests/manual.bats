#!/usr/bin/env bats
# The manual and the README say what the tools do.
load helpers
load examples

# The pages that describe the options of every filter.
SHARED_PAGES=("$ROOT"/man/ts{input,logformats,output,time,tools,types}.7)

need() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

# Leaves out the commands that start with a program that is not installed, and what they print.
runnable() {
	local program missing='^$'
	for program in gnuplot parallel; do
		command -v "$program" >/dev/null || missing+="|^$program\$"
	done
	awk -v missing="$missing" '/^\$ / { skipped = $2 ~ missing } !skipped'
}

examples_hold() {
	local folder=${1##*/}
	cp -R "$ROOT/tests/samples" "$folder"
	examples_of "$1" | runnable >shown
	(cd "$folder" && HOME=$PWD COLUMNS=72 bash -e -o pipefail -c "$(commands_of <../shown)" </dev/null 2>&1) >got ||
		echo "exit $?" >>got
	sed '/^[$>] /d; /^>$/d' shown | diff -u -L "$1" -L got - got
}

# The long options that head an item of the given pages.
options_in() {
	grep -h '^\.It .*Fl -' "$@" | grep -o 'Fl -[a-z-]*' | sed 's/^Fl /-/' | sort -u
}

options_of() {
	"$@" --help | grep -E '^ +(-., )?--' | sed -E 's/^ +(-., )?(--[a-z-]+).*/\2/' | sort -u
}

@test "every example of the manual prints what it shows" {
	need mandoc
	local failed=0
	for page in "$ROOT"/man/*.[157]; do
		examples_hold "$page" || failed=1
	done
	[ $failed = 0 ]
}

@test "no example escapes that test" {
	need mandoc
	for page in "$ROOT"/man/*.[157]; do
		[ "$(examples_of "$page" | grep -c '^\$ ')" = "$(grep -c '^\$ ' "$page")" ]
	done
}

@test "every example of the README prints what it shows" {
	examples_hold "$ROOT/README.md"
	[ -s got ]
}

@test "the pages are clean mdoc" {
	need mandoc
	mandoc -T lint -W warning "$ROOT"/man/*.[157]
}

@test "each filter's --help lists the options of its page and the shared ones" {
	for tool in tsbucket tsagg tssuppress tstop tscalc; do
		diff -u <(options_in "$ROOT/man/$tool.1" "${SHARED_PAGES[@]}") <(options_of "$tool")
	done
}

@test "tstier's --help lists the options of its page, and others only from the shared pages" {
	for verb in init put roll get status check; do options_of tstier "$verb"; done | sort -u >help
	[ -s help ]
	grep -o 'Fl -[a-z-]*' "$ROOT/man/tstier.1" | sed 's/^Fl /-/' | sort -u >page
	diff -u help <(sort -u page <(options_in "${SHARED_PAGES[@]}" | comm -12 - help))
}

@test "the demo runs to its chart" {
	ends_with 0 "'$ROOT/tests/demo'" ''
	grep -q '^web2  avg_mem .*█' .stdout
}
