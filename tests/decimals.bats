#!/usr/bin/env bats
# Decimal commas and grouped thousands, --null by value, seconds(), and the hints for cells that are no numbers.
load helpers

@test "a decimal comma in a file with semicolons shows how all of its numbers are written" {
	rows 'Preis;Menge' '7,25;800' '-2.400,5;3.100' '1,5E+02;1 000 000' '3,75-;(4)' >in
	gives 'tsagg -f csv sum in' 'sum_Preis|sum_Menge' '-2247|1003896'
	gives "tsagg -d ';' --omit-header max in" '1.5E+02|1000000'
}

@test "numbers that are only passed on get a point, and text stays as it is" {
	rows 'ts;id;v;note;ip' '2031-03-04;007;1.200,50;1,2;10.100.100.100' '2031-03-05;1.000;"0,5";a, b;10.100.100.101' \
		'2031-03-06;8;NA;c;10.100.100.102' >in
	want=('007|1200.50|1,2|10.100.100.100' '1000|0.5|a, b|10.100.100.101' '8|NA|c|10.100.100.102')
	gives 'tsbucket -f csv --omit-header 1d in | cut -f2-' "${want[@]}"
	gives 'tssuppress -f csv --omit-header 1d in | cut -f2-' "${want[@]}"
	gives 'tstop -f csv --omit-header -b v 1 in | cut -f2-' "${want[0]}"
	gives 'tsagg -f csv --omit-header -g id,v count in' '007|1200.50|1' '1000|0.5|1' '8|NA|1'
	gives "tsagg -f csv --omit-header --type id=text -g id 'sum(v)' in" '007|1200.5' '1.000|0.5' '8|'
}

@test "a decimal point in the first rows says otherwise" {
	rows 'a;b;c' '12,5;21.5;950' '1;2;1.250' >in
	gives "tsagg -f csv 'sum(b,c)' in" 'sum_b|sum_c' '23.5|951.25'
	bad_data "tsagg -f csv 'sum(a)' in" '12,5*--decimal ,'
}

@test "a decimal point among decimal commas is a bad row" {
	{ rows 'k;v'; repeat 1200 'a;0,5'; rows 'a;21.5'; } >in
	bad_data 'tsagg -f csv sum in' ':1202:*21.5'
	bad_data "printf 'v\n21.5\n' | tsagg --decimal , sum" 21.5
}

@test "a point that may group thousands is refused beside a whole number, wherever it comes" {
	rows 'ts;v;w' '2031-03-04;800;1' '2031-03-05;3.100;2' >in
	usage_error 'tsagg -f csv sum in' '3.100*--decimal'
	usage_error 'tsagg -f csv --skip-bad sum in' --decimal
	usage_error 'tsbucket -f csv 1d in' --decimal
	gives "tsagg -f csv 'sum(w)' in" sum_w 3
	gives "tsagg -f csv --decimal , 'sum(v)' in" sum_v 3900
	gives "tsagg -f csv --decimal . 'sum(v)' in" sum_v 803.1
	{ rows 'k;v'; repeat 1200 'a;800'; rows 'a;3.100'; } >late
	usage_error 'tsagg -f csv sum late' ':1202:*--decimal'
}

@test "points are decimal where nothing speaks against that" {
	gives "printf 'k;v\na;3.100\na;2.500\n' | tsagg -f csv sum" sum_v 5.6
	gives "printf 'k;v\na;3.100\na;800\na;0.250\n' | tsagg -f csv sum" sum_v 803.35
	gives "printf 'k,v\na,3.100\na,800\n' | tsagg -f csv sum" sum_v 803.1
}

@test "--decimal holds for any table" {
	rows 'ts|v' '1930000000.5|1.234,5' '1930000001.5|2 000' >in
	gives 'tsbucket --decimal , --time-out s --omit-header 1s in' '1930000000|1234.5' '1930000001|2000'
	gives "printf 'v\n1,234.5\n12,34,567\n1\x27000\n.5\n' | tsagg --decimal . sum" sum_v 1236802
	gives "echo '{\"v\":\"2,5\"}' | tsagg -f jsonl --decimal , sum" sum_v 2.5
	bad_data "printf 'v\n1\n12,5\n' | tsagg --decimal . sum" 12,5
	usage_error 'tsagg --decimal x sum in' --decimal
}

