#!/usr/bin/env bats
# shellcheck disable=SC2016
# --pattern
load helpers

# splits TEMPLATE LINE HEADER ROW: the line gives this row.
splits() {
	printf '%s\n' "$2" >in
	PATTERN=$1 gives 'tstop -b 1 --pattern "$PATTERN" 9 in' "$3" "$4"
}

# misfits TEMPLATE LINE...: each line is a bad row.
misfits() {
	for line in "${@:2}"; do
		printf '%s\n' "$line" >in
		PATTERN=$1 bad_data 'tsagg --pattern "$PATTERN" count in' 'in:1: *does not fit --pattern'
	done
}

@test "a field takes the text up to what follows it, and the last takes the rest" {
	splits '$a - $_ [$b] $c' 'x-y z - w [1] [2] end' 'a|b|c' 'x-y z|1|[2] end'
	splits '${a}ms $$$b ${c.d}' '12ms $5 x' 'a|b|c.d' '12|5|x'
	splits '$a,$b,$c' '1,,' 'a|b|c' '1||'
	splits '[$a] a long piece of text: <$b>' '[x] y] a long piece of text: <1>2> ' 'a|b' 'x] y|1>2'
}

@test "a space stands for any blanks, and a tab for one" {
	splits '$a  $b = $c' $'  1\t 2   =  3' 'a|b|c' '1|2|3'
	splits '$a\t$b\t$c' $'1 1\t\t3' 'a|b|c' '1 1||3'
}

@test "an escaped quote ends no field, and no field passes the end of its quotes" {
	splits '"$a" "$b" $c' '"x\" y" "z\\" 1' 'a|b|c' 'x\" y|z\\\\|1'
	splits '"$a $b" $c' '"GET /a b" 1' 'a|b|c' 'GET|/a b|1'
	misfits '"$a $b" $c' '"-" 400 "x" 1'
	misfits '$a "$b"' '1 "x" "y"' '1 "x'
}

@test "a line that does not fit is a bad row" {
	misfits '$time $a $b' garbage '2026-06-01T10:00:00Z 1' '12 a b'
	misfits '<$a>' 'a>' '<a' '<a> b'
}

@test "a time is taken whole, and is the time column" {
	for case in '$time $a|Mon Jun  1 10:00:00 2026 x' '[$time_local] $a|[01/Jun/2026:12:00:00 +0200] x' \
		'$a $time_iso8601|x 2026-06-01T10:00:00+00:00' '$a $msec|x 1780308000.120' '$a$time $_|x2026-06-01 10:00:00 y' \
		'$time UTC $a|2026-06-01 10:00:00 UTC x' '$date $time $a|2026-06-01 10:00:00 x' \
		'$_ $time: $a|two words 2026-06-01 10:00:00: x' '$time $msec $a|2026-06-01 10:00:00 1000000000.5 x'; do
		echo "${case#*|}" >in
		PATTERN=${case%|*} gives 'tsagg --pattern "$PATTERN" --omit-header -i 1s -g a count in' 'x|2026-06-01T10:00:00Z|1'
	done
}

@test "-F gives the form of a pattern's time, and is suggested" {
	echo 'x 30/06/2026 10:00:00 y' >in
	gives "tsagg --pattern '\$a \$time \$b' -F '%d/%m/%Y %T' --omit-header -i 1d count in" '2026-06-30T00:00:00Z|1'
	echo 'x 03/06/2026 10:00:00 y' >in
	bad_data "tsagg --pattern '\$a \$time \$b' -i 1d count in" "-F '%d/%m/%Y"
}

@test "a line with no time continues a last field named message" {
	printf '%s\n' '2026-06-01 10:00:00 ERROR - a' '  at b' 'Caused by: held since 2026-06-01 09:00:00' \
		'2026-06-01 10:00:01 short' 'c' '2026-06-01 10:00:02 INFO -' >in
	for bin in bin portable/bin; do
		rm -f bad
		notes "$BUILD/$bin/tsbucket --pattern '\$time \$level - \$message' --reject bad --omit-header 1h in | cut -f2-" \
			'*1 bad row*in:4:*' 'ERROR|a\n  at b\nCaused by: held since 2026-06-01 09:00:00' 'INFO|'
		sed -n 4,5p in | cmp - bad
	done
	printf '%s\n' '[a] 2026-06-01 10:00:00 x' 'b 2026-06-01 10:00:01 y' >in
	bad_data "tsagg --pattern '[\$a] \$time \$message' count in" 'in:2:'
}

@test "nginx's log_format is taken as it stands in the configuration" {
	directive=$'log_format main escape=default \'$remote_addr "$host$request_uri" \'\n\t\'$upstream_addr $status\';'
	splits "$directive" '::1 "a.example/b?c" a:80, b:80 : c:80 502' 'remote_addr|host_request_uri|upstream_addr|status' \
		'::1|a.example/b?c|a:80, b:80 : c:80|502'
	splits "'\$a ' \"\\\"\$b\\\"\"" '1 "2"' 'a|b' '1|2'
}

@test "a pattern may have many fields, whose types are found as in a table" {
	seq -s ' ' 40 >in
	PATTERN=$(seq -s ' ' -f '$c%g' 40) gives "tsagg --pattern \"\$PATTERN\" --omit-header 'sum(c1,c40)' in" '1|40'
}

@test "a long line of blanks or near misses is matched quickly" {
	{ printf x && head -c 3000000 /dev/zero | tr '\0' ' ' && head -c 3000000 /dev/zero | tr '\0' '\134' && echo; } >in
	bad_data "timeout 10 tsagg --pattern '\$a - \"\$b\" \$time' count in" 'does not fit'
}

@test "a template that makes no sense is a usage error" {
	usage_error "tsagg --pattern ' - [] ' count" 'single quotes'
	usage_error "tsagg --pattern '\$a \$' count" 'no name'
	usage_error "tsagg --pattern '\${a' count" 'no }'
	usage_error "tsagg --pattern '\$a\$b' count" 'nothing between'
	for option in '-f log' '-d ,' '-c a' -N; do
		usage_error "tsagg --pattern '\$a' $option count" "${option% *}*--pattern"
	done
}

@test "tstier put takes a pattern" {
	tstier init db -g a -a count raw:forever
	printf '%s\n' 'x 2026-06-01 10:00:00 up' '  more' >in
	tstier put db --pattern '$a $time $message' in
	echo 'y 2026-06-01 10:00:01 down' >>in
	tstier put db --pattern '$a $time $message' in
	gives 'tstier get db --raw --omit-header | wc -l' 2
}
