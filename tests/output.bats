#!/usr/bin/env bats
# -o csv, jsonl and prom, read by other programs and by ourselves, and --exit-status.
load helpers

# Text that must stay text, as TSV cells.
AWKWARD=('a,b' 'say "hi"' '"' 'two\nlines' 'cr\rlf\r\n' 'x\ty' 'C:\Users\tom' 'C:\\temp' ' padded ' 'é日本😀'
	'#ts-error: no' '# note' 'a;b' '{"k":1}' $'bell\a' $'del\x7f' "it's" '},x="1"')

awkward() {
	rows 'k|n' >in
	for i in "${!AWKWARD[@]}"; do printf '%s\t%d\n' "${AWKWARD[i]}" "$i"; done >>in
}

# The same cells as JSON, by jq alone.
awkward_json() {
	sed 1d in | cut -f1 | jq -R 'if test("Users") then . else
		gsub("\\\\(?<c>.)"; {n: "\n", r: "\r", t: "\t", "\\": "\\"}[.c]) end'
}

need() {
	command -v "$1" >/dev/null || skip "$1 is not installed"
}

@test "csv quotes only what it must" {
	rows 'k|a,b|n' 'plain|x"y|1.50' 'l1\nl2|\N|' 'C:\\temp| t\tab |-' >in
	gives "tscalc -o csv '' in" 'k,"a,b",n' 'plain,"x""y",1.50' '"l1' 'l2",,' 'C:\temp, t|ab ,-'
}

@test "csv hands a spreadsheet no formula, and leaves numbers alone" {
	rows '=h' '=1+1' '+A1' '-2+3' '@SUM(A1,A2)' '\t=1' ' =1' '-5' '+1.5e3' '-inf' 'a=b' >in
	gives "tscalc -f tsv -o csv '' in" "'=h" "'=1+1" "'+A1" "'-2+3" "\"'@SUM(A1,A2)\"" "'|=1" "' =1" -5 +1.5e3 -inf a=b
	gives "tscalc -f tsv -o csv --empty '=x,' --only e 'e=1/0' in | sed -n 2p" "\"'=x,\""
}

@test "Miller reads our csv as the text that went in" {
	need mlr
	need jq
	awkward
	sed -i '/^cr/d' in # its reader drops a CR before an LF, also within quotes
	tscalc -o csv '' in | mlr --icsv --ojsonl --infer-none --no-auto-unflatten cat | sed $'s/\a/\\\\u0007/' | jq .k >got
	awkward_json | diff -u - got
}

@test "jq reads our jsonl as the text that went in" {
	need jq
	awkward
	tscalc -o jsonl '' in | jq .k >got
	awkward_json | diff -u - got
}

@test "what is written as csv or jsonl is read back as the same table" {
	awkward
	rows '|\N' >>in
	for style in csv jsonl; do
		tscalc -o $style '' in | tscalc -f $style '' | diff -u in -
	done
	gives "echo 1 | tscalc -f tsv -c 'a;b' -o csv '' | tscalc -f csv -o jsonl ''" '{"a;b":1}'
}

@test "csv loses no row of spaces, nor a header that starts with #" {
	printf '%s\n' '{"#a":"u","b":"v"}' '{"#a":" ","b":null}' '{"#a":"1","b":"2"}' >in
	gives "tscalc -f jsonl -o csv '' in | tscalc -f csv ''" '#a|b' 'u|v' '|\N' '1|2'
}

@test "jsonl has numbers where the column and the spelling allow, and null for NULL" {
	rows 'n|t' '1.50|12' ' -2e3 |-' '007|x' '-|\N' '.5|y' '|z' >in
	gives "tscalc -o jsonl 'm=n*inf' in" '{"n":1.50,"t":"12","m":"inf"}' '{"n":-2e3,"t":"-","m":"-inf"}' \
		'{"n":"007","t":"x","m":"inf"}' '{"n":null,"t":null,"m":null}' '{"n":".5","t":"y","m":"inf"}' \
		'{"n":null,"t":"z","m":null}'
	gives "tscalc -o jsonl --only m --empty 0 -w 't == \"z\"' m=n+1 in" '{"m":0}'
	gives "tscalc -o jsonl --only m -w 't == \"x\"' 'm=substr(n,3)' in" '{"m":7}'
}

@test "jsonl follows a type that comes late, whatever the blocks" {
	{ rows 'i|n|t' && repeat 1500 '0|-|-' && rows '1|5|x' '2|-|-'; } >in
	for tool in tscalc "$BUILD/portable/bin/tscalc -j 3"; do
		gives "$tool -o jsonl 'm=lower(n)' in | uniq" '{"i":0,"n":null,"t":null,"m":null}' \
			'{"i":1,"n":5,"t":"x","m":5}' '{"i":2,"n":null,"t":"-","m":null}'
	done
}

@test "jsonl is valid UTF-8 with no control character" {
	printf 'k\xff\na\xe9b\xc2\x9b\x00\x1b\xed\xa0\x80\xe6\x97\n' >in
	gives "tscalc -o jsonl '' in" '{"k�":"a�b\u009b\u0000\u001b�����"}'
}

@test "jsonl replaces a character that substr cuts short, though its last byte follows in the input" {
	rows k '€uro' >in
	gives "tscalc -o jsonl --only cut 'cut=substr(k,1,2)' in" '{"cut":"��"}'
}

