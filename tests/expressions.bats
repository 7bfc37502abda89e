#!/usr/bin/env bats
# The expression language of -g, --where, --having and AGGREGATES.
# shellcheck disable=SC2016
load helpers

# Each argument is EXPR:RESULT, over one row whose columns a test may count on.
yields() {
	rows 'ts|done|n|m|none|s|blank|code|odd name' '2031-03-04T05:00Z|2031-03-04T06:00:01.5+01:00|7|-2.50||Ab/c,d//e|\N|007|3' >in
	for pair; do
		KEY="x=${pair%:*}" gives 'tsagg --omit-header -g "$KEY" count in' "${pair##*:}|1" || { echo "in $pair"; return 1; }
	done
}

@test "operators have C's precedence and bind to the left" {
	yields '1+n*2:15' '(1+n)*2:16' 'n-2-1:4' 'n/7/2:0.5' '- -n:7' 'n--1:8' '-n*-m:-17.5' '!n==0:1' '!!n:1' \
		'n>1==1:1' 'n<9==1:1' 'n==7||n==1&&n==2:1' 'n+1>7&&m:1' '1e1+.5+n:17.5'
}

@test "+ - * are exact, and a quotient has 15 digits" {
	yields 'n*0.1:0.7' 'n*1e30+0.001:7000000000000000000000000000000.001' 'n*9223372036854775807:64563604257983430649' \
		'n/3:2.33333333333333' 'm/-0.15:16.6666666666667' 'm+0:-2.5' 'm*0:0' '-code:-7'
}

@test "a sum of quotients is rounded once, and a quotient is compared as it is written" {
	rows n 1 1 1 >in
	gives "tsagg 's=sum(n/3), same=sum(n/3 == 0.333333333333333)' in" 's|same' '1|3'
}

@test "NULL in, division by zero and inf - inf give NULL" {
	yields 'n+none:' '-none:' 'n/0:' '0/(n-7):' 'none>1:' 'none==none:' 'abs(none):' 'floor(none):' 'lower(blank):' \
		'substr(s,none,1):' 'done-ts+none:'
	rows 'a|b' 'inf|-inf' >in
	gives "tsagg --omit-header -g 'p=a+b, q=a-b, r=a*b, s=1/a, t=a*0, u=a/b' count in" '|inf|-inf|0|||1'
}

@test "&& || ! follow SQL, and --where drops NULL" {
	yields 'none&&0:0' 'none&&1:' 'none||1:1' 'none||0:' '0&&none:0' '!none:' 'n&&m:1'
	gives "tsagg -w '!(none > 1)' count in" count 0
}

@test "&& || if and coalesce do not read what they do not need" {
	rows 'k|v' 'n|5' 'n|6' 't|word' >in
	gives "tsagg 'a=sum(k==\"n\" && v>5), b=sum(k==\"t\" || v>5), c=sum(if(k==\"n\", v+0)), d=sum(coalesce(1, v+0))' in" \
		'a|b|c|d' '1|2|11|3'
}

@test "a comparison is numeric with a number, and by bytes with quoted text" {
	yields 'code==7:1' 'code=="7":0' '"007"==code:1' 'code<"1":1' 'm==-2.5:1' 'n>"10":1' 'n>10:0' '8>n:1' 'n>=7.0:1' \
		'n!=7:0' 'n<7.000000000000000000001:1' 's<"a":1'
}

@test "against quoted text NULL is empty, but a literal that spells NULL meets the cell as written" {
	yields 'none=="":1' 'blank=="":1' 'blank!="x":1' 'blank<"a":1' 'match(s,"z")=="":1'
	rows 'k|v' 'a|1' 'b|-' 'c|NA' >in
	gives "tsagg -g k -w 'v == \"-\"' count in" 'k|count' 'b|1'
	gives "tsagg -w 'v == \"\"' count in" count 2
}

