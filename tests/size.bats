#!/usr/bin/env bats
# Large input in little memory: temporary files change no byte, and their failure is told.
# shellcheck disable=SC2016
load helpers

export LC_ALL=C
EVERY='count,count(n),sum(n,x),avg(x),stddev(x),min(n,note),max(x),first(n),last(note),distinct(n,note),median(x),hist(x)'

# generate NAME=VALUE...: writes the file `in`.
generate() {
	awk -v seed=1 -v count=12000 -v span=259200 "${@/#/-v}" -f "$ROOT/tests/generate/readings.awk" >in
}

# keeps_its_bytes TOOL ARGUMENT...: on `in`, little memory and small blocks on several threads change nothing.
keeps_its_bytes() {
	"$@" -j 1 in >want
	[ "$(wc -l <want)" -gt 1 ]
	for way in '. 1 64KB' 'baseline 3 64KB' 'baseline 2 500KB'; do
		writes_want_in_way "$way" "$@" || return
	done
}

# many_groups N: a table of N keys, each with one row, in no order.
many_groups() {
	awk -v n="$1" 'BEGIN { print "ts\tk\tv"; for (i = 0; i < n; i++) print 1780272000 + i * 7919 % 86400 "\tk" i * 31 % n "\t" i % 977 }'
}

@test "every function gives the same bytes in any memory, in any order of rows" {
	for late in 0 900 259200; do
		generate late=$late
		keeps_its_bytes tsagg -i 5m -g host,pod "$EVERY"
		keeps_its_bytes tsagg -g n,pod "$EVERY"
	done
}

@test "hopping and filled windows, and merged bins, give the same bytes in any memory" {
	generate late=9000
	keeps_its_bytes tsagg -i 30m --hop 10m -g host,pod "$EVERY"
	keeps_its_bytes tsagg -i 10m --hop 1h -g host,pod 'count,max(x)'
	keeps_its_bytes tsagg -i 10m --fill linear -g host 'count,avg(x),max(n)'
	tsagg -i 5m -g host,pod 'rollup(n,x),hist(x)' in >bins
	mv bins in
	keeps_its_bytes tsagg -m -i 1h -g host,pod 'rollup,p90(x)'
}

@test "sessions give the same bytes in any memory" {
	for late in 0 259200; do
		generate late=$late
		keeps_its_bytes tsagg --session 5m -g host --series pod "$EVERY,rate(c),total(c)"
		keeps_its_bytes tsagg --session 1d -g x,host 'count,max(n)'
	done
}

@test "snapshots give the same bytes in any memory, though one window outlasts all others" {
	for late in 0 259200; do
		generate late=$late
		rows '1930003200|idle|p|1|1|1||ok' >>in
		keeps_its_bytes tsagg -t ts --snapshot secs 'count,count(n),sum(n),avg(x),min(n,note),max(x)'
		keeps_its_bytes tsagg -t ts --snapshot secs -g host,pod 'count,sum(n),max(x,note)'
		keeps_its_bytes tsagg -t ts --snapshot 3h -g x 'count,min(n)'
	done
}

@test "counters and time weights give the same bytes in any memory" {
	for late in 0 259200; do
		generate late=$late
		keeps_its_bytes tsagg -i 5m -g host --series pod 'count,increase(c),rate(c),total(c),integral(x),twavg(n)'
	done
	keeps_its_bytes tsagg -g host,pod --series '' 'rate(c),twavg(x)'
	tsbucket -k --hop 5m 10m in >windows
	mv windows in
	keeps_its_bytes tsagg -t ts -g host --series pod 'increase(c),rate(c)'
}

@test "tssuppress gives the same bytes in any memory" {
	for late in 0 259200; do
		generate late=$late
		awk -F'\t' -v OFS='\t' 'NR > 1 { $1 -= $1 % 300 } 1' in >coarse # for ties
		mv coarse in
		for how in '' '--count --id n' '--cooldown' '--cooldown --count --id n'; do
			read -ra options <<<"$how"
			keeps_its_bytes tssuppress "${options[@]}" -g host,pod 20m
			keeps_its_bytes tssuppress "${options[@]}" -g x 1d
		done
	done
}

@test "hopping windows with more keys than the memory holds give the same bytes" {
	generate late=9000
	keeps_its_bytes tsagg -i 1d --hop 6h -g x 'count,sum(n),first(note),median(n),distinct(host)'
	keeps_its_bytes tsagg -i 1d --hop 6h -g n 'count,max(x),last(note)'
}

@test "tstop gives the same bytes in any memory" {
	generate late=259200
	for how in '-b n 3000' '-b n -r --ties 700' '-b x 300000' '-b note --ties 2' '-b ts -r 5000' '-g n -b x 2' \
		'-g host,pod -b n --ties 400' '-g x -b note -r 1'; do
		read -ra options <<<"$how"
		keeps_its_bytes tstop "${options[@]}"
	done
	tsbucket 1h in >buckets
	mv buckets in
	keeps_its_bytes tstop 30
	keeps_its_bytes tstop -r -g n 2
}

@test "tstop ranks late types, units and huge numbers alike in any memory" {
	for values in '1e40 -1e-40 inf -inf 0.5 0.50 12345678901234567890123' '9K 1s 1000ms 5% $12 word word-that-is-longer a\\tb' \
		'2031-03-04T05:06:07.000000001Z 2031-03-04T05:06:07Z 1969-01-01T00:00:00Z'; do
		awk -v list="$values" 'BEGIN {
			n = split(list, values, " ")
			print "k\tv\ti"
			for (i = 0; i < 9000; i++) print i * 7 % 503 "\t" (i < 3000 || i % 10 == 0 ? "" : values[1 + i % n]) "\t" i
		}' >in
		keeps_its_bytes tstop -b v 7000
		keeps_its_bytes tstop -g k -b v -r --ties 8
	done
}

