#!/usr/bin/env bats
# Tables between tools: escapes, lines that look like something else, titles, cut lines, and #fields logs.
load helpers

@test "CSV cells and cells under -d are real text, and TSV cells are spelled" {
	printf 'k,n\nC:\\temp,1\n"a\\tb",2\nC:\\Users\\tom,3\n' >csv
	gives 'tstop -f csv -r -b n 9 csv' 'k|n' 'C:\\temp|1' 'a\\tb|2' 'C:\Users\tom|3'
	rows 'ts|k' '2031-03-04|C:\temp' >in
	gives 'tsbucket -d tab 1d in' 'bucket|k' '2031-03-04T00:00:00Z|C:\\temp'
	gives 'tsbucket 1d in' 'bucket|k' '2031-03-04T00:00:00Z|C:\temp'
	gives "tsagg -d tab 'n=max(length(k))' in; tsagg 'n=max(length(k))' in" n 7 n 6
	gives "printf 'a\\\\t,n\nx,1\n' | tstop -f csv -b n 1" 'a\\t|n' 'x|1'
}

@test "a first column may be named #chan or #" {
	rows '#chan|user' '#dev|ann' 'ops|bob' >in
	gives "tsagg -g '#chan' 'max(user)' in" '#chan|max_user' '#dev|ann' 'ops|bob'
	gives 'tsagg -g chan count in' '#chan|count' '#dev|1' 'ops|1'
	gives "printf '#,name,score\n1,ann,5\n2,bob,6\n' | tsagg -f csv sum" 'sum_#|sum_score' '3|11'
	gives "printf '#time\tv\n1930000000\t5\n' | tsagg -i 1y sum" 'bucket|sum_v' '2031-01-01T00:00:00Z|5'
}

@test "a comment as wide as the header below it is a comment" {
	for table in '#units,degC\nts,v\n2031-03-04,5\n' '#units,degC\nhost,v\na,5\n' '#a,b\n#c,1\n,v\n0,5\n'; do
		gives "printf '$table' | tsagg -f csv 'count,sum(v)'" 'count|sum_v' '1|5'
		gives "printf '$table' | tr , '\t' | tsagg 'count,sum(v)'" 'count|sum_v' '1|5'
	done
}

@test "only a line that a reader would take for something else is marked" {
	printf '{"k":"k","v":"v"}\n{"k":"k","v":"w"}\n{"k":"#ts-error","v":""}\n{"k":"","v":""}\n' >in
	gives "tscalc -f jsonl '' in" 'k|v' '\&k|v' 'k|w' '#ts-error|' '|\N'
	gives "tscalc -f jsonl --omit-header '' in" 'k|v' 'k|w' '#ts-error|' '|'
	gives "echo '{\"200\":1,\"404\":2}' | tscalc -f jsonl ''" '\&200|404' '1|2'
	printf '{"k":"\\ufeffa","ts":"2031-03-04"}\n' >in
	gives 'tsbucket -f jsonl 1d in | tscalc --only n "n=length(k)"' n 4
}

# Writes a table as JSON Lines, from names and cells that are hard to carry in TSV.
awkward_table() {
	awk -v seed="$1" 'BEGIN {
		srand(seed)
		n = split("k~v~#chan~#~# a~#ts-error~#fields~#Fields: a b~#path~\\\"q\\\"~\\\"~\\ufeffx~\\u0000y~\\\\&~\\\\&k~a\\tb~a\\nb~" \
			"\\r~C:\\\\temp~\\\\~a,b~a;b~sep=,~2031-03-04~7~-1.5~{\\\"a\\\":1}~2031-03-04 05:06:07 INFO up~" \
			"Mar  4 05:06:07 h p: m~a=1 b=2", pool, "~")
		width = 1 + int(rand() * 3)
		for (c = 1; c <= width; c++) {
			do name[c] = pool[1 + int(rand() * (c == 1 && seed % 3 == 0 ? 3 : n))]; while (name[c] in used)
			used[name[c]]
		}
		for (r = 0; r < 6; r++) {
			kind = int(rand() * 8)
			for (c = 1; c <= width; c++) {
				cell = pool[1 + int(rand() * n)]
				if (kind == 0) cell = name[c]
				if (kind == 1 || rand() < 0.1) cell = ""
				printf "%s\"%s\":\"%s\"", (c == 1 ? "{" : ","), name[c], cell
			}
			print "}"
		}
		for (c = 1; c <= width; c++) printf "--type %d=text ", c >"options"
	}'
}