@test "a time column is compared as a time, and a time minus a time is seconds" {
	yields 'ts=="2031-03-04 06:00+01":1' 'done>"4 Mar 2031":1' 'done>ts:1' 'done-ts:1.5' 'ts-done:-1.5'
	usage_error "tsagg -w 'ts > \"soon\"' count in" soon
	rows 'ts|n' '1930000000|1' '1930000090|1' >in
	gives "tsagg -w 'ts > \"2031-02-27T23:07:00Z\"' count in" count 1
	gives "tsagg 'span=max(ts)-min(ts)' in" span 90
}

@test "aggregates of times can be subtracted" {
	rows 'ts|seen' '2031-03-04|2031-03-01' '2031-03-05|2031-03-01T00:01' >in
	gives "tsagg 'a=max(ts)-min(ts), b=last(seen)-first(seen)' in" 'a|b' '86400|60'
}

@test "columns are compared by their type" {
	rows 'a|b|c|d' '9|10|9x|10x' >in
	gives "tsagg --omit-header -g 'p=a<b, q=c<d' count in" '1|1|1'
	gives "tsagg --omit-header --type d=text -g 'q=c<d' count in" '0|1'
	gives "tsagg --omit-header --type a=text --type b=text -g 'p=a<b' count in" '0|1'
}

@test "text that arithmetic needs is read as a number, or makes a bad row" {
	yields 'substr(code,2,2)*2:14' '"3"+n:10' 'split("a 1e2"," ",2)+n:107'
	bad_data "tsagg -g 'x=s+1' count in" 'in:2:*Ab/c'
	bad_data "tsagg -w 'lower(s) > 1' count in" 'in:2:*ab/c'
}

@test "text that a function makes has the type of such a column" {
	rows msg 'n=9 on 4 Dec 2031' 'n=10 on 30 Nov 2031' 'n=NA on -' >in
	gives "tsagg --omit-header 'a=max(match(msg,\"=(\S+)\")), b=max(split(msg,\" on \",2)), c=max(substr(msg,1,3)), d=count(match(msg,\"=(\S+)\"))' in" \
		'10|4 Dec 2031|n=N|2'
}

@test "regexes are POSIX extended, with classes for digits, spaces and words" {
	yields 's~"^Ab/(c|x),":1' 's~"ab":0' 's!~"/{3}":1' 'code~"^\d+$":1' 'code~"^[\d.]+$":1' 's~"\s":0' 's~"^\S+$":1' \
		's~"^\w\w/":1' 's~"c\.d":0' 's~"c.d":1' 's~"[[:upper:]]b":1' 's~"e$":1' 's~"^e":0' 's~"":1' 'm~"50$":1' 's~"[]/]":1'
}

@test "~ and !~ take NULL as empty text" {
	yields 'blank~"^$":1' 'blank!~"N":1' 'none~".":0'
}

@test "substr and split count from 1, and give nothing past the end" {
	yields 'substr(s,2,3):b/c' 'substr(s,9,5):e' 'substr(s,10,1):' 'substr(s,1,0):' 'substr(s,n-6,1e30):Ab/c,d//e' \
		'split(s,"/",1):Ab' 'split(s,"/",3):' 'split(s,"/",4):e' 'split(s,"/",5):' 'split(s,"//",2):e' 'split(s,"?",1):Ab/c,d//e'
}

@test "match gives the first group, else the whole match, else NULL" {
	yields 'match(s,"/(.),(.)"):c' 'match(s,"/+e")://e' 'match(s,"c,"):c,' 'coalesce(match(s,"z"),"no"):no' 'match(s,"b|b/c"):b/c'
}

@test "the other functions do as their names say, in any letter case" {
	yields 'lower(s):ab/c,d//e' 'UPPER(s):AB/C,D//E' 'floor(m):-3' 'floor(n/2):3' 'floor(m*1e-30):-1' 'abs(m):2.5' \
		'if(n>1,s,"b"):Ab/c,d//e' 'if(none,"a","b"):b' 'if(n<1,"a"):' 'coalesce(none,n):7' 'coalesce(blank,none):'
}

@test "a backslash escapes only its own quote, and quotes hide commas and equals signs" {
	yields 'if(n,"a\"b"):a"b' "if(n,'a\\'b'):a'b" "if(n,'a\\\"b\\n'):a\\\"b\\n" 'if(n,"a,b=c)"):a,b=c)'
}