@test "one group that is larger than the memory has the ranks and the distinct values that sort finds" {
	for spread in 7 100003; do
		awk -v spread=$spread 'BEGIN { print "v\tlong"; for (i = 0; i <= 40000; i++) print i * 7919 % spread - 3 "\tan-identifier-" i * i % 30011 }' >in
		want=$(sed 1d in | cut -f1 | sort -n | sed -n '1p;401p;20001p;39601p;$p' | paste -sd '|')
		want+="|$(($(sed 1d in | cut -f1 | sort -u | wc -l)))|$(($(sed 1d in | cut -f2 | sort -u | wc -l)))"
		for memory in 64KB 1MB 1GB; do
			gives "tsagg --omit-header --memory $memory 'p0(v),p1(v),median(v),p99(v),p100(v),distinct(v,long)' in" "$want"
		done
	done
}

@test "large groups give the same bytes in any memory, in every kind of window and with any numbers" {
	local large='p0(x),p0.1(x),p33.3(n),median(x),p99.9(n),p100(x),distinct(x,n,ts)'
	generate late=259200 count=30000
	keeps_its_bytes tsagg -g pod "$large"
	keeps_its_bytes tsagg -i 2d --hop 6h "$large"
	keeps_its_bytes tsagg --session 1h "$large"
	awk 'BEGIN {
		split("e40 e-40 .5 12345678901234567890 e3", tails)
		print "v"
		for (i = 0; i < 20000; i++) print i % 97 ? (i * 7919 % 2003 - 1000) (i < 9000 ? "" : tails[1 + i % 5]) : i % 2 ? "inf" : "-inf"
	}' >in
	keeps_its_bytes tsagg 'p0,p0.5,p1,p25,median,p75.01,p99,p100'
}

@test "a group that is larger than the memory waits whole in a --state file" {
	local query=(tsagg -i 1d 'count,p10(x),median(n),distinct(x,ts)')
	generate start=1930003200 span=24000 count=24000
	head -n 12000 in >log
	"${query[@]}" --memory 64KB --state s --now 1930027200 log >got
	tail -n +12001 in >>log
	"${query[@]}" --memory 64KB --state s --now 1930027200 log >>got
	"${query[@]}" --memory 64KB --state s --now 1940000000 log >>got
	diff <("${query[@]}" in | sed 1d) <(grep -v ^bucket got)
	[ "$(grep -c '	24000	.*	24000$' got)" = 1 ]
}

@test "sums past 128 bits and infinities survive being written out" {
	awk 'BEGIN {
		split("1e40 -1e-40 inf -inf 0.5 12345678901234567890123", values)
		print "k\tv"
		for (i = 0; i < 9000; i++) print i * 7 % 2003 "\t" values[1 + i * i % 6]
	}' >in
	keeps_its_bytes tsagg -g k 'sum,stddev,min,max,median,hist'
}

@test "of two spellings of a bucket the first read wins, on any thread and in any memory" {
	awk 'BEGIN {
		print "bucket\tk"
		for (pass = 0; pass < 2; pass++)
			for (i = 0; i < 3000; i++)
				printf pass ? "2031-03-04T%02d:%02d:%02dZ\t%d\n" : "2031-03-04 %02d:%02d:%02d\t%d\n", i / 3600, i / 60 % 60, i % 60, pass
	}' >in
	keeps_its_bytes tsagg -g k count
	gives "sed 1d want | cut -f2 | grep -c '^2031-03-04 '" 6000
	for _ in 1 2 3 4 5; do
		"$BUILD/baseline/bin/tsagg" -j 4 -g k count in | cmp - want
	done
}

@test "a temporary file has no name" {
	many_groups 100000 >in
	mkdir tmp
	gives 'TMPDIR=tmp tsagg --memory 1MB -g k count in | wc -l' 100001
	[ -z "$(ls -A tmp)" ]
}

@test "without temporary files a job that fits succeeds, and another says why it cannot" {
	many_groups 100000 | sort -n >in
	tsagg -i 1s -g k count in >want
	TMPDIR=missing tsagg -i 1s -g k count in | cmp - want
	bad_data 'TMPDIR=missing tsagg --memory 100KB -g k count in' 'a temporary file in missing: No such file*TMPDIR'
	[ ! -s .stdout ]
}

@test "a temporary file that can grow no further is no different" {
	many_groups 100000 | sort -n >in
	tsagg -i 1s -g k count in >want
	(ulimit -f 200 && tsagg -i 1s -g k count in) | cmp - want
	bad_data 'ulimit -f 200; tsagg --memory 100KB -g k count in' 'a temporary file in *: File too large'
}

@test "a kill leaves no temporary file" {
	mkdir tmp
	mkfifo pipe
	TMPDIR=tmp tstop --memory 64KB -g k -b v 1 pipe >/dev/null 3>&- &
	exec 4>pipe
	many_groups 200000 >&4 # more than the pipe holds
	[ ! -d /proc/$! ] || eventually bash -c "ls -l /proc/$!/fd | grep -q '/tmp/tstop.*deleted'"
	kill -KILL $!
	wait $! || :
	exec 4>&-
	[ -z "$(ls -A tmp)" ]
}

@test "--memory takes a size" {
	for size in 100 lots 5ms 1KB -1GB; do
		usage_error "tsagg --memory=$size count </dev/null" '--memory*is not a size'
	done
}
