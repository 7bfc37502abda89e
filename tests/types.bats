#!/usr/bin/env bats
# Numbers, NULL, and how a column gets its type.
load helpers

@test "numbers take a sign, a point and an exponent" {
	rows n 010 +2 -.5 3. 1E+2 25e-2 -0 0e99 1.e1 >in
	gives 'tsagg sum in' sum_n 124.75
}

@test "infinity is a number in either spelling" {
	rows 'a|b' 'Infinity|-INF' '1e999|-1e999' >in
	gives 'tsagg sum,max in' 'sum_a|sum_b|max_a|max_b' 'inf|-inf|Infinity|-1e999'
}

@test "what only looks like a number is a bad row" {
	for cell in 2,5 1,000.5 0x1F 7% 9ms 1e e5 . + --1 1.2.3 '1 2' 1_000 1e1.5 infinit 1f; do
		rows n 1 2 "$cell" >in
		bad_data 'tsagg sum in' "in:4:*$cell"
	done
}

@test "a number may have 1,000 digits and an exponent of 999, but no more" {
	gives "printf 'n\n1e999\n-1e999\n1e-999\n' | tsagg sum" sum_n "$(printf '0.%0999d' 1)"
	gives "printf 'n\n1%0998d\n1\n' 0 | tsagg sum" sum_n "$(printf '1%0998d' 1)"
	for cell in 1e1000 1e-1000 1e99999999999999999999 "$(printf '1%01000d' 0)"; do
		bad_data "printf 'n\n$cell\n' | tsagg sum" ':2:'
	done
}

@test "the words for NULL count in number and time columns, but not in text" {
	for word in - NA n/a '#N/A' nan NULL none; do rows "x|$word|$word|$word"; done >nulls
	rows 'k|n|seen|s' 'x|1|2031-03-04|a' 'x|\N|\N|\N' 'x|||' | cat - nulls >in
	gives "tsagg --omit-header 'count(n,seen,s),distinct(n,seen,s),max(n,seen,s)' in" '1|1|8|1|1|8|1|2031-03-04|none'
}

@test "--null adds spellings, in text too, and they have no vote" {
	rows 'n|s' '?|?' '?|zz' '?|ZZ' '-99|a' '-99.5|a' >in
	gives "tsagg --null '?' --null -99 --null zz 'count(n,s),sum,max(s)' in" 'count_n|count_s|sum_n|max_s' '1|3|-99.5|a'
}

@test "keys are bytes, whatever they spell" {
	rows 'k|n' '1|1' '1.0|2' '01|4' '|8' 'NA|16' '-|32' >in
	gives 'tsagg -g k sum in' 'k|sum_n' '|8' '-|32' '01|4' '1|1' '1.0|2' 'NA|16'
}

@test "half the values make a number column, and fewer make text" {
	bad_data "printf 'v\n9\n10\na\nb\n' | tsagg max" ':4:'
	gives "printf 'v\n9\n10\n-a\n-b\n-c\n' | tsagg max" max_v -c
}

@test "half the values make a time column, where a cell that is no time is bad" {
	rows 'k|seen' 'a|4 Dec 2031' 'a|30 Nov 2031' >in
	gives "tsagg 'min(seen)' in" min_seen '30 Nov 2031'
	rows 'a|x' 'a|y' >>in
	bad_data "tsagg 'min(seen)' in" in:4:
	gives "tsagg 'count(seen),distinct(seen)' in" 'count_seen|distinct_seen' '4|4'
}

@test "in a column of written times a bare number counts only from 1e9" {
	rows seen 2031-03-04 2031-03-05 2000000000 >in
	gives "tsagg 'max(seen)' in" max_seen 2000000000
	bad_data "(cat in; echo 42) | tsagg 'max(seen)'" ':5:*42'
}

@test "a column is nested only if all its values are JSON arrays or objects" {
	rows 'a|b|c' '[1]|[1]|[x]' '{"k":2}|text|{y}' 'null|[]|[z]' >in
	gives 'tsagg distinct in' 'distinct_b|distinct_c' '3|3'
	gives "tsagg 'distinct(a)' in" distinct_a 2
}

@test "numbers in a foreign dress are reported, not dropped" {
	for cell in 2,5 '12 345' 12,345.6 '(40)' 1.234,5; do
		rows 'price|n' "$cell|1" >in
		bad_data 'tsagg sum in' "price*$cell"
	done
}

@test "a bare sum or avg names the text columns with some numbers that it leaves out" {
	for cell in 9ms 7% \$3 €3 4; do
		rows 'odd|word|n' "$cell|a|1" 'x|b|1' 'y|c|1' >in
		notes 'tsagg avg in' '*odd*' avg_n 1
		run ! grep word .stderr
	done
	gives "tsagg 'sum(n),count' in" 'sum_n|count' '3|3'
	gives 'tsagg -g odd sum in | wc -l' 4
}