@test "backquotes name any column, and an exact name needs none where it stands alone" {
	yields '`odd name`*`n`:21' 'N+1:8'
	rows 'log time|a-b|a|b|rate (%)|count' '2031-03-04|k|5|3|2|4' >in
	gives "tsagg -t 'log time' -g a-b 'last(rate (%)), sum(count), d=sum(a - b)' in" 'a-b|last_rate (%)|sum_count|d' 'k|2|4|2'
}

@test "a faulty expression is a usage error" {
	rows 'n|s' '1|a' >in
	for where in '' 'n >' 'n = 1' 'n 1' '(n' 'n)' 'n & 1' '"a' '`n' 'lower()' 'lower(s,s)' 'if(n)' 'log(n)' 's ~ "["' \
		'1 < 2' '"a" == "a"' 'sum(n) > 1' 'n > 1e1000'; do
		WHERE=$where usage_error 'tsagg -w "$WHERE" count in' ''
	done
	usage_error "tsagg -g 'lower(s)' count in" =
}

@test "nesting is limited to 64, but a long chain is not" {
	rows n 1 >in
	gives "tsagg -w '$(printf '(%.0s' {1..60})n$(printf ')%.0s' {1..60})' count in" count 1
	usage_error "tsagg -w '$(printf '(%.0s' {1..65})n$(printf ')%.0s' {1..65})' count in" 64
	usage_error "tsagg -w '$(printf '!%.0s' {1..9000})n' count in" 64
	gives "tsagg -w '$(printf 'n==%d||' {300..2})n==1' count in" count 1
}

@test "any aggregate takes an expression, and an output may use earlier ones" {
	rows 'ts|k|n' '2031-03-04|a|1' '2031-03-05|A|3' '2031-03-06|b|8' >in
	gives "tsagg --omit-header 'a=distinct(lower(k)), b=last(upper(k)), c=median(n*2), d=count(if(n>1,k)), e=c*d/count, max(n), f=max_n-1' in" \
		'2|B|6|2|4|8|7'
}

@test "--having reads buckets that were spelled for -F" {
	rows 'bucket|v' '01/02/2031|1' '01/02/2030|2' >in
	gives "tsagg -F %d/%m/%Y --having 'bucket > \"2031-01-01\"' sum in" 'bucket|sum_v' '01/02/2031|1'
}

@test "word counts runs between blanks, and word and split count from the end with a negative number" {
	rows 's|n' ' one  two\tthree\nfour-and-a-very-long-word-too |-2' >in
	gives "tsagg --omit-header -g 'a=word(s,1), b=word(s,3), c=word(s,-1), d=word(s,n), e=word(s,5), f=word(s,-5), g=word(s,0)' count in" \
		'one|three|four-and-a-very-long-word-too|three||||1'
	yields 'split(s,"/",-1):e' 'split(s,"/",-2):' 'split(s,"/",-4):Ab' 'split(s,"/",-5):' 'split(s,"//",-2):Ab/c,d' 'split(s,"/",none):'
}

@test "match takes the number of a group" {
	yields 'match(s,"(.)/(.)",0):b/c' 'match(s,"(.)/(.)",2):c' 'match(s,"(z)|(e)",1):'
	usage_error "tsagg -g 'x=match(s,\"(a)\",2)' count in" 'has 1 group*no group 2'
	usage_error "tsagg -g 'x=match(s,\"(a)\",n)' count in" 'a group is a plain number'
	usage_error "tsagg -g 'x=match(s,s)' count in" 'a regex must be in quotes'
}

@test "replace changes every match, and only text in quotes refers to groups" {
	yields 'replace(s,"/+","-"):Ab-c,d-e' 'replace(s,"z","-"):Ab/c,d//e' 'replace(s,"(.)/+(.)","\2<\0>\1"):Ac<b/c>b,e<d//e>d' \
		'replace(code,"0*","-"):-7-' 'replace(code,"^0",""):07' 'replace(s,"[^e]",""):e' 'replace(none,"^","x"):' \
		'replace(code,"(7)","\t\1"):00\t7' 'replace(code,"7","\\1"):00\1' 'replace(s,"/",n):Ab7c,d77e'
	rows 's|to' 'ab|\1' >in
	gives "tsagg --omit-header -g 'x=replace(s,\"(a)\",to)' count in" '\1b|1'
	usage_error "tsagg -g 'x=replace(s,\"a\",\"\\1\")' count in" 'no group 1'
}

