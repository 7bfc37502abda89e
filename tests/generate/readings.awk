# Prints a table of random readings, the same for one seed in every awk:
#   awk -v seed=1 -v count=1000 -v span=SECONDS [-v start=UNIX_TIME] [-v late=SECONDS] [-v untidy=tsv|csv] -f readings.awk
# Columns: ts (Unix seconds, no two alike), host, pod, n (whole, or NULL), x (two decimals), c (a counter for each
# host and pod), secs (a duration) and note. Rows are in order of time, except that each may be up to `late` seconds late.
# With `untidy` the table has debris, mixed line ends and bad rows, and as CSV quoted line ends too.

# Park and Miller's generator, whose products fit a double exactly.
function below(limit) {
	state = state * 16807 % 2147483647
	return int(state / 2147483647 * limit)
}

function pick(list,    items, size) {
	size = split(list, items, "|")
	return items[1 + below(size)]
}

function put(line) {
	if (untidy == "csv")
		gsub(/\t/, ",", line)
	printf "%s%s", line, untidy ? pick("\n|\n|\n|\r\n|\r") : "\n"
}

function put_debris(ts,    kind) {
	kind = below(200)
	if (kind < 8)
		put(pick("|  |\t\t|# a comment|" header "|\357\273\277" header))
	else if (kind < 11)
		put(pick(ts "\tshort|soon\ta\tp\t1\t1\t\t1\tx|" ts "\ta\tp\tmany\t1\t\t1\tx"))
	else if (kind < 12 && untidy == "csv")
		put(ts "\ta\tp\t1\t1\t\t1\t\"two\nlines\" and more")
}

function reading(ts,    host, pod, n, cents, series, note) {
	host = pick("a|b|web-1|web-10|a-host-with-a-rather-long-name.example.org")
	pod = pick("p|q")
	n = below(10) ? below(2000) - 100 : pick("|NA")
	cents = 1 + below(10 ^ (1 + below(6)))
	series = host " " pod
	counter[series] = counter[series] > 3000 && below(4) == 0 ? below(100) : counter[series] + below(100)
	note = pick(untidy == "csv" ? "ok|5\" nail|\"a, b\"|\"a\nb\"|\"\"\"\r\n# x\n\"\"\"|\"\"" : "ok|slow|\"odd|a, b|")
	return sprintf("%d\t%s\t%s\t%s\t%d.%02d\t%d\t%d\t%s", ts, host, pod, n, cents / 100, cents % 100, counter[series],
		below(span / 20), note)
}

BEGIN {
	state = seed * 7919 + 104729
	start = start ? start : 1930003200
	step = int(span / count)
	header = "ts\thost\tpod\tn\tx\tc\tsecs\tnote"
	for (i = 0; i < count; i++) {
		times[i] = start + i * step + below(step)
		slot = i + below(late / step)
		lines[slot, held[slot]++] = reading(times[i])
	}
	put(header)
	for (slot = 0; slot <= count + late / step; slot++) {
		for (i = 0; i < held[slot]; i++)
			put(lines[slot, i])
		if (untidy && slot > 10 && slot < count)
			put_debris(times[slot])
	}
}
