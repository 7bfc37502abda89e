#!/usr/bin/env bats
# Faults from outside: the disk, the pipe, signals, memory, and input that is too large or chosen to be slow.
# The commands are quoted for another shell to expand.
# shellcheck disable=SC2016
load helpers

CALLS=('tsbucket 1m' 'tsagg -i 1s -g host sum' 'tssuppress -g host 1s' 'tstop -b v 90000' 'tscalc w=v+1')

# metrics ROWS: a row a second.
metrics() {
	awk -v rows="$1" 'BEGIN { print "ts\thost\tv"; for (i = 0; i < rows; i++) print 1780000000 + i "\th" i % 7 "\t" i }'
}

setup_file() {
	ulimit -t 60 # a tool that spins fails its test, and does not hang the run
	export INJECT=$BATS_FILE_TMPDIR/inject.so SMALL=$BATS_FILE_TMPDIR/small.tsv BIG=$BATS_FILE_TMPDIR/big.tsv
	metrics 30 >"$SMALL"
	metrics 90000 >"$BIG" # several blocks, and more than a pipe holds
	# shellcheck disable=SC2086
	${CC:-cc} -shared -fPIC -o "$INJECT" "$ROOT/tests/faults/inject.c" -ldl
}

# faulty KIND:N COMMAND...
faulty() {
	FAULT=$1 FAULT_MARK=struck LD_PRELOAD=$INJECT "${@:2}"
}

# limited OPTION LIMIT COMMAND...
limited() {
	(ulimit "$1" "$2" && exec "${@:3}")
}
export -f faulty limited

needs_plain_build() {
	local status=0 said
	said=$(ulimit -v 524288 2>&1 && faulty probe tsagg --version 2>&1) || status=$?
	[ "$status:$said" = 42: ] || skip 'this build takes no preloaded library or memory limit'
}

each() {
	"$ROOT/tests/faults/each" "$@"
}

# unharmed KIND:N FILE: under the fault, each tool writes the same bytes, from a file and from a pipe.
unharmed() {
	for call in "${CALLS[@]}"; do
		ends_with 0 "$call $2 >want" ''
		ends_with 0 "faulty $1 $call -j 3 $2 | cmp - want && rm struck" ''
		ends_with 0 "cat $2 | faulty $1 $call -j 3 | cmp - want && rm struck" ''
	done
}

@test "a full disk is exit 1 with the cause" {
	[ -c /dev/full ] || skip 'no /dev/full'
	for call in "${CALLS[@]}" 'tsagg -o table sum' 'tsagg -i 1m -o chart sum' 'tsagg --help' 'tsagg --version'; do
		ends_with 1 "$call $SMALL >/dev/full" 'ts*: cannot write to standard output: No space left on device'
	done
	ends_with 1 "(cat $SMALL; echo bad) | tsagg --reject /dev/full sum" 'tsagg: /dev/full: No space left on device'
}

@test "a disk that fills up at any write is exit 1 with the cause" {
	needs_plain_build
	each write '*No space left on device' tsbucket 1m "$BIG"
	each write '*No space left on device' tsagg -i 5s sum "$BIG"
}

@test "a closed stdout is exit 1, and no other file takes its place" {
	for call in "${CALLS[@]}"; do
		ends_with 1 "$call --omit-header --reject rejected <$SMALL >&-" 'ts*: cannot write to standard output: Bad file descriptor'
		[ ! -s rejected ]
	done
}

@test "a failing close is exit 1 with the cause" {
	needs_plain_build
	for call in "${CALLS[@]}" 'tsagg -o table sum' 'tsagg -i 1m -o chart sum'; do
		ends_with 1 "faulty close:1 $call $SMALL" 'ts*: cannot write to standard output: I*/[Oo]* error'
	done
	ends_with 1 "faulty close:1 tsagg --reject rejected sum $SMALL" 'tsagg: rejected: I*/[Oo]* error'
}

