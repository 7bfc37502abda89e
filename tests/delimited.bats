#!/usr/bin/env bats
# TSV and CSV: separators, quotes, headers, comments, untidy files and limits.
load helpers

# With these arguments, the input reads as the table k,n with the rows a,1 and b,2.
reads_clean() {
	gives "tstop -r -b n 9 $*" 'k|n' 'a|1' 'b|2'
}

@test "TSV knows no quotes, and its cells keep their spelling" {
	rows 'k|n' '"a|1' 'b\t"|2' >in
	gives 'tstop -b n 2 in' 'k|n' 'b\t"|2' '"a|1'
}

@test "-d sets the separator, and a tab inside a cell is then escaped" {
	printf 'k:n\na\tb:1\n' >in
	gives 'tstop -d : -b n 1 in' 'k|n' 'a\tb|1'
	gives 'tsagg -d : -g k max in' 'k|max_n' 'a\tb|1'
	gives "printf 'k n\na 1\n' | tsagg -d ' ' -g k sum" 'k|sum_n' 'a|1'
	usage_error 'tsagg -d :: count in' ''
}

@test "CSV cells may hold separators, quotes and line ends, in the header too" {
	printf '"k,""x""","a\nb",n\n"","1\r\n2\t3",1\n"""",",",2' >in
	gives 'tstop -f csv -r -b n 2 in' 'k,"x"|a\nb|n' '|1\r\n2\t3|1' '"|,|2'
}

@test "CSV takes its separator from -d, else sep=, else the header" {
	printf 'k;n\na;1\nb;2\n' >semicolons
	printf 'k\tn\na\t1\nb\t2\n' >tabbed
	printf '\357\273\277sep=|\r\nk|n\r\na|1\r\nb|2\r\n' >declared
	for file in semicolons tabbed declared; do reads_clean -f csv $file; done
	gives "printf 'a;b,n\nx;y,1\n' | tstop -f csv -b n 1" 'a;b|n' 'x;y|1'
	gives "printf '\"a,b\";n\nx,y;1\n' | tstop -f csv -b n 1" 'a,b|n' 'x,y|1'
	gives "printf 'sep=,\na,b;n\nx,y;1\n' | tstop -f csv -d ';' -b n 1" 'a,b|n' 'x,y|1'
}

@test "a quote inside an unquoted CSV cell is text, and opens nothing" {
	printf 'k,n\n5" nail,1\nb,2\nc"d"",3\n' >in
	gives 'tstop -f csv -r -b n 9 in' 'k|n' '5" nail|1' 'b|2' 'c"d""|3'
}

@test "text after a closing quote is a bad row, counted in lines of the file" {
	printf 'k,n\n"a\n\nb",1\n"c"d,2\ne,4\n' >in
	bad_data 'tsagg -f csv sum in' in:5:
	notes 'tsagg -f csv --skip-bad sum in' '*in:5*' sum_n 5
}

@test "a quoted line is data, be it blank, a comment or the header" {
	printf 'k,n\n"x\n\n# y\nk,n\n",1\n' >in
	gives 'tstop -f csv -b n 9 in' 'k|n' 'x\n\n# y\nk,n\n|1'
}

@test "in one column of words, a line that equals the header is left out with one warning" {
	rows user ann user bob user >in
	notes 'tsagg count in' 'tsagg: "user" is taken for a repeated header, and left out (with -c * the first too)' count 2
	gives 'tail -n +2 in | tsagg -c user count' count 4
	rows n 1 n 2 >in
	gives 'tsagg sum in' sum_n 3
}

@test "-c and -N make the first line a row" {
	rows 'a|1' 'b|2' >in
	reads_clean -c k,n in
	gives 'tsagg -N sum in in' sum_c2 6
	gives "tr '\t' ';' <in | tsagg -f csv -N sum" sum_c2 3
	ends_with 1 'tsagg -c k,n,more count in' '*in:1*'
}

@test "the header is written with no rows, unless it is omitted" {
	rows 'k|ts' >in
	gives 'tsbucket 1h in; tsagg -g k count in; tssuppress --count 1h in; tstop -b k 1 in' \
		'k|bucket' 'k|count' 'k|ts|count' 'k|ts'
	gives 'tsbucket --omit-header 1h in; tsagg --omit-header -g k count in'
}

@test "a column is found by name, then in another case, then by position" {
	rows 'Up|UP|3|Low' 'a|b|c|d' >in
	gives 'tsagg -g UP,low,3,1 count in' 'UP|Low|3|Up|count' 'b|d|c|a|1'
	usage_error 'tsagg -g up count in' up
	usage_error 'tsagg -g 5 count in' 5
	usage_error 'tsagg -g 0 count in' 0
}