@test "any table that one tool writes is the same table to the next" {
	for seed in $(seq "${SEEDS:-120}"); do
		awkward_table "$seed" >in
		read -ra types <options || true
		tscalc -f jsonl "${types[@]}" -o jsonl '' in >want
		tscalc -f jsonl "${types[@]}" '' in >first
		tscalc "${types[@]}" '' <first >second 2>warnings || true
		tscalc "${types[@]}" -o jsonl '' second >got 2>/dev/null || true
		if ! cmp first second || ! cmp want got || grep -v 'of one column' warnings; then
			echo "seed $seed"
			cat -A first warnings
			false
		fi
	done
}

@test "a title above the header is passed over with a warning, in each file" {
	rows 'Stock list' 'k|n' 'a|1' >bare
	printf 'Stock list,,\r\nMade,2031-03-04,\r\n,,\r\nk,n,m\r\na,1,2\r\n' >padded
	printf 'Stock, by shop\n\nk;n;m\na;1,5;2\n' >other
	notes 'tsagg sum bare bare' '*bare: left out the title "Stock list"*bare: left out*' sum_n 2
	notes "tsagg -f csv 'count,sum(n)' padded" '*title "Stock list,,"*' 'count|sum_n' '1|1'
	notes "tsagg -f csv 'count,sum(n)' other" '*title "Stock, by shop"*' 'count|sum_n' '1|1.5'
	rows 'b|x' >>bare
	bad_data 'tsagg --type n=number sum bare' bare:4:
}

@test "two wide rows of words make no title of a header" {
	printf 'city,land\nWashington, DC,US\nSeattle, WA,US\nOslo,N\n' >in
	notes 'tsagg -f csv --skip-bad count in' '*2 bad rows*' count 1
}

@test "a cut quote spoils only its line" {
	printf 'k,n\na,1\n"b,2\nc,4\n"d\ne",8\n"f,16\ng,32\n' >in
	bad_data 'tsagg -f csv sum in' 'in:3:*quote'
	notes 'tsagg -f csv --reject bad sum in' '*2 bad rows*' sum_n 45
	printf '"b,2\n"f,16\n' | diff - bad
}

@test "a cut quote is not closed by a cell that starts with a separator" {
	printf 'n,k\n1,"cut\n2,a\n4,b\n8,",c"\n16,d\n' >in
	notes 'tsagg -f csv --skip-bad sum in' '*1 bad row*in:2:*' sum_n 30
}

@test "cut quotes among real ones give the same bytes at every thread count and block size" {
	for seed in 1 2 3 4; do
		awk -v seed=$seed 'BEGIN {
			srand(seed); ORS = seed % 2 ? "\n" : "\r\n"
			n = split("\"cut~ok~\"a, b\"~\"two" ORS "lines\"~\"x" ORS "3,like,row" ORS "y\"~\"a \"\"b\"\"\"~\"\"~a\"b", cell, "~")
			print "n,m,z"
			for (i = 1; i <= 3000; i++) {
				kind = rand() < 0.3 * (i % 1000 < 500) ? 1 + int(rand() * n) : 2
				print i "," cell[kind] (kind == 1 ? "" : ",z")
				if (kind == 1) cut++; else sum += i
			}
			printf "%d %d\n", cut, sum >"counts"
		}' >in
		read -r cut sum <counts
		rm -f bad
		notes "tsagg -f csv --reject bad 'sum(n)' in" "*left out $cut bad rows*" sum_n "$sum"
		tstop -f csv --skip-bad -b n 3000 in >want 2>want.err
		for variant in portable baseline; do
			for threads in 1 3; do
				"$BUILD/$variant/bin/tstop" -j $threads -f csv --reject bad2 -b n 3000 in 2>/dev/null | cmp - want
				cmp bad bad2
				rm bad2
			done
		done
	done
}

