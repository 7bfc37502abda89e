# The sessions of a table from readings.awk, whose rows must be in time order, without the header:
#   awk -F'\t' -v gap=SECONDS -f sessions.awk
# Prints host, start, end, count, sum(n), max(secs), first(pod), distinct(pod) and increase(c), in no order.

function put(host) {
	print host, start[host], last[host], count[host], sum[host], longest[host], first[host], pods[host], rise[host]
}

BEGIN { OFS = "\t" }

{
	host = $2
	if (host in last && $1 - last[host] >= gap)
		put(host)
	if (!(host in last) || $1 - last[host] >= gap) {
		start[host] = $1
		first[host] = $3
		count[host] = longest[host] = pods[host] = 0
		sum[host] = rise[host] = ""
	}
	last[host] = $1
	count[host]++
	if ($4 ~ /[0-9]/)
		sum[host] += $4
	if ($7 > longest[host])
		longest[host] = $7
	if (!seen[host, start[host], $3]++)
		pods[host]++
	if ((host, $3) in base)
		rise[host] += $6 - ($6 < base[host, $3] ? 0 : base[host, $3])
	base[host, $3] = $6
}

END {
	for (host in last)
		put(host)
}
