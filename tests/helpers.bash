# shellcheck shell=bash
# Loaded by every test file. Each test runs in an empty folder of its own, with the tools of $BUILD on its PATH.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/.." && pwd)
BUILD=${BUILD:-$ROOT/build}
export PATH=$BUILD/bin:$PATH

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	set -o pipefail
}

# Prints each argument as a line, with a tab for each |.
rows() {
	printf '%s\n' "$@" | tr '|' '\t'
}

# gives 'COMMAND' LINE...: the command succeeds, says nothing on stderr, and writes exactly these rows.
gives() {
	notes "$1" '' "${@:2}"
}

# notes 'COMMAND' 'PATTERN' LINE...: the same, but all of stderr matches the glob pattern.
notes() {
	ends_with 0 "$1" "$2"
	if [ $# -gt 2 ]; then rows "${@:3}"; fi | diff -u - .stdout
}

# ends_with STATUS 'COMMAND' 'PATTERN': the command exits so, and all of stderr matches the glob pattern.
# Its output is left in .stdout.
ends_with() {
	local status=0
	bash -o pipefail -c "$2" >.stdout 2>.stderr || status=$?
	# shellcheck disable=SC2053
	if [ "$status" != "$1" ] || [[ $(<.stderr) != $3 ]]; then
		printf '%s\nexit %s, wanted %s; stderr, wanted as "%s":\n%s\n' "$2" "$status" "$1" "$3" "$(<.stderr)"
		return 1
	fi
}

# usage_error 'COMMAND' 'PATTERN': the command exits 2, and its message holds the glob pattern.
usage_error() {
	ends_with 2 "$1" "ts*: *$2*"
}

# bad_data 'COMMAND' 'PATTERN': the command exits 1, and its message holds the glob pattern.
bad_data() {
	ends_with 1 "$1" "ts*: *$2*"
}

# wrote LINE...: the command last given to ends_with wrote exactly these rows.
wrote() {
	rows "$@" | diff -u - .stdout
}

# repeat N LINE: prints the row N times.
repeat() {
	rows "$2" | awk -v n="$1" '{ while (n-- > 0) print }'
}

# eventually COMMAND...: tries the command until it succeeds, for 20 seconds at most.
eventually() {
	local try
	for ((try = 0; try < 1000; try++)); do
		if "$@"; then return; fi
		sleep 0.02
	done
	echo "never came true: $*"
	return 1
}

# day HEADER ROW...: writes the file `in`. Each row starts with a time of day, and is given a date.
day() {
	rows "$@" | sed '1!s/^/2031-03-04T/' >in
}

# writes_want_in_way 'VARIANT THREADS MEMORY' TOOL ARGUMENT...: run that way on `in`, it writes the bytes of `want`.
writes_want_in_way() {
	local variant threads memory
	read -r variant threads memory <<<"$1"
	"$BUILD/$variant/bin/$2" "${@:3}" -j "$threads" --memory "$memory" in >got || return
	cmp want got || { echo "$1: ${*:2}"; return 1; }
}