@test "an error at any read is exit 1 with the file and the cause" {
	needs_plain_build
	each read '*big.tsv: I*/[Oo]* error' tsbucket -j 3 1d "$BIG"
	each read '*.tsv: I*/[Oo]* error' tsagg -j 3 sum "$SMALL" "$BIG"
	ends_with 1 "cat $BIG | faulty read:3 tsagg sum" 'tsagg: standard input: I*/[Oo]* error'
}

@test "a folder, a missing file or a closed stdin is exit 1 with the cause" {
	mkdir folder
	for call in "${CALLS[@]}"; do
		ends_with 1 "$call folder" 'ts*: folder: Is a directory'
		ends_with 1 "$call $SMALL missing" 'ts*: missing: No such file or directory'
		ends_with 1 "$call <&-" 'ts*: standard input: Bad file descriptor'
	done
}

@test "a closed pipe ends a tool at once and silently, also with SIGPIPE ignored" {
	for ignore in : 'trap "" PIPE'; do
		for call in "${CALLS[@]}"; do
			ends_with 141 "$ignore; $call $BIG | head -1" ''
		done
		ends_with 141 "yes 1780000000 2>/dev/null | ($ignore; limited -t 20 tsbucket -c ts 1m) | head -1" ''
	done
}

# Starts a tool in the background, where a shell would have it ignore INT.
start() {
	env --default-signal true 2>/dev/null || skip 'env lacks --default-signal'
	if grep -qs sanitize=thread "$BUILD/commands"; then skip 'TSan holds a signal back until a blocked call returns'; fi
	env --default-signal "${@:3}" <"$1" >"$2" 3>&- &
	started=$!
}

# dies_of SIGNAL: that is how the started tool ends.
dies_of() {
	local status=0
	wait "$started" || status=$?
	[ "$status" = $((128 + $(kill -l "$1"))) ]
}

@test "TERM, INT or HUP to the first tool fails the last one, with no totals" {
	mkfifo in out
	for signal in TERM INT HUP; do
		start in out tsbucket 1m
		exec {feed}>in {drain}<out
		cat "$SMALL" >&"$feed"
		read -r header <&"$drain"
		kill -"$signal" "$started"
		(echo "$header" && cat <&"$drain") >cut.tsv
		dies_of "$signal"
		exec {feed}>&- {drain}<&-
		ends_with 1 'tsagg --skip-bad sum cut.tsv' 'tsagg: *#ts-error*'
		run ! grep '^[0-9]' .stdout
	done
}

# The output is the start of `want`, in whole lines, and then one #ts-error line.
is_marked_start_of_want() {
	[[ $(tail -1 "$1") == '#ts-error'* ]]
	head -n $(($(wc -l <"$1") - 1)) want | cmp - <(sed '$d' "$1")
}

@test "a signal to a tool that is blocked on a full pipe leaves whole lines and #ts-error" {
	mkfifo out
	tsbucket 1m "$BIG" >want
	for signal in TERM INT HUP; do
		start "$BIG" out tsbucket -j 3 1m
		exec {drain}<out
		read -r header <&"$drain"
		sleep 0.2 # long enough to fill the pipe; if not, the test only shows less
		kill -"$signal" "$started"
		(echo "$header" && cat <&"$drain") >cut.tsv
		dies_of "$signal"
		exec {drain}<&-
		is_marked_start_of_want cut.tsv
	done
}

@test "a signal in the middle of a write does not put #ts-error into a row" {
	needs_plain_build
	for call in "${CALLS[@]}"; do
		ends_with 0 "$call $BIG >want" ''
		ends_with 143 "faulty signal:15 $call $BIG" '*'
		is_marked_start_of_want .stdout
	done
}

@test "short reads and writes, down to a byte at a time, change nothing" {
	needs_plain_build
	unharmed short:1 "$SMALL"
	unharmed short:4093 "$BIG"
}