@test "a position serves in every option" {
	rows 'when|k|n' '2031-03-04|a|10' '2031-03-05|a|9' >in
	gives "tsagg -t 1 -g 2 --type 3=text 'max(3),last(3)' in" 'k|max_n|last_n' 'a|9|9'
	gives 'tstop -b 3 1 in' 'when|k|n' '2031-03-04|a|10'
}

@test "two columns of one name matter only when it is used" {
	rows 'ts|x|x' '2031-03-04|1|2' >in
	gives 'tsbucket 1d in' 'bucket|x|x' '2031-03-04T00:00:00Z|1|2'
	usage_error "tsagg 'sum(x)' in" x
}

@test "untidy files read as clean ones, as TSV and as CSV" {
	for text in 'k,n\r\na,1\r\nb,2\r\n' 'k,n\ra,1\rb,2\r' 'k,n\ra,1\nb,2\r\n' 'k,n\na,1\nb,2' \
		'\357\273\277k,n\na,1\nb,2\n' '\n ,\nk,n\n\na,1\n,,,\n  \nb,2\n , ' 'k,n\na,1\nk,n\nb,2\nk,n' \
		'k,n\na,1\n\357\273\277k,n\r\nb,2\n' ' k , n \na,1\nb,2\n' 'k,n,\na,1,\nb,2,\n' 'k,n,\r\na,1,\r\nk,n,\r\nb,2,' \
		'\0\0k,n\n\0a,1\n\0\0\0\nb,2\n\0\0' '"k","n"\n"a",1\n"k","n"\nb,"2"\n' '# one\n#,two,\nk,n\na,1\n# three\nb,2\n'; do
		printf '%b' "$text" >csv
		tr , '\t' <csv >tsv
		reads_clean tsv
		reads_clean -f csv csv
	done
}

@test "untidy files may differ from each other" {
	printf 'k\tn\na\t1' >one
	printf '\357\273\277# note\r\n k\tn \t\r\nb\t2\t\r\n' >two
	printf '"k"\t"n"\n"b"\t2\n' >three
	reads_clean one two
	reads_clean one three
}

@test "concatenated CSV files may each have their sep= line" {
	printf 'sep=;\nk;n\na;1\nsep=;\nk;n\nb;2\n' >in
	reads_clean -f csv in
}

@test "spaces around keys and values do not count, but a cell passed on keeps them" {
	rows 'ts|k|n' ' 2031-03-04 | a| 2 ' '2031-03-05|a |2' >in
	gives "tsagg -g k 'sum,min,first,distinct' in" 'k|sum_n|min_n|first_n|distinct_n' 'a|4|2|2|1'
	gives 'tssuppress -g k 1y in' 'k|ts|n' ' a| 2031-03-04 | 2 '
	gives 'tstop -g k -b n 1 in' 'ts|k|n' ' 2031-03-04 | a| 2 '
}

@test "an unnamed last column that holds values is kept" {
	rows 'k|n|' 'a|1|x' >in
	gives 'tstop -b n 1 in' 'k|n|' 'a|1|x'
}

@test "NUL and bytes of any encoding inside a cell are kept" {
	printf 'k\tn\na\0b\t1\na\0c\t2\n\377\t4\na\0b\t8\n' >in
	tsagg -g k sum in >got
	printf 'k\tsum_n\na\0b\t9\na\0c\t2\n\377\t4\n' | cmp - got
}

@test "below the header, a # line is data if it has the table's width" {
	rows 'k|n' '#a|1' '# remark' '#|too|wide' '#a|2' >in
	gives 'tsagg -g k sum in' 'k|sum_n' '#a|3'
	gives 'sed 1d in | tsagg -c k,n sum' sum_n 3
}

@test "the last # line is the header where the first other line is data" {
	rows '# probe 7' '#ts|n' '2031-03-04|1' >in
	gives 'tsbucket 1d in in' 'bucket|n' '2031-03-04T00:00:00Z|1' '2031-03-04T00:00:00Z|1'
	gives "printf '# a,b\n1,2\n' | tsagg -f csv sum" 'sum_a|sum_b' '1|2'
}

@test "under #fields every # line is a comment, and a new header is matched by name" {
	rows '#fields|k|n' '#types|string|count' 'a|1' '#x|9' '#fields|n|k' '2|b' >in
	reads_clean in
}

