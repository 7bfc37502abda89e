#!/usr/bin/env bats
load helpers

@test "the time column becomes bucket in place, and the other cells and the order stay" {
	rows 'a|ts|b' ' x |2031-03-04T05:06:07Z|\N' '|2030-01-01T00:00:00Z|1.50' >in
	gives 'tsbucket 1h in' 'a|bucket|b' ' x |2031-03-04T05:00:00Z|\N' '|2030-01-01T00:00:00Z|1.50'
}

@test "joined columns become one bucket in the place of the first, wherever the rest are" {
	rows 'clock|a|day' '05:06|x|2031-03-04' >in
	gives 'tsbucket -t day,clock 1h in' 'a|bucket' 'x|2031-03-04T05:00:00Z'
	gives "tr '\t' , <in | tsbucket -f csv -k -t day,clock 1h" 'clock|a|bucket|day' '05:06|x|2031-03-04T05:00:00Z|2031-03-04'
}

@test "-k keeps the time as written, after bucket" {
	rows 'n|ts' '1| 4 Mar 2031' >in
	gives 'tsbucket -k 1mo in' 'n|bucket|ts' '1|2031-03-01T00:00:00Z| 4 Mar 2031'
	usage_error 'tsbucket 1d in | tsbucket -k 1y' --bucket
}

@test "several small files all come through, in order" {
	for n in 1 2 3; do rows 'ts|n' "2031-03-04|$n" >$n; done
	gives 'tsbucket 1d 3 1 2 | cut -f2' n 3 1 2
}

@test "--hop writes a row for each window that holds it, oldest first" {
	rows 'ts|n' '2031-03-04T05:20|1' '2031-03-04T05:09|2' >in
	gives 'tsbucket --hop 20m --time-out %R 50m in' 'bucket|n' '04:40|1' '05:00|1' '05:20|1' '04:20|2' '04:40|2' '05:00|2'
	gives 'tsbucket --hop 20m --ending --origin 2031-01-01T00:09 --time-out %R 40m in' 'bucket|n' '04:49|1' '05:09|1' '04:29|2' '04:49|2'
}

@test "a row in a gap between hops belongs to no window" {
	rows ts 2031-03-03T23:59 2031-03-04 2031-03-10 >in
	gives 'tsbucket --hop week --time-out %a,%d 1d in' bucket Mon,03 Mon,10
}

@test "months may hop by months or by days" {
	rows ts 2031-02-28 >in
	gives 'tsbucket --hop 1mo --time-out %F quarter in' bucket 2030-12-01 2031-01-01 2031-02-01
	gives 'tsbucket --hop week --time-out %F 1mo in' bucket 2031-02-03 2031-02-10 2031-02-17 2031-02-24
}

@test "a row may be in 100,000 windows, and no more" {
	rows ts 2031-03-04 >in
	gives 'tsbucket --omit-header --hop 1s 100000s in | wc -l' 100000
	usage_error 'tsbucket --hop 1s 100001s in' '100*000'
}

@test "windowing again rewrites resolution, and a bin that does not fit is a bad row" {
	rows 'resolution|bucket' 'raw|2031-03-04T05:59:59Z' 'PT20M|2031-03-04T05:40:00Z' '20m|2031-03-04T05:50:00Z' \
		'often|2031-03-04T05:00:00Z' >in
	notes 'tsbucket --skip-bad 1h in' '*2*in:4*' 'resolution|bucket' '1h|2031-03-04T05:00:00Z' '1h|2031-03-04T05:00:00Z'
}

@test "a month's bin fits a quarter, and a week's may not" {
	gives "printf 'bucket\tresolution\n2031-03-01\t1mo\n' | tsbucket 3mo" 'bucket|resolution' '2031-01-01T00:00:00Z|3mo'
	bad_data "printf 'bucket\tresolution\n2031-03-31\t1w\n' | tsbucket 3mo" :2:
}

@test "resolution is an ordinary column when the time is not bucket" {
	rows 'ts|resolution' '2031-03-04|1080p' >in
	gives 'tsbucket 1d in' 'bucket|resolution' '2031-03-04T00:00:00Z|1080p'
}

@test "rows are written before it waits for more, with or without a type vote" {
	for where in 'n > 0' 'n >= m'; do
		: >out
		# shellcheck disable=SC2094
		{
			rows 'ts|n|m' '2031-03-04|1|1'
			eventually grep -q 2031 out >&2
		} | tsbucket -w "$where" 1d >out
	done
}