@test "EINTR and EAGAIN change nothing" {
	needs_plain_build
	unharmed eintr:2 "$BIG"
	unharmed eagain:2 "$SMALL"
}

@test "a non-blocking pipe with a slow writer and a slow reader changes nothing" {
	needs_plain_build
	tsbucket 1m "$BIG" >want
	ends_with 0 "(sleep 0.1; cat $BIG) | faulty nonblock tsbucket 1m | (sleep 0.3; cmp - want)" ''
}

@test "threads that cannot be started change nothing" {
	needs_plain_build
	unharmed thread:1 "$BIG"
	unharmed thread:2 "$BIG"
}

# starved TOOL ARGUMENT...: each allocation fails in turn.
starved() {
	if grep -qs -e --coverage "$BUILD/commands"; then skip "gcov's library does not check its allocations"; fi
	each alloc '*[Mm]emory*' "$@"
}

@test "any allocation may fail: the filters" {
	needs_plain_build
	starved tsbucket -k --hop 10s 20s "$SMALL"
	starved tssuppress -g host --count 1m "$SMALL"
	starved tssuppress --live -g host 1m "$SMALL"
	starved tstop -g host -b v --ties 2 "$SMALL"
	starved tscalc --only host,w --having 'w > 3' 'v=v/3, w=coalesce(v,host)' "$SMALL"
	starved tstop -o table -b v 2 "$SMALL"
	starved tsagg -j 3 -i 1d -g host 'sum, max' "$BIG"
}

@test "any allocation may fail: series functions, --wide and the output formats" {
	needs_plain_build
	starved tscalc -g host 'a=cumsum(v-prev(v)), b=moving_avg(v,"9s"), c=share(v)' "$SMALL"
	starved tscalc -o csv 'a=moving_max(v,"9s"), b=prev(host,"1s")' "$SMALL" "$SMALL"
	starved tsagg -i 10s -g host --wide -o jsonl max "$SMALL"
	starved tsagg -g host -o prom max "$SMALL"
}

@test "any allocation may fail: aggregates and window kinds" {
	needs_plain_build
	starved tsagg -i 1m 'count, stddev, min, last, distinct, p90, hist, big=sum(v*1e40)/3' "$SMALL"
	starved tsagg -i 10s --series host 'increase(v), rate(v)' "$SMALL"
	starved tsagg -i 10s --hop 5s --fill linear --having 'avg_v>3' avg "$SMALL"
	starved tsagg --snapshot 3s max "$SMALL"
	starved tsagg --live -i 10s sum "$SMALL"
	starved tsagg -i 10s -o chart sum "$SMALL"
	tsagg -i 10s rollup,hist "$SMALL" >rollup.tsv
	starved tsagg -m -i 1m avg,p50 rollup.tsv
}

@test "any allocation may fail: regular expressions" {
	needs_plain_build
	starved tsagg -w 'host ~ "h[1-3]"' -g 'n=match(upper(host), "(\d)")' count "$SMALL"
}

@test "any allocation may fail: zones" {
	needs_plain_build
	starved tsbucket -z Europe/Berlin --time-out '%F %R %Z' 1h "$SMALL"
}

@test "any allocation may fail: the formats, and bad rows" {
	needs_plain_build
	printf 'ts,note\n1780000000,"a ""b""\nc"\nbad\n' >csv
	echo '{"ts":1780000000,"event":{"id":"\u00e9"},"list":[1]}' >jsonl
	echo '::1 - - [10/Oct/2026:13:55:36 -0700] "GET / HTTP/1.1" 200 5 "-" "curl"' >access
	echo '2026-06-01T10:00:00Z host cron[7]: ran' >syslog
	printf '2026-06-01 10:00:00 failed\n\tat main\n' >log
	for format in csv jsonl access syslog log; do
		starved tsbucket -f "$format" --reject rejected 1m "$format"
	done
}