@test "#Fields: headers are matched across files, with NULL for a column that one lacks" {
	printf '#Fields: k n\na 1\n' >one
	printf '#Version: 1\r\n#Fields: port k\r\n80\tb c\r\n' >two
	gives 'tstop -b k 9 one two' 'k|n|port' 'b c||80' 'a|1|'
	gives 'tstop -c port,k -b k 9 one two' 'port|k' '80|b c' '|a'
}

@test "under #Fields: a row with a stray tab does not change how the next are split" {
	printf '#Fields: k n\nx\ty\tz\na 1\nb 2\n' >in
	notes 'tsagg --skip-bad sum in' '*in:2*' sum_n 3
}

@test "a #Fields: column that comes late is named once, and -c reads it" {
	{ echo '#Fields: k n'; repeat 1200 'a 1'; repeat 2 '#Fields: late n k'; echo '5 1 a'; } >in
	notes 'tsagg sum in' '*late*-c*' sum_n 1201
	[ "$(wc -l <.stderr)" = 1 ]
	gives "tsagg 'sum(n)' in" sum_n 1201
	gives 'tsagg -c late,n sum in' 'sum_late|sum_n' '5|1201'
}

@test "a header that is data is a usage error" {
	usage_error "printf 'a\t2031-03-04 05:06\n' | tsagg count" 'header*-[cN]'
	usage_error "printf '1.5\t-2\n3\t4\n' | tsagg count" header
	gives "printf 'k\t2030\t2031\na\t1\t2\n' | tsagg sum" 'sum_2030|sum_2031' '1|2'
}

@test "a header of another format than that of -f is a usage error" {
	usage_error "printf 'k,n\na,1\n' | tsagg -f tsv count" '-f csv'
	usage_error "printf '\"k\";\"n\"\na;1\n' | tsagg -f tsv sum" '-f csv'
	usage_error "echo '{\"k\":1,\"n\":2}' | tsagg -f csv count" '-f jsonl'
	usage_error "echo '2031-03-04 05:06:07 up' | tsagg -f tsv count" '-f log'
}

@test "another header and UTF-16 are bad data, even with --skip-bad" {
	rows 'k|n' 'a|1' >good
	rows 'k|m' 'a|1' >other
	printf '\376\377\0k\0\n' >wide
	bad_data 'tsagg --skip-bad count good other' 'other*header'
	bad_data 'tsagg --skip-bad count good wide' UTF-16
}

@test "65,536 columns are read, and more are refused" {
	awk 'BEGIN { for (r = 0; r < 2; r++) for (i = 1; i <= 65536; i++) printf "%s%d%s", r ? "" : "c", i, i < 65536 ? "\t" : "\n" }' >in
	gives "tsagg 'sum(c65536)' in" sum_c65536 65536
	bad_data "sed 's/^/x\t/' in | tsagg count" '65*536'
}

@test "a line of megabytes is read, and one past 64 MiB is refused" {
	gives "{ printf 'k\tn\n'; head -c 3000000 /dev/zero | tr '\0' x; printf '\t7\n'; } | tsagg sum" sum_n 7
	bad_data "{ printf 'k\tn\n'; head -c 67200000 /dev/zero | tr '\0' x; } 2>/dev/null | tsagg count" '64 MiB'
}

# Prints the file $1, with a pause after line $2.
paused() {
	head -n "$2" "$1"
	sleep 0.2
	tail -n "+$(($2 + 1))" "$1"
}
export -f paused

@test "one wide row makes no title of the header, in a file or a slow pipe" {
	printf 'city,n\nParis,1\nRome,2\nWashington, DC,3\nOslo,4\n' >in
	printf 'city,land\nParis,F\nWashington, DC,US\nOslo,N\n' >words
	printf 'city,n\nWashington, DC,3\nSeattle, WA,5\nOslo,4\n' >early
	notes 'tsagg -f csv --skip-bad sum in' '*in:4*' sum_n 7
	notes 'paused in 2 | tsagg -f csv --skip-bad sum' '*input:4*' sum_n 7
	notes 'tsagg -f csv --skip-bad count words' '*words:3*' count 2
	notes 'tsagg -f csv --skip-bad sum early' '*2 bad rows*' sum_n 4
}

@test "a title with notes below it is passed over in a slow pipe too" {
	printf 'Report,,\nby me,,\nts,a,b\n2031-03-04,1,2\n' >padded
	rows Report 'for 2031' 'k|2030|2031' 'a|1|2' >bare
	for line in 2 3; do
		notes "paused padded $line | tsagg -f csv sum" '*title*Report*' 'sum_a|sum_b' '1|2'
		notes "paused bare $line | tsagg sum" '*title*Report*' 'sum_2030|sum_2031' '1|2'
	done
}

