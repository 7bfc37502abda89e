#!/usr/bin/env bats
# What a counter's fall is taken for: a glitch, a wrap or a reset; and negative readings.
load helpers

# Writes the file `in`, with one reading an hour.
hourly() {
	printf '%s\n' "$@" | awk 'BEGIN { print "ts\tc" } { print 1930003200 + 3600 * NR "\t" $0 }' >in
}

# steps 'OPTIONS' 'PATTERN' 'RISES': the rise in each hour but the first, and the warning.
steps() {
	notes "tsagg --omit-header -i 1h $1 increase in | cut -f2 | xargs" "$2" "$3"
}

@test "a zero after which the counter goes on where it was is a glitch" {
	hourly 8000 0 0 NA 8000.5 0 8000.5 8001
	steps '' '* 2 drops*jitter*' '0 0 0.5 0 0 0.5'
	notes 'tsagg --omit-header increase,rate in' '*jitter*' '1|0.0000396825396825397'
}

@test "a glitch needs a base of 100, and a return to within 1% above it" {
	hourly 100 0 101
	steps '' '*jitter*' '0 1'
	hourly 100 0 101.01
	steps '' '' '0 101.01'
	hourly 100 0 99.99
	steps '' '' '0 99.99'
	hourly 99 0 99
	steps '' '' '0 99'
	hourly 100 0 3 100
	steps '' '' '0 3 97'
}

@test "a glitch is known across --since, and live" {
	hourly 1e30 0 0 1000000000000000000000000000002
	steps '--since 1930014000' '*jitter*' '0 2'
	steps '--live --now 2032-01-01' '*jitter*' '0 0 2'
}

@test "a glitch is known across the days that tstier rolls, whose raw rows are gone" {
	tstier init db -a increase raw:1d 1h:1y
	rows 'ts|c' '2031-03-01T10:00Z|5000' '2031-03-01T23:00Z|0' | tstier put db
	tstier roll db --now 2031-03-04
	rows 'ts|c' '2031-03-04T10:00Z|5003' | tstier put db
	tstier roll db --now 2031-03-07
	gives "tstier get db | tsagg --bucket none --omit-header 'n=sum(increase_c)'" 3
}

@test "glitches and wraps give the same bytes on any number of threads" {
	awk 'BEGIN {
		srand(5); print "ts\tk\tc"
		for (i = 0; i < 40000; i++) {
			k = i % 40; if (!(k in c)) c[k] = 4294000000; else total += rise = int(rand() * 3000)
			c[k] = (c[k] + rise) % 4294967296; rise = 0
			glitch = i > 40 && i < 39900 && c[k] > 4e9 && c[k] < 4294900000 && rand() < 0.02
			printf "%d\t%d\t%.0f\n", 1930003200 + i, k, glitch ? 0 : c[k]
		}
		print total >"total"
	}' >in
	notes 'tsagg --omit-header --series k --wrap 32 increase in' '*jitter*' "$(<total)"
	tsagg -j 1 -i 1m --series k --wrap 32 increase in >want 2>&1
	"$BUILD/baseline/bin/tsagg" -j 4 -i 1m --series k --wrap 32 increase in 2>&1 | cmp - want
}

@test "--wrap takes a fall from the upper half of the range for a wrap" {
	hourly 4294967290 4 2147483647 9 2147483648 0 5
	steps '--wrap 32' '' '10 2147483643 9 2147483639 2147483648 5'
	hourly 18446744073709551610 4 4294967290 4
	steps '--wrap 64' '' '10 4294967286 4'
	usage_error 'tsagg --wrap 16 increase in' '32*64'
}

@test "under --wrap a small fall is still jitter, and a zero may still be a glitch" {
	hourly 4000000000 3999999999 0 4000000007 0
	steps '--wrap 32' '* 2 drops*jitter*' '0 0 7 294967289'
}

@test "a live run books a wrap to zero once the next reading shows it" {
	hourly 4294967290 0 0 7
	gives "tsagg --live --now 2032-01-01 --wrap 32 -i 1h total in | tail -1 | cut -f2" 13
}

@test "wraps are no sign of a gauge" {
	# shellcheck disable=SC2046
	hourly $(repeat 20 '3000000000 1000000000')
	gives 'tsagg --wrap 32 increase in' increase_c 83899345920
}

@test "a reset that may be a wrap names --wrap, and a glitch from there does not" {
	hourly 2147483648 5
	steps '' '*--wrap 32*' 5
	hourly 4294967296 5 2147483647 5
	steps '' '' '5 2147483642 5'
	hourly 3000000000 0 3000000001
	steps '' '*jitter and not as a reset' '0 1'
}

@test "a negative reading is a bad row, for tstier put too" {
	hourly 5 -0 -0.5 8
	bad_data 'tsagg increase in' 'in:4:*-0.5*negative'
	notes 'tsagg --skip-bad increase in' '*negative*' increase_c 8
	gives 'tsagg sum in' sum_c 12.5
	tstier init db -a increase raw:1d
	bad_data 'tstier put db in' -0.5
}