@test "length counts real bytes, round goes half away from zero, and sqrt has a quotient's digits" {
	yields 'length(s):9' 'length(none):' 'length("a\té"):4' 'length(n/3)+1e-20:16.00000000000000000001' \
		'round(m):-3' 'round(n/2):4' 'round(n/3,2):2.33' 'round(1.005,2):1.01' 'round(n*50,-2):400' 'round(m,1e30):-2.5' \
		'round(m,-1e30):0' 'round(m,none):' 'round(1/3*1.5):1' 'sqrt(n*7):7' 'sqrt(n-5):1.4142135623731' 'sqrt(m):' 'sqrt(0):0'
}

@test "strftime writes a time in the zone of -z" {
	yields 'strftime(done,"%a %H.%M"):Tue 05.00' 'strftime(none,"%H"):' 'strftime(ts,"%H")>=5:1'
	gives "tsagg --omit-header -z Asia/Tokyo -g 'h=strftime(ts,\"%F %H\")' count in" '2031-03-04 14|1'
	rows t '2031-03-04 20:00' >in
	gives "tsagg --omit-header -z Asia/Tokyo --input-zone UTC -w 'strftime(t,\"%F %R\") == \"2031-03-05 05:00\"' count in" 1
	usage_error "tsagg -g 'x=strftime(t,\"%Q\")' count in" 'strftime: "%Q"'
}

@test "ago is the time that --since would mean, beside written and Unix times and among results" {
	rows 'ts|unix|host' '2031-03-04T04:00Z|1930363200|a' '2031-03-04T05:30Z|1930368600|b' >in
	local tsagg='tsagg --omit-header --now 2031-03-04T06:00Z'
	gives "$tsagg 'a=sum(ts >= ago(\"1h\")), b=sum(ago(\"2h\") < unix), c=max(ago(\"0s\") - ts), d=max(ago(\"1d@1d\"))' in" \
		'1|1|7200|2031-03-03T00:00:00Z'
	gives "$tsagg -g host --having 'seen < ago(\"1h\")' 'seen=max(ts)' in" 'a|2031-03-04T04:00Z'
	usage_error "tsagg -w 'ts > ago(\"soon\")' count in" 'ago: "soon"'
	usage_error "tsagg -w 'ts > ago(host)' count in" 'a span must be in quotes'
}

@test "ago is refused for times that state no zone, on a machine that is not on UTC" {
	rows ts '2021-03-04 04:00' >in
	usage_error "TZ=Asia/Tokyo tsagg -w 'ts < ago(\"1h\")' count in" '-z local'
	usage_error "TZ=Asia/Tokyo tsagg --having 'seen < ago(\"1h\")' 'seen=max(ts)' in" '-z local'
	gives "TZ=Asia/Tokyo tsagg -z local -w 'ts < ago(\"1h\")' count in" count 1
}

@test "an operator of another language is answered with ours" {
	rows 'a|not|order' '1|2|3' >in
	for slip in 'a =~ "x":~ to match' 'a = 1:==' '(a = 1):==' 'a === 1:==' 'a <> 1:!=' 'a > 0 AND a < 2:&&' 'a > 0 or a < 2:||' \
		'a LIKE "x%":~ and a regex' 'NOT a > 1:!*NOT' 'a in (1,2):x == a' 'a IS NULL:== ""' 'a > 0 & a < 2:&&'; do
		W=${slip%%:*} usage_error 'tsagg -w "$W" count in' "expected ${slip#*:}*<here>"
	done
	usage_error "tsagg 'n=sum(a = 1)' in" 'expected =='
	gives "tsagg -w 'not == 2 && order > a' count in" count 1
}
