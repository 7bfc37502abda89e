#!/usr/bin/env bats
# argmin and argmax.
load helpers

@test "argmin and argmax give the row's time, and of equals the earliest" {
	day 'ts|v' '10:40Z|9.0' '10:20:00.25Z|9' '10:30Z|9' '10:50Z|-1' '10:10Z|NA' '11:10Z|'
	gives 'tsagg -i 1h argmin,argmax in' 'bucket|argmin_v|argmax_v' \
		'2031-03-04T10:00:00Z|2031-03-04T10:50:00Z|2031-03-04T10:20:00.250Z' '2031-03-04T11:00:00Z||'
}

@test "they order text, times and expressions as min and max do" {
	day 'ts|took|due|n' '10:01Z|95ms|4 Dec 2031|1e30' '10:02Z|1.2s|30 Nov 2031|-2e30' '10:03Z|-|1 Dec 2031|3'
	gives "tsagg -t ts --time-out %M --omit-header 'argmax(took,due,n), argmin(took,due), a=argmax(abs(n)/3)' in" '02|01|01|01|02|02'
}

@test "the time is written as bucket is, and is a time to later expressions" {
	day 'ts|v' '10:00Z|1' '11:00Z|5' '13:00Z|2'
	gives "tsagg -z Asia/Tokyo --omit-header 'argmax(v), gap=argmax(v)-argmin(v)' in" '2031-03-04T20:00:00+09:00|3600'
	gives 'tsagg --ending -i 1d --time-out %T --omit-header argmax in' '00:00:00|11:00:00'
	gives "tsagg -i 1h --time-out %H --omit-header --having 'argmax_v > \"2031-03-04T12:00\"' argmax in" '13|13'
	gives 'tsagg -i 1h --fill prev --time-out %H --omit-header argmax in' '10|10' '11|11' '12|' '13|13'
	gives 'tsagg -i 2h --hop 1h --time-out %H --omit-header argmax in' '09|10' '10|11' '11|11' '12|13' '13|13'
}

@test "they need each row's own time, and cannot be merged" {
	day 'ts|v' '10:00Z|1'
	usage_error 'tsbucket 1h in | tsagg argmax' 'own time'
	usage_error "tsagg -i 1h rollup in | tsagg -m 'argmax(v)'" 'cannot be merged'
}

@test "any order of rows and number of threads gives the earliest of the highest" {
	awk 'BEGIN {
		srand(11); print "ts\tk\tv"
		for (i = 0; i < 40000; i++) {
			t = 1930003200 + int(rand() * 9000); k = 100 + int(rand() * 300); v = int(rand() * 6); print t "\t" k "\t" v
			if (!(k in top) || v > top[k] || (v == top[k] && t < at[k])) { top[k] = v; at[k] = t }
		}
		for (k = 100; k < 400; k++) print k "\t" at[k] >"want"
	}' >in
	tsagg -j 1 -g k --time-out s --omit-header argmax in | cmp - want
	"$BUILD/baseline/bin/tsagg" -j 4 -g k --time-out s --omit-header argmax in | cmp - want
}