@test "under any memory limit the answer is right, or exit 1 with a message" {
	needs_plain_build
	tsagg -i 1s -g host p50 "$BIG" >want
	local outcomes=
	for megabytes in 5 6 9 14 20 30 45 70 500; do
		run --separate-stderr limited -v $((megabytes * 1024)) sh -c "tsagg -j 4 -i 1s -g host p50 $BIG >got"
		# shellcheck disable=SC2154
		[ "$status:$stderr" = '1:tsagg: out of memory' ] || { [ "$status" = 0 ] && cmp want got; }
		outcomes+=$status
	done
	[[ $outcomes == *1*0 ]]
}

@test "a file that grows while it is read gives each of its rows once" {
	needs_plain_build
	metrics 90100 >grown.tsv
	tsbucket 1m grown.tsv >want
	cp "$BIG" log.tsv
	FAULT_COMMAND='tail -100 grown.tsv >>log.tsv' ends_with 0 'faulty run:3 tsbucket -j 3 1m log.tsv' ''
	cmp grown.tsv log.tsv
	[ "$(wc -l <.stdout)" -ge 90001 ]
	head -n "$(wc -l <.stdout)" want | cmp - .stdout
}

@test "a file that is truncated while it is read is exit 1, with no row twice or cut short" {
	needs_plain_build
	tsbucket 1m "$BIG" >want
	for command in ': >log.tsv' 'head -c 1000003 "$BIG" >log.tsv'; do
		cp "$BIG" log.tsv
		FAULT_COMMAND=$command ends_with 1 'faulty run:3 tsbucket -j 1 1m log.tsv' 'tsbucket: log.tsv: *truncated*'
		is_marked_start_of_want .stdout
	done
}

@test "a line, a quoted cell or a CRLF may lie across a block boundary, at every block size" {
	needs_plain_build
	printf '\xef\xbb\xbfts,note\r\n1780000000,"a,""b""\r\nc"\r\n\r\n1780000060,d\r1780000120,"e"' >in.csv
	tsbucket -f csv 1m in.csv >want
	[ "$(wc -l <want)" = 4 ]
	printf '\r\nbad\r\n' | cat in.csv - >bad.csv
	# What one read of a pipe gives is one block.
	for size in $(seq "$(wc -c <in.csv)"); do
		faulty "short:$size" tsbucket -f csv 1m < <(cat in.csv) | cmp - want
		[[ $(faulty "short:$size" tsbucket -f csv 1m 2>&1 >/dev/null < <(cat bad.csv)) == *' input:7: '* ]]
	done
}

@test "records lie across the blocks of a file too, under each scanner" {
	awk 'BEGIN { print "ts,note\r"; for (i = 0; i < 9000; i++) printf "%d,\"%" i % 97 + 1 "s\r\n\"\"\"\r\n", 1780000000 + i, i }' >in.csv
	tsbucket -f csv -j 1 1m in.csv >want
	[ "$(wc -l <want)" = 9001 ]
	for bin in bin portable/bin baseline/bin; do
		"$BUILD/$bin/tsbucket" -f csv -j 3 1m in.csv | cmp - want
	done
}

@test "of several bad rows, the first is reported with its true line, by any number of threads" {
	# The first lies late in its block, and the others early in theirs.
	awk 'NR == 40001 || NR > 42000 { $0 = "line" NR "\th\t1" } 1' "$BIG" >bad.tsv
	for call in "${CALLS[@]:0:3}"; do
		for threads in 1 2 8; do
			ends_with 1 "$call -j $threads bad.tsv" 'ts*: bad.tsv:40001: column ts: "line40001" *'
			ends_with 1 "cat bad.tsv | $call -j $threads" 'ts*: standard input:40001: column ts: "line40001" *'
		done
	done
}

