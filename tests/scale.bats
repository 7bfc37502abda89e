#!/usr/bin/env bats
# Stored rollups stay readable, and parts that are rolled up apart merge into the answer for the whole.
load helpers
load examples

@test "a rollup of format version 1 merges, and is still what is written" {
	cp "$ROOT"/tests/samples/{cpu,rollup-v1}.tsv .
	gives 'tsagg -m -i 1h -g host count,avg,min,max rollup-v1.tsv' 'host|bucket|count|avg_cpu|min_cpu|max_cpu' \
		'web1|2026-06-01T10:00:00Z|4|38.875|12|90' 'web2|2026-06-01T10:00:00Z|3|47|20|71'
	tsagg -i 5m -g host 'rollup(cpu)' cpu.tsv | cmp - rollup-v1.tsv
}

@test "a histogram of format version 1 merges, and readings still fall in its bins" {
	local bins='{-1230:1,0:1,0.0123:1,12:2,4990:1,5000:2,5100:1,10000:1}'
	cp "$ROOT/tests/samples/hist-v1.tsv" .
	gives 'tsagg -m -i 1h --resolution 5m hist,p100 hist-v1.tsv' 'bucket|hist_x|p100_x' \
		"2026-06-01T10:00:00Z|$bins|10000"
	rows x -1234 0 0.012345 4994 4995 5049 5050 9950 12 12 >in
	gives 'tsagg hist in' hist_x "$bins"
}

@test "the cookbook's GNU parallel recipes give the bytes of one process" {
	command -v parallel >/dev/null || skip 'parallel is not installed'
	command -v mandoc >/dev/null || skip 'mandoc is not installed'
	many_rows >cpu.tsv
	tsagg -i 1h -g host 'avg(cpu)' cpu.tsv >want
	examples_of "$ROOT/man/tscookbook.7" | awk '/^\$ / { wanted = $2 == "parallel" } wanted' | commands_of >recipes
	HOME=$PWD bash -e -o pipefail recipes >got
	cat want want | cmp - got
}
