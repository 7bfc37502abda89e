#!/usr/bin/env bats
# The functions that know how log messages are written: field and template.
# shellcheck disable=SC2016
load helpers

# maps EXPR: standard input has lines of MESSAGE => RESULT, both spelled as cells.
maps() {
	cat >cases
	{ printf 'line\tm\n' && sed 's/ =>.*//' cases | awk '{ print NR "\t" $0 }'; } >in
	tsagg --omit-header -g "line, x=$1" count in | sort -n | cut -f2 >got
	sed 's/.* => \{0,1\}//' cases | diff -u - got
}

@test "field finds a whole key outside quotes" {
	maps 'field(m,"id")' <<-'E'
		id=7 => 7
		uid=1 req.id=2 x-id=3 id=4 id=5 => 4
		note="say id=1 \" id=2" id=3 => 3
		note='a id=1' id='b c' => b c
		it's a 5" disk, id=8 => 8
		id="a \"b\" \u00e9" => a "b" é
		id= next=1 =>
		url=/x?id=1 =>
		no id here =>
		first line\nid=9\nlast => 9
		a rather long line, so that the key lies well past the first bytes: id=10 => 10
	E
}

@test "field leaves out the punctuation around a pair" {
	maps 'field(m,"id")' <<-'E'
		done (id=0) => 0
		Order[id=5, n=2] => 5
		n=1,id=2,m=3 => 2
		{id=6}, more => 6
		id=a,b rest => a,b
		id=f(x) => f(x)
		id=cn=x,ou=y => cn=x,ou=y
		id=YWI= => YWI=
	E
}

@test "field finds a member of a JSON object by its dotted name, wherever the object starts" {
	maps 'field(m,"a.b")' <<-'E'
		{"b":1,"a":{"c":{"b":2},"b":3}} => 3
		{ "a.b" : "x\"\u0079" } => x"y
		{"x":[{"a":{"b":1}}],"note":"a.b=2"} =>
		{"a":{"b":null}} a.b=1 =>
		{"a":{"b":[1, {"c":2}]}} => [1, {"c":2}]
		INFO {main} sent {"n":1} got {"\u0061":{"b":true}} => true
		{\n  "a": {\n    "b": 4\n  }\n} => 4
		{"a":{"b":"whole","c":"cu => whole
		{"a":{"b":12 =>
		{"c":1} a.b=5 => 5
	E
}

@test "template hides numbers with their units, and dates" {
	maps 'template(m)' <<-'E'
		took 12ms => took *
		took   1.5 seconds. => took *.
		took 40µs => took *
		took <1 sec => took *
		sent 4096 bytes (4.0 KB) at 2 MB/s => sent * at *
		offset -5 of 1,200 => offset * of *
		n=3 bytes=4 => n=* bytes=*
		retry #2, size:10 => retry #*, size:*
		seen at Sun Mar  2 04:05:06 2031 => seen at *
		seen at Tue, 04 Mar 2031 05:00:00 GMT => seen at *
		删除12个文件 => 删除*个文件
	E
}

@test "template hides ids, addresses and paths, and lists of them" {
	maps 'template(m)' <<-'E'
		drop chunk_-812 chunk_77, chunk_5 now => drop * now
		at 0x7ffe deadbeef 0a ff => at *
		peer 192.0.2.1:80 left => peer * left
		peer [2001:db8::beef]:80 left => peer [*]:* left
		peer fe80::1 left => peer * left
		peer ::1 left => peer * left
		peer ab:cd:0e:ff:aa:bb left => peer * left
		peer mail.example.org[192.0.2.1]:25 left => peer * left
		mail to <ann@example.org> => mail to <*>
		open /var/lib/café/x: denied => open *: denied
		open C:\Users\ann\x: denied => open *: denied
		open report.pdf: denied => open *: denied
		GET https://example.org/a?b=c,d&e=f, gave up => GET *, gave up
		GET /a?b=c HTTP/1.1 => GET *
	E
}

@test "template hides names where their place shows that they are names" {
	maps 'template(m)' <<-'E'
		Invalid user ann from 192.0.2.1 => Invalid user * from *
		Accepted password for ann from 192.0.2.1 port 22 => Accepted password for * from * port *
		session closed for user ann => session closed for user *
		user=ann order_id=abc state=paid => user=* order_id=* state=paid
		{"user":"ann","event":"login"} => {"user":"*","event":"login"}
		table "orders" is locked => table "*" is locked
		WHERE name = 'ann' AND n IN (1, 2) => WHERE name = '*' AND n IN (*)
		user not found => user not found
		waiting for data from 192.0.2.1 => waiting for data from *
	E
}

@test "template keeps the words that tell kinds apart" {
	maps 'template(m)' <<-'E'
		java.io.IOException: I/O error in log.dir.id => java.io.IOException: I/O error in log.dir.id
		node 3:org.shop.v2.Http2Exception => node *:org.shop.v2.Http2Exception
		ext4_lookup:12: bad entry => ext4_lookup:*: bad entry
		lost org.shop.Cart@5e2a at Cart.java:12 => lost org.shop.Cart@* at Cart.java:*
		level="error" msg="disk full" => level="error" msg="disk full"
		IPv6 link 2 enabled.....1 => IPv6 link * enabled*
		retrying... gave up! => retrying... gave up!
		can't add a bad feed => can't add a bad feed
		failed\n\tat a.B.c(B.java:1)\nCaused by: Timeout\n\t... 3 more => failed Caused by: Timeout
	E
}

@test "random ids of any alphabet share one template, if they have a digit" {
	awk 'BEGIN {
		srand(7); print "m"; all = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-"
		for (i = 0; i < 5000; i++) {
			for (id = ""; length(id) < 6 + i % 20;) id = id substr(all, 1 + int(rand() * (i % 2 ? 26 : 63)), 1)
			print "charge ch_" substr(id, 1, i % 7) i % 10 substr(id, i % 7 + 1) " failed"
		}
	}' >in
	gives "tsagg --omit-header -g 'kind=template(m)' count in" 'charge * failed|5000'
}