@test "only the first 1,000 rows vote" {
	{ rows 'k|v'; repeat 500 'a|x'; repeat 499 'a|1'; } >start
	{ cat start; rows 'a|y'; repeat 2000 'a|1'; } >text
	{ cat start; rows 'a|1'; repeat 2000 'a|y'; } >number
	gives "tsagg 'max(v)' text" max_v y
	bad_data "tsagg 'max(v)' number" number:2:
}

@test "the rows that give the types go on into the next file" {
	rows v 9 10 >a
	rows v -a -b -c >b
	gives 'tsagg max a b' max_v -c
}

@test "types are decided before any filter" {
	rows 'k|v' 'a|9' 'a|10' 'a|w' 'b|y' 'b|z' >in
	gives "tsagg -w 'k == \"a\"' 'max(v)' in" max_v w
}

@test "a column with no early value takes the type of its first" {
	{ rows 'k|num|when|word|never'; repeat 1500 'a||||NA'; rows 'a|9|4 Dec 2031|x9|' 'a|10|30 Nov 2031|10|'; } >in
	gives 'tsagg --omit-header -g k max in' 'a|10|4 Dec 2031|x9|'
	gives 'tsagg -g k sum in' 'k|sum_num|sum_never' 'a|19|'
	gives 'tstop -b num 1 in | cut -f2' num 10
	gives 'tstop -b when 1 in | cut -f2' num 9
	gives "tsagg -w 'when > \"2031-12-01\"' count in" count 1
	bad_data "(cat in; printf 'a\tx\t\t\t\n') | tsagg 'max(num)'" ':1504:'
}

@test "a word for NULL is a value in a column that turns out to be text" {
	{ rows 'k|v'; repeat 1500 'a|NA'; rows 'a|ZA'; } >in
	gives "tsagg 'count(v),min(v),distinct(v)' in" 'count_v|min_v|distinct_v' '1501|NA|2'
}

@test "once a late column is text, a word for NULL is a value in comparisons and ranks" {
	{ rows 'k|v|u'; repeat 1500 'a||'; rows 'b|AT|ZA' 'c|NA|ZA'; } >in
	gives "tsagg 'less=sum(v<u), empty=sum(v==\"\")' in" 'less|empty' '2|1500'
	gives 'tstop -b v 1 in | cut -f1' k c
}

@test "words for NULL before the first value of a late type are NULL" {
	{ rows 'k|v'; repeat 1500 'a|NA'; rows 'b|AT'; } >in
	gives 'tstop -b v 1 in | cut -f1' k b
}

@test "NULL in a late column is NULL against a quoted time, whatever the type turns out to be" {
	{ rows 'k|v'; repeat 1500 'a|'; rows 'b|x'; } >in
	gives "tsagg -w 'v != \"2031-01-01\"' count in" count 1
}

@test "the first value settles a late type even if a filter drops its row" {
	{ rows 'k|v'; repeat 1500 'a|'; rows 'b|x' 'a|9' 'a|w'; } >in
	gives "tsagg -w 'k == \"a\"' 'max(v)' in" max_v w
}

@test "--type overrides the type that the rows show" {
	rows 'a|b|c' '9|x|1930000000' '10|y|2031-03-04' 'NA|3|' >in
	gives "tsagg --type a=text --type c=time 'max(a),min(c)' in" 'max_a|min_c' 'NA|1930000000'
	notes "tsagg --type b=number --skip-bad 'max(b)' in" '*2*' max_b 3
	usage_error 'tsagg --type a=float count in' float
	usage_error 'tsagg --type a count in' ''
}

@test "a format of digits makes no times of other columns" {
	rows 'month|sales|n' '203101|12345|1' '203102|23456|2' >in
	gives 'tsagg -t month -F %Y%m --time-out %Y -i 1y sum in' 'bucket|sum_sales|sum_n' '2031|35801|3'
	rows 'ts|response_time|n' '1780308000|0.25|1' >in
	gives 'tsagg -F s --time-out s -i 1m avg in' 'bucket|avg_response_time|avg_n' '1780308000|0.25|1'
	rows 'ts|due' '01.01.2031|03.04.2031' '01.01.2031|02.05.2031' >in
	gives "tsagg -F %d.%m.%Y 'max(due)' in" max_due 02.05.2031
}

@test "a column that only has the name of a time takes its type from its values" {
	gives "printf 'time\tv\n10:15:00\t1\n' | tsagg 'max(time)'" max_time 10:15:00
	gives "printf 'at\tv\nhome\t1\n' | tsagg -w 'at==\"home\"' sum" sum_v 1
}

@test "among many sparse columns each still gets its own vote" {
	awk 'BEGIN { for (i = 9; i <= 100; i++) printf "{\"n\":%d,\"s\":\"x%d\",\"k%d\":1}\n", i, i, i }' >in
	gives "tsagg -f jsonl 'max(n),max(s)' in" 'max_n|max_s' '100|x99'
	gives 'tsagg -f jsonl max in | cut -f 1,2,94' 'max_n|max_s|max_k100' '100|x99|1'
}