@test "a bad row at line 1,000 ends the sample, in a file as in a slow pipe" {
	{ repeat 999 '{"a":1}'; echo junk; echo '{"a":1,"b":2}'; } >members
	{ rows 'k|v'; repeat 999 'a|'; rows junk 'a|foo'; } >late
	for feed in 'cat members' 'paused members 1000'; do
		notes "$feed | tsagg -f jsonl --skip-bad sum" '*"b" first appears*' sum_a 1000
	done
	notes 'tsagg --skip-bad max,sum late' '*' 'max_k|max_v' 'a|foo'
	notes 'paused late 1001 | tsagg --skip-bad max,sum' '*' 'max_k|max_v' 'a|foo'
}

@test "under -c the CSV separator is the one that gives the columns, and lasts into later files" {
	echo '2031-03-04;a,b;1' >one
	echo '2031-03-05;c,d,e;2' >two
	gives 'tsagg -f csv -c ts,k,v -g k sum one two' 'k|sum_v' 'a,b|1' 'c,d,e|2'
	usage_error "echo '2031-03-04;1,5' | tsagg -f csv -c ts,v sum" '-d'
}

@test "an empty last column makes no difference under -c and -N" {
	rows 'a|1|' 'b|2|' >in
	reads_clean -c k,n in
	gives 'tsagg -N sum in in' sum_c2 6
	gives "tr '\t' ';' <in | tstop -f csv -c k,n -b n 1" 'k|n' 'b|2'
	rows 'c|4|5' >>in
	bad_data 'tsagg -c k,n sum in' in:3:
	gives 'tsagg -N sum in' 'sum_c2|sum_c3' '7|5'
}

@test "a # line of names is the header above a line with a number" {
	gives "printf '# k\tn\na\t1\nb\t2\n' | tsagg sum" sum_n 3
	gives "printf '\"#id\",n\na,1\nb,2\n' | tstop -f csv -b n 5 | tsagg count" count 2
	gives "printf '# sales\nk\t2030\na\t1\n' | tsagg sum" sum_2030 1
}

@test "a live run blames a stray quote on its line, and goes on" {
	printf 'ts,m\n2031-03-04,a\n2031-03-04,"b\n2031-03-04,c\n' >in
	ends_with 1 'tsagg -f csv --live --now 2031-03-05 -i 1d count in' '*in:3:*quote*'
	wrote 'bucket|count' '2031-03-04T00:00:00Z|2'
	# shellcheck disable=SC2016
	ends_with 1 '{ cat in; for _ in {1..200}; do [ -s said ] || sleep 0.05; done; cp said early; } |
		tssuppress -f csv --live --now 2031-03-05 -g m 1d 2>said' ''
	grep -q quote early
}

@test "TERM ends a live run that waits for the writer of a FIFO" {
	mkfifo pipe
	ends_with 124 'timeout -k 5 0.5 tsagg --live -i 1m count pipe' ''
}

@test "NUL bytes before the first row do not make a title of the header" {
	printf 'ts\tv\t\n\0\0002031-03-04\tb\tNA\nx\ty\tz\n' >in
	notes 'tsagg -t ts --skip-bad -i 1d count in' '*1 bad row*' 'bucket|count' '2031-03-04T00:00:00Z|1'
}

@test "a stray quote in a CSV header does not let the rows choose the separator" {
	printf 'k;size ]"\na;1,5"\nb;2,5\n' >in
	gives 'tsagg -f csv -g k count in' 'k|count' 'a|1' 'b|1'
}

@test "NUL bytes before a line are dropped within a quoted cell too" {
	printf 'k,n\n"a\n\0\0b",1\n' >in
	gives 'tstop -f csv -b n 1 in' 'k|n' 'a\nb|1'
}

@test "a quote is no separator, whatever a sep= line says" {
	printf 'sep="\nc"d"\n' >in
	gives 'tsagg -f csv count in' count 1
}

@test "a quoted line end in a first cell after a BOM or NUL is one row, wherever the blocks end" {
	{ echo k,n; for _ in {1..50}; do printf '\0"a\nb",1\n\357\273\277"c\nd",2\n'; done; } >in
	gives "$BUILD/portable/bin/tsagg -f csv -g k sum in" 'k|sum_n' 'a\nb|50' 'c\nd|100'
}

@test "#fields in the middle of a line is no header, wherever the blocks end" {
	{ printf '#fields\tk\tn\nx\0#fields\t1\n'; for _ in {1..50}; do rows 'a|1'; done; } >in
	gives "$BUILD/portable/bin/tsagg sum in" sum_n 51
}
