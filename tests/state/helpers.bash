# shellcheck shell=bash
# For the tests of --state.

# say FILE 'TIME TEXT'...: appends a line for each, with a date before the time.
say() {
	printf '2031-03-04T%s\n' "${@:2}" | tr '|' '\t' >>"$1"
}

# at TIME TOOL ARGUMENT...: runs the tool at that time of the day, with the state s and no header.
at() {
	"$2" --state s --now "2031-03-04T$1" --omit-header "${@:3}"
}
export -f at