@test "control characters in a message are escaped" {
	printf 'ts\tv\033[2J\n1780000000\t1\a\302\233\177\n' >$'in\n\033'
	ends_with 1 'tsagg --type 2=number sum in*' 'tsagg: in\\n\\x1b:2: column v\\x1b\[2J: "1\\x07\\xc2\\x9b\\x7f" *'
	for call in 'tsagg -g $E count' 'tsagg --$E' 'tsagg $E' 'tsbucket $E' 'tstop $E' 'tsbucket -z $E 1m' \
		'tsbucket --since $E 1m' 'tsbucket --origin $E 1m' 'tsbucket -F %$E 1m' 'tsbucket -F %Y$E 1m' \
		'tsagg -w "ts~\"($E\"" count' 'tsagg --reject $E/x count' 'tsagg --live -i 1m --type 2=number sum'; do
		E=$'\033[2J\n.' ends_with 0 "IFS=; ! $call in*" 'ts*\\x1b*'
		[ "$(LC_ALL=C tr -cd '\000-\037' <.stderr | wc -c)" = 1 ]
	done
}

# Linear work needs a small part of this much processor time, and quadratic work many times more.
QUICKLY='limited -t 15'

@test "keys that were chosen to collide take no longer than others" {
	needs_plain_build
	# shellcheck disable=SC2086
	${CC:-cc} -O2 -pthread -I"$ROOT/common" -o collide "$ROOT/tests/faults/collide.c" "$ROOT/common/base/hash.c"
	./collide >keys
	gives "$QUICKLY tsagg -j 1 -c k -g k count keys | wc -l | xargs" 400001
	gives "$QUICKLY tsagg -j 1 -c k distinct keys" distinct_k 400000
	gives "$QUICKLY tstop -j 1 -c k -g k -b k 1 keys | wc -l | xargs" 400001
}

@test "time grows no faster than the job: many rows, windows, values and bad rows" {
	needs_plain_build
	metrics 300000 >rising.tsv
	(head -1 rising.tsv && sed 1d rising.tsv | sort -r) >falling.tsv
	for call in 'tsagg -i 1s sum' 'tsagg median,distinct' 'tsagg --snapshot 2d min,max' 'tssuppress -g v 1d' \
		'tsagg -i 1y --series host "rate(v)"' 'tstop -b v 150000' 'tstop --bucket ts 150000'; do
		ends_with 0 "$QUICKLY $call rising.tsv && $QUICKLY $call falling.tsv" ''
	done
	ends_with 0 "$QUICKLY tsagg --live --delay 2d -i 1s sum rising.tsv" '*'
	ends_with 1 "$QUICKLY tsagg --skip-bad --type host=number 'sum(host)' rising.tsv" 'tsagg: every row is bad*'
}

# run_of COUNT TEXT
run_of() {
	repeat "$@" | tr -d '\n'
}

# megabytes BYTE COUNT
megabytes() {
	head -c $(($2 << 20)) /dev/zero | tr '\0' "$1"
}
export -f megabytes

@test "time grows no faster than the job: one long record that comes in small pieces" {
	needs_plain_build
	local count="$QUICKLY bash -c 'faulty short:128 tsagg --omit-header \"\$@\" count' -"
	gives "(echo k; megabytes x 16) | $count" 1
	gives "(printf 'k\n\"x'; megabytes '\n' 16; echo '\"') | $count -f csv" 1
	gives "(echo 2026-06-01 10:00:00 x; yes ' at main' | head -n 2000000; true) | $count -f log" 1
}

IN_BOUNDS="limited -v 524288 bash -c '$QUICKLY \"\$@\"' -"

@test "a line may have 64 MiB, and an endless one is refused within 512 MiB of memory" {
	needs_plain_build
	gives "(echo k; megabytes x 63) | $IN_BOUNDS tsagg count" count 1
	ends_with 1 "(echo k; megabytes x 1000) 2>/dev/null | $IN_BOUNDS tsagg -j 8 count" 'tsagg: *64 MiB*'
	ends_with 1 "(printf 'k\n\"'; yes) 2>/dev/null | $IN_BOUNDS tsagg -f csv count" 'tsagg: *input:2:*quote*'
	gives "(echo k; head -c $((600 << 20)) /dev/zero; echo x) | $IN_BOUNDS tsagg count" count 1
}

