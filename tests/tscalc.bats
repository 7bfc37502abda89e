#!/usr/bin/env bats
# tscalc's columns, filters and options. The series functions are in series.bats.
load helpers

@test "a new name is a last column, an old one is replaced in place, and later ones see earlier ones" {
	rows 'a|b|k' '1|2| x\ty ' '3|4|' >in
	gives "tscalc 'c=a+b' in" 'a|b|k|c' '1|2| x\ty |3' '3|4||7'
	gives "tscalc 'c=a+b, a=c*2, c=c+a, B=b' in" 'a|b|k|c|B' '6|2| x\ty |9|2' '14|4||21|4'
}

@test "with no columns it filters, and cells keep their spelling" {
	rows 'k|n' 'a|01.50' 'b|-' 'c|1e3' >in
	gives "tscalc '' in | cmp - in"
	gives "tscalc -w 'n < 2' '' in" 'k|n' 'a|01.50'
	gives "tscalc -w 'n < 0' '' in" 'k|n'
}

@test "--where sees the input, and --having the rounded results, chosen or not" {
	rows n 1 2 3 >in
	gives "tscalc -w 'n > 1' --having 'n < 25' 'n=n*10' in" n 20
	gives "tscalc -p 0 --having 'third == 1' --only n 'third=n/3' in" n 2 3
}

@test "--only chooses and orders, by name or position" {
	rows 'a|cs-method|c' '1|GET|3' >in
	gives "tscalc --only d,cs-method --only 1 'd=c+1' in" 'd|cs-method|a' '4|GET|1'
	gives "tscalc --only a,cs-method,c,e 'd=c+1, e=d+1' in" 'a|cs-method|c|e' '1|GET|3|5'
	usage_error "tscalc --only a,A '' in" twice
	usage_error "tscalc --only '' '' in" 'no column'
	usage_error "tscalc --only x=a '' in" COLUMNS
}

@test "-p and --empty touch only what is computed" {
	rows 'a|b' '1.256|' '|2' >in
	gives "tscalc -p 1 --empty NaN 'c=a/3, d=a' in" 'a|b|c|d' '1.256||0.4|1.3' '|2|NaN|NaN'
}

@test "a quotient keeps its working digits for later columns" {
	rows n 1 >in
	gives "tscalc 'a=n/3, b=a*3, c=inf' in" 'n|a|b|c' '1|0.333333333333333|1|inf'
}

@test "a later column knows the type of an earlier one" {
	rows 'span|n' '2031-03-04T10:00Z/2031-03-04T10:02Z|9,10' >in
	gives "tscalc --only took,less 'a=split(span,\"/\",1), b=split(span,\"/\",2), took=b-a,
		x=split(n,\",\",1), y=split(n,\",\",2), less=x<y' in" 'took|less' '120|1'
}

@test "an expression needs a name" {
	rows a 1 >in
	usage_error 'tscalc a+1 in' NAME=EXPR
	usage_error 'tscalc in <in' NAME=EXPR
}

@test "a bad row is named by its line, or left out" {
	rows n 1 oops 3 >in
	bad_data 'tscalc m=n+1 in' 'in:3: column n: "oops"'
	notes "tscalc --skip-bad --only m 'k=n+1, m=k+1' in" '*1 bad row*' m 3 5
}

@test "a bucket that holds no times is a column like any other" {
	rows 'bucket|n' 'logs|1' 'images|2' >in
	gives "tscalc -w 'bucket > \"j\"' m=n in" 'bucket|n|m' 'logs|1|1'
}

@test "a row is written while the input is still open" {
	mkfifo pipe
	tscalc 'b=a-1' <pipe >out 3>&- &
	exec 4>pipe
	rows a 5 >&4
	eventually grep -qx "$(rows '5|4')" out
	rows 7 >&4
	eventually grep -qx "$(rows '7|6')" out
	exec 4>&-
	wait $!
}

@test "a row does not wait for types that nothing needs" {
	# That wait takes a full second on every try, while a busy machine is slow only on some.
	mkfifo input output
	for _ in {1..10}; do
		tscalc --omit-header 'b=lower(a)' <input >output 3>&- &
		exec 4>input 5<output
		rows 'a|n' 'X|1' >&4
		read -r -t 0.9 row <&5 || row=late
		exec 4>&-
		wait $!
		exec 5<&-
		if [ "$row" != late ]; then break; fi
	done
	[ "$row" = "$(rows 'X|1|x')" ]
}