@test "jsonl refuses two members of one name" {
	rows 'a|a' '1|2' >in
	usage_error "tscalc -o jsonl '' in" 'two columns'
}

@test "every tool writes csv and jsonl" {
	rows 'ts|k|n' '2031-03-04T00:00:00Z|a,b|1' >in
	tstier init store raw:1y 1h:1y
	tstier put store in
	for call in 'tssuppress 1h in' 'tstop -b n 1 in' "tscalc '' in" 'tstier get store --raw'; do
		gives "$call -o csv" ts,k,n '2031-03-04T00:00:00Z,"a,b",1'
		gives "$call -o jsonl" '{"ts":"2031-03-04T00:00:00Z","k":"a,b","n":1}'
	done
	gives 'tsbucket -o jsonl 1h in' '{"bucket":"2031-03-04T00:00:00Z","k":"a,b","n":1}'
	gives 'tsagg -g k -o csv sum in' k,sum_n '"a,b",1'
	gives "tstier status store -o jsonl | grep -c '\"tier\":\"raw\",.*\"rows\":1,'" 1
}

@test "output that a failure cut short is refused by its readers" {
	rows n 1 oops 2 >in
	for style in csv jsonl; do
		bad_data "tscalc -o $style m=n+1 in >cut" oops
		bad_data "tsagg -f $style --skip-bad count cut" 'failed'
	done
	need jq
	run ! jq . cut
}

@test "prom keeps each metric together, with no line for NULL" {
	day 'ts|url.path|ms' '00:00|/a"b|5' '01:00|/|' '01:00|\\n\n|1e400'
	gives "tsagg -i 1h -g url.path -o prom --omit-header --empty 0 '5xx=count, max(ms)' in" \
		'_5xx{url_path="/a\"b"} 1 1930348800000' '_5xx{url_path="/"} 1 1930352400000' \
		'_5xx{url_path="\\n\n"} 1 1930352400000' 'max_ms{url_path="/a\"b"} 5 1930348800000' \
		'max_ms{url_path="\\n\n"} +Inf 1930352400000'
	gives 'tsagg -o prom n=count in' '# HELP n Computed by tsagg.' '# TYPE n untyped' 'n 3'
}

@test "prom keeps a large output in a temporary file, with each metric still together and in order" {
	awk 'BEGIN { print "k\tv"; for (i = 10000; i < 30000; i++) print i "\t" i % 97 }' >in
	{
		printf '# HELP n Computed by tsagg.\n# TYPE n untyped\n'
		awk 'NR > 1 { print "n{k=\"" $1 "\"} 1" }' in
		printf '# HELP top Computed by tsagg.\n# TYPE top untyped\n'
		awk 'NR > 1 { print "top{k=\"" $1 "\"} " $2 }' in
	} >want
	tsagg -g k -o prom --memory 1MB 'n=count, top=max(v)' in | cmp want -
	bad_data "TMPDIR=none tsagg -g k -o prom --memory 8MB '$(printf 'a%.0s' {1..500})=count' in" TMPDIR
}

@test "promtool accepts prom with awkward keys and names" {
	need promtool
	awkward
	printf '\xe9\t1\n\xe8\t-inf\n\t2\n' >>in
	tsagg -g 'le=k, __name__=n, 1 é=n' -o prom 'a.x=sum(n), x_total=count, x_count=max(n), z=sum(n)/0' in >out
	[ "$(grep -c '^a_x{' out)" = $((${#AWKWARD[@]} + 3)) ]
	[ -z "$(cut -d '}' -f 1,2 out | sort | uniq -d)" ]
	promtool check metrics <out
}

@test "prom refuses names that collide, and says what it leaves out" {
	rows 'a.b|a_b|t' '1|2|x' >in
	usage_error 'tsagg -g a.b,a_b -o prom count in' 'label a_b'
	usage_error 'tsagg -o prom sum in' 'metric sum_a_b'
	usage_error "tsagg -o prom 'max(t)' in" 'number'
	notes "tsagg -o prom --omit-header 'max(t), count' in" '*leaves out max_t*' 'count 1'
	usage_error 'tsagg -o prom -i 1m --live count in' --live
	usage_error "tscalc -o prom '' in" tsagg
}

@test "--exit-status: with no rows nothing is written and the status is 3; with rows nothing changes" {
	rows 'ts|n' '2031-03-04|1' >in
	for call in 'tsbucket 1h' 'tsagg -i 1h sum' 'tsagg -l -i 1h --now 2031-03-04 sum' 'tssuppress 1h' 'tstop -b n 1' 'tscalc m=n'; do
		for style in tsv csv jsonl table; do
			ends_with 3 "$call -o $style --exit-status -w 'n > 1' in" ''
			[ ! -s .stdout ]
			gives "$call -o $style --exit-status in >out && $call -o $style in | cmp - out"
		done
	done
	for style in chart prom; do
		ends_with 3 "tsagg -i 1h -o $style --exit-status --having 'count > 1' count in" ''
		[ ! -s .stdout ]
	done
}

@test "--exit-status does not hide a failure" {
	rows n oops >in
	bad_data "tscalc --exit-status -w 'n + 1' '' in" oops
	[ ! -s .stdout ]
}