@test "the limits on columns, numbers, nesting and windows hold within 512 MiB of memory" {
	needs_plain_build
	(seq -f c%.0f 65536 | paste -s - && seq 65536 | paste -s -) >wide.tsv
	gives "$IN_BOUNDS tsagg sum wide.tsv | cut -f 65536" sum_c65536 65536
	ends_with 1 "seq -f c%.0f 65537 | paste -s - | $IN_BOUNDS tsagg count" 'tsagg: *65,536*'

	gives "echo $(run_of 1000 9) | $IN_BOUNDS tsagg -c v sum" sum_v "$(run_of 1000 9)"
	gives "echo 1e999 | $IN_BOUNDS tsagg -c v sum" sum_v "1$(run_of 999 0)"
	ends_with 1 "echo $(run_of 1001 9) | $IN_BOUNDS tsagg -c v sum" 'tsagg: *1,000 digits*'
	ends_with 1 "echo 1e1000 | $IN_BOUNDS tsagg -c v sum" 'tsagg: *999*'

	gives "$IN_BOUNDS tsagg -w '$(run_of 60 '(')v<2$(run_of 60 ')')' count $SMALL" count 2
	ends_with 2 "$IN_BOUNDS tsagg -w '$(run_of 100000 '(')' count $SMALL" 'tsagg: *64*'
	{ run_of 100000 '{"a":' && echo; } >deep.jsonl
	ends_with 1 "$IN_BOUNDS tsagg -f jsonl count deep.jsonl" 'tsagg: *64*'

	gives "echo 1780000000 | $IN_BOUNDS tsbucket -c ts --hop 1s 100000s | wc -l | xargs" 100001
	ends_with 2 "$IN_BOUNDS tsbucket --hop 1s 100001s $SMALL" 'tsbucket: *100,000*'
}

SPILLING=('tsagg -g v count' 'tsagg p90(v),distinct(v)' 'tsagg -i 1d --hop 12h -g v count' 'tssuppress -g v 1d' 'tstop -g v -b ts 1')

@test "any read or write of a temporary file may fail, and its disk may fill up at any point" {
	needs_plain_build
	metrics 2500 >in
	for call in "${SPILLING[@]}"; do
		read -ra words <<<"$call -j 1 --memory 64KB in"
		each read '*: I*/[Oo]* error*' "${words[@]}"
		each write '*No space left on device*' "${words[@]}"
	done
	metrics 20000 >in
	each full 'a temporary file in *No space left on device*' tstop -j 1 --memory 256KB -b v 20000 in
}

@test "any allocation may fail: temporary files" {
	needs_plain_build
	metrics 800 >in
	starved tsagg -j 1 --memory 64KB 'p90(v),distinct(v)' in
	starved tstop -j 1 --memory 64KB -b v 2000 in
}

@test "many groups in no order, and one large group, fit a memory limit on any number of threads" {
	needs_plain_build
	awk 'BEGIN { print "ts\tk"; for (i = 0; i < 500000; i++) print 1780000000 + i * 7919 % 86400 "\t" i * 31 % 500000 }' >in
	for call in 'tsagg -g k count,median(ts)' 'tssuppress -g k 1h' 'tstop -g k -b ts 1'; do
		read -ra words <<<"$call"
		[ "$(limited -v 140000 "${words[@]}" -j 8 in | wc -l)" -eq 500001 ]
	done
	gives "seq 0 2000000 | limited -d 30000 tsagg -j 2 -c v --omit-header 'p99(v),distinct(v)'" '1980000|2000001'
}
