#!/usr/bin/env bats
# The regex matcher: its syntax, its answers against libc's and POSIX's, and its limits.
# shellcheck disable=SC2016
load helpers

# differential NAME FLAG...: builds the program that judges random regexes.
differential() {
	# shellcheck disable=SC2086
	${CC:-cc} -std=c11 -D_XOPEN_SOURCE=700 -I"$ROOT/common" -pthread -o "$1" "${@:2}" \
		"$ROOT"/tests/regex/differential.c "$ROOT"/common/{regex,base}/*.c
}

# finds TEXT 'REGEX => MATCH'...: match gives this for the text, which is spelled as a cell.
finds() {
	local case
	printf 's\n%s\n' "$1" >in
	for case in "${@:2}"; do
		tsagg --omit-header -g "m=match(s,\"${case% =>*}\")" count in >got
		case=${case##* =>}
		printf '%s\t1\n' "${case# }" | diff -u - got
	done
}

# refused 'REGEX' 'PATTERN'
refused() {
	rows s a >in
	R=$1 usage_error 'tsagg -w "s ~ \"$R\"" count in' "$2"
}

@test "random regexes find what libc and POSIX's rules do, also with the DFA's memory always full" {
	differential cramped '-DDFA_BYTES_MAX(states)=3000' '-DCHECKPOINT_SPACING(bytes)=3'
	run ./cramped 20310304 4000
	[ "$status" != 126 ] || skip 'the compiler builds for another machine'
	[ "$status" = 0 ] || { echo "$output" && false; }
	read -r matches groups by_libc <<<"$output"
	((matches > 40000 && groups > 8000 && by_libc > 10000))
}

@test "the leftmost match wins, then the longest, and each group from the left takes the most that it can" {
	finds abcd 'b|bc|c => bc' '(a|ab)(c|bcd)(d*) => ab' '(a|ab)(bc|c) => ab' '(.*)c?d => abc' '([a-c])*d => c' \
		'(?:(a)|b)+ =>' '(x)?a =>' '(a|ab|c|bcd){0,9}d* => bcd'
}

@test "\\b, \\< and \\> match at the edges of words" {
	finds 'rerun run_2 run 9run' '\brun\b.. => run 9' '\<r\w* => rerun' '.un\>.. => run r' '\>r =>'
}

@test "(?i) ignores case, in brackets too, and (?:...) is no group" {
	finds 'Disk FULL' '(?i)disk (full) => FULL' '(?i)[^a-k ]+ => s' '(?:Disk|Tape) (\w) => F' 'disk =>'
}

@test "a tab or line break is one byte, and ^ and \$ match only at the ends" {
	finds 'one\ntwo\tx\rend' 'e\n(\w+) => two' '[^\n]* => one' '[\t\r](.) => x' 'e.(t) => t' 'e[^x](t) => t' \
		'^two =>' 'one$ =>' '\r(.*)$ => end'
}

@test "in brackets ] may come first, - last, and a backslash that starts no escape is plain" {
	finds 'C:\Users\tom [a-1] x.y)' '[]1-]+ => -1]' '[\.]U => \U' ':[\\t]U => :\U' '\[([\w-]+) => a-1' 'y) => y)' \
		'[[:upper:]][[:punct:]] => C:' '[[.x.]][[=.=]] => x.' '[\D]{2} => C:' 's{,2}e => se'
}

@test "a regex that is broken, or from another dialect, is refused with the cause" {
	refused '(a' 'never closed'
	refused '[a' 'never closed'
	refused '[z-a]' 'range'
	refused '[[:letter:]]' 'unknown class'
	refused '*.log' 'nothing before it to repeat'
	refused 'a{2,1}' 'count such as'
	refused 'a{x}' 'count such as'
	refused '(a)\1' 'back-references'
	refused '\pL' 'no meaning'
	refused 'a(?=b)' 'lookaround'
	refused 'a(?i)b' 'very beginning'
	for lazy in '.*?' 'a+?' 'a??' 'a{1,2}?'; do refused "$lazy" 'lazy'; done
}

@test "a regex too large or too deep is refused, and a long list of words is not" {
	refused '((a{255}){255}){255}' 'too large'
	refused 'a{99999999999999999999}' 'too large'
	refused "$(printf '(%.0s' {1..101})" 'limit of 100'
	refused "a$(printf '{1}%.0s' {1..500})" 'limit of 100'
	rows s w1 w4999 w5001 >in
	R=$(seq -f 'w%g' -s '|' 5000) gives 'tsagg -w "s ~ \"^($R)\$\"" count in' count 2
}

@test "a long line takes no quadratic time: in a search, in a repeated group, or in all of its matches" {
	ulimit -t 20
	{ echo s && head -c 400000 /dev/zero | tr '\0' a && echo; } >in
	gives "tsagg --omit-header 'a=count(match(s,\"(a.*[bc])\")), b=max(match(s,\"(a|a.*b)*\")), c=length(max(replace(s,\"a|a.*b\",\"xy\")))' in" \
		'0|a|800000'
}