@test "a quote that each line closes and opens again takes linear time" {
	{ echo k,n; repeat 300000 'a"x,"b'; echo c,1; } >in
	notes 'timeout 20 tsagg -f csv --skip-bad sum in' '*300000 bad rows*' sum_n 1
}

@test "under -N a cut first line spoils only itself" {
	rows '7|2' 'a|b|1' 'c|d|2' >in
	notes "tsagg -N --skip-bad 'sum(c3)' in" '*1 bad row*in:1:*' sum_c3 3
	notes "printf '2\na;b;1\nc;d;2\n' | tsagg -f csv -N --skip-bad 'sum(c3)'" '*1 bad row*' sum_c3 3
	rows 'a|1' 'b|2|3' 'c|4' >in
	notes 'tsagg -N --skip-bad sum in' '*1 bad row*in:2:*' sum_c2 5
}

@test "Zeek's unset and empty fields are NULL" {
	rows '#empty_field|(empty)' '#unset_field|-' '#fields|k|n' 'a|1' '-|2' '(empty)|4' '#fields|n|k' '8|-' '16|-x' >in
	gives "tsagg 'count,count(k)' in" 'count|count_k' '5|2'
	gives 'tsagg -g k sum in' 'k|sum_n' '|14' '-x|16' 'a|1'
}

@test "under #Fields: cells may be quoted, and a stray quote is text" {
	printf '#Fields: k agent n\na "X 1; ""Y""" 1\nb "-" 2\nc "stray 4\nd CORP\\tom 8\n' >in
	gives 'tstop -r -b n 9 in' 'k|agent|n' 'a|X 1; "Y"|1' 'b|-|2' 'c|"stray|4' 'd|CORP\\tom|8'
}

@test "under #Fields: commas may stand between names and cells" {
	printf '#Software: Mail\n#Fields: k,subject,n\na,"Hi, ""you""",1\n#Fields: n,k\n2,b\n' >in
	gives 'tstop -r -b n 9 in' 'k|subject|n' 'a|Hi, "you"|1' 'b||2'
	gives "{ echo k,subject,n; head -3 in; } | tsagg -f csv count" count 1
}

@test "#Time Format: Local puts the times in the zone of -z" {
	printf '#Time Format: Local\n#Fields: date time n\n2031-03-04 10:00:01 1\n' >local
	sed 1d local >utc
	gives 'tsbucket -z Asia/Tokyo 1h local' 'bucket|n' '2031-03-04T10:00:00+09:00|1'
	gives 'tsbucket -z Asia/Tokyo 1h utc' 'bucket|n' '2031-03-04T19:00:00+09:00|1'
	bad_data 'tsbucket -z Asia/Tokyo 1h local utc' 'utc*Time Format'
}

@test "escapes read in a column that has other backslashes too are warned of" {
	rows 'user|n' 'CORP\tom|1' 'CORP\ann|2' '\N|4' >in
	notes "tsagg -w 'user ~ \"tom\"' count in" '*column user*-d tab*' count 0
	ends_with 0 "tscalc -o csv '' in" '*column user*-d tab*'
	ends_with 0 "tscalc -o jsonl '' in" '*column user*-d tab*'
	gives "tsagg -d tab -w 'user ~ \"tom\"' count in" count 1
	gives "sed 's/.tom/\\\\\\\\tom/' in | tsagg -w 'user ~ \"tom\"' count" count 1
	gives "grep -v ann in | tsagg -w 'user ~ \"om\"' count" count 1
	gives 'tsagg -g user sum in' 'user|sum_n' 'CORP\ann|2' 'CORP\tom|1' '\N|4'
}

@test "the CSV separator is the one that sets the time apart" {
	gives "printf 'Datum;Preis, EUR\n04.03.2031;12,50\n' | tsbucket 1d" 'bucket|Preis, EUR' '2031-03-04T00:00:00Z|12.50'
}
