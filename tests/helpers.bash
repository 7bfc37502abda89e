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