@test "numbers in a text column, and in text cut from one, go by the decimal comma too" {
	rows 'id;state;load' 't;9,5;900 W' 't;1.021;1.100 W' 'd;on;' 'd;off;' 'd;on;' >in
	gives "tsagg -f csv --decimal , --omit-header -w 'id==\"t\"' 'sum(state),max(state),w=sum(split(load,\" \",1))' in" \
		'1030.5|1.021|2000'
}

@test "a column with no early value, and --null, go by the decimal comma" {
	{ rows 'a;b'; repeat 1200 '0,5;'; rows '1;2.000' '1;-9,9' '1;-999,00'; } >in
	gives 'tsagg -f csv --null -9,9 --null -999 sum in' 'sum_a|sum_b' '603|2000'
}

@test "a table and its export with decimal commas give the same bytes, at any block size" {
	awk 'function comma(text) {
		sub(/\./, ",", text)
		while (match(text, /[0-9][0-9][0-9][0-9]([,.]|$)/) && RSTART < index(text ",", ","))
			text = substr(text, 1, RSTART) "." substr(text, RSTART + 1)
		return text
	}
	BEGIN {
		srand(3); print "ts\tv\tn" >"plain"; print "ts;v;n" >"export"
		for (i = 0; i < 5000; i++) {
			v = sprintf("%.2f", (rand() - 0.5) * 10 ^ int(rand() * 15)); n = int(rand() * 10 ^ int(rand() * 8))
			print 1930000000 + i "\t" v "\t" n >"plain"; print 1930000000 + i ";" comma(v) ";" comma(n) >"export"
		}
	}'
	grep -q '[0-9]\.[0-9]*\.[0-9]*,' export
	for job in 'tsbucket 1m' 'tsagg -i 1m sum,min,last'; do
		$job plain >want
		$job -f csv export | cmp - want
		PATH=$BUILD/portable/bin:$PATH $job -f csv -j 3 export | cmp - want
	done
}

@test "tstier put stores numbers with a point" {
	tstier init db raw:1y
	rows 'ts;v' '2031-03-04T10:00:00Z;2,5' '2031-03-04T10:01:00Z;1.000' >a.csv
	rows 'ts|v' '2031-03-04T11:00:00Z|3.000' >b.tsv
	tstier put -f csv db a.csv
	tstier put --decimal , db b.tsv
	gives "tstier get db | tsagg --bucket none --omit-header 's=sum(sum_v)'" 4002.5
}

@test "--null matches a number by its value, and -nan is NULL" {
	rows 'v|s' '-999.00|-999.0' '-9.99e2|a' '-nan|b' '-NaN|c' '4|d' '999|e' >in
	gives "tsagg --null -999 --omit-header 'sum(v),count(v,s),min(v,s)' in" '1003|2|5|4|a'
}

@test "seconds reads durations as programs write them" {
	cells=(95ms 1m30s 12µs 12μs 3us 7ns 1.5h 2d 1w '250 ms' '5 min' '3 Seconds' '1 day, 2 hours' -1m30s 42 0:01:05.5
		2-01:00:00 PT1M30.5S P1DT1H '1,234.5 ms')
	rows t "${cells[@]}" NA >in
	for row in $(seq 2 22); do sed -n "1p;${row}p" in | tsagg --omit-header 'n=count, s=sum(seconds(t))' | cut -f2; done >got
	rows 0.095 90 0.000012 0.000012 0.000003 0.000000007 5400 172800 604800 0.25 300 3 93600 -90 42 65.5 176400 90.5 \
		90000 1.2345 '' | diff - got
}

@test "what is no duration, or could be two, is a bad row for seconds" {
	for cell in fast 5M 1:30 P1M P 1m30 '3 months' '1,250 ms' 5% '1s x'; do
		rows t 1s "$cell" >in
		bad_data "tsagg 's=sum(seconds(t))' in" "in:3:*$cell*duration"
	done
	gives "tsagg --omit-header 's=sum(if(t ~ \"s\$\", seconds(t)))' in" 1
}

@test "the hint for a cell that is no number fits its kind" {
	hint() {
		rows v 1 2 "$1" >in
		bad_data 'tsagg sum in' "$2"
	}
	hint 1m30s 'seconds('
	hint unavailable --null
	hint '#DIV/0!' --null
	hint '<0.5' 'number (--skip-bad'
	hint 12,5 '--decimal , '
	hint 1,234.5 '--decimal . '
	hint 1,250 '--decimal ,*--decimal .'
	hint 12% 'replace('
	hint 9K size
	run ! grep -e replace -e match .stderr
}
