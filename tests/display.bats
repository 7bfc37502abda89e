#!/usr/bin/env bats
# -o table and -o chart.
load helpers

# Writes the file `in`: one row a minute with these values, and no row for a dot.
minutes() {
	local time=1780308000 value
	rows 'ts|v' >in
	for value in "$@"; do
		[ "$value" = . ] || rows "$time|$value" >>in
		time=$((time + 60))
	done
}

@test "a table aligns wide and combining characters in any locale, numbers to the right" {
	rows 'k|v|note' '東京|5|x' $'e\xcc\x81|1234|' 'abcde|NA|yy' >in
	for locale in C C.UTF-8; do
		gives "LC_ALL=$locale tstop -o table -b v 3 in" \
			'k         v  note' $'e\xcc\x81      1234' '東京      5  x' 'abcde    NA  yy'
	done
}

@test "controls, direction marks and invalid bytes are escaped" {
	printf 'k\tv\n\033[m\t4\n\302\233\t3\n\342\200\256\t2\n\377\300\257\t1\n' >in
	gives 'tstop -o table --omit-header -b v 4 in' \
		'\x1b[m        4' '\xc2\x9b      3' '\xe2\x80\xae  2' '\xff\xc0\xaf  1'
}

@test "a live table shows a row while the input is still open" {
	mkfifo pipe
	tssuppress --live -o table 1m <pipe >out 3>&- &
	{
		rows 'ts|v' '1780308000|7'
		for _ in {1..100}; do grep -q 7 out || sleep 0.05; done
		cp out early
	} >pipe
	wait $!
	rows 'ts          v' '1780308000  7' | diff -u - early
}

@test "a chart has levels, blank gaps and NULLs, infinities, and labels by --time-out" {
	minutes 0 4 8 . NA inf -inf
	gives 'COLUMNS=33 tsagg -i 1m -o chart --time-out %H:%M sum in' \
		'                        low  high' \
		'sum_v  ▁▁▅▅██    ↑↑↓↓  -inf   inf' \
		'       └────────────┘' \
		'       10:00    10:06'
	gives 'tsbucket 1m in | COLUMNS=33 tsagg -o chart --omit-header sum' 'sum_v  ▁▁▅▅██    ↑↑↓↓  -inf   inf'
}

@test "a chart tells apart values that a double would not" {
	minutes 100000000000000000001 100000000000000000009
	tsagg -i 1m -o chart sum in | grep -q '▁█'
}

@test "one window is one bar" {
	minutes 3
	gives 'tsagg -i 1m -o chart --time-out %R sum in' \
		'              low  high' 'sum_v  ▄▄▄▄▄    3     3' '       └───┘' '       10:00'
}

@test "100,000 windows fill the width exactly, and keep a spike" {
	awk 'BEGIN { print "ts\tv"; for (i = 0; i < 100000; i++) print 1780308000 + i "\t" (i == 50001) }' >in
	for columns in 80 200; do
		COLUMNS=$columns tsagg -i 1s -o chart --omit-header sum in >out
		[ "$(grep -o █ out | wc -l)" -eq 1 ]
		[ "$(sed 's/▁/x/g; s/█/x/' out | wc -c)" -eq $((columns + 1)) ]
	done
}

@test "a snapshot is drawn to its end, with the idle span blank" {
	rows 'ts|took' '1780308000|10' '1780308020|20' >in
	gives 'COLUMNS=26 tsagg --snapshot took -o chart --omit-header count in' 'count  ▄▄  ▄▄▄▄    1     1'
}

@test "a chart needs windows and numbers" {
	rows 'ts|k' '1780308000|a' >in
	ends_with 2 'tsagg -o chart count in' '*needs windows*-i*'
	ends_with 2 'tsagg -i 1m -o chart "first(k)" in' '*is a number*'
}

@test "tsbucket shows a table once its input has kept it waiting" {
	# shellcheck disable=SC2016
	gives '{ printf "ts\n2031-03-04\n"; for _ in {1..200}; do [ -s out ] || sleep 0.05; done; cp out early; } |
		tsbucket -o table 1d >out; cat early' bucket 2031-03-04T00:00:00Z
}

@test "a message escapes what a table does" {
	printf 'v\n1\n\23331m\342\200\256é\n' >in
	bad_data "tsagg 'sum(v)' in" '"\\x9b31m\\xe2\\x80\\xaeé"'
}
