#!/usr/bin/env bats
# A log grows in random pieces and is rotated, with a run after each step. Together the runs write what one would.
load helpers

START=1930003200
EVERY='count,count(v),sum(v),avg(v),stddev(v),min(v),max(w),first(w),last(v),distinct(w),median(v),p90(v),hist(v)'
JOBS=(
	"tsagg -i 5m -g k '$EVERY,argmax(v),argmin(v)'"
	"tsagg -i 15m --hop 5m -g k '$EVERY'"
	"tsagg -i 5m -g k --series '' 'increase(c),rate(c),total(c)'"
	"tsagg -i 10m --hop 5m -g k --series '' --stale-after 4m 'rate(c),twavg(v),integral(v)'"
	"tsagg --session 2m -g k 'count,median(v),last(w)'"
	"tssuppress -g k 5m"
	"tssuppress -g k --count 5m"
	"tssuppress -g k --cooldown 3m"
	"tssuppress -g k --cooldown --count 3m"
	"tsbucket 5m"
	"tscalc 'twice=v*2'"
)

# Writes the file `all`, of JSON lines in time order.
make_rows() {
	awk -v seed="$1" -v t=$START 'BEGIN { srand(seed); for (i = 0; i < 400; i++) {
		t += rand() < 0.02 ? 900 : 1 + int(rand() * 20); k = int(rand() * 3)
		c[k] = rand() < 0.02 ? 1 : c[k] + int(rand() * 50)
		printf "{\"ts\":%d,\"k\":\"k%d\",\"v\":%.1f,\"c\":%d,\"w\":\"w%d\"}\n", t, k, int(rand() * 30) / 2, c[k], rand() * 9
	} }' >all
}

# grow BYTES: appends so many more of `all` to the log.
grow() {
	tail -c +$((written + 1)) all | head -c "$1" >>log || :
	written=$((written + $1))
}

finish_line() {
	[ "$(head -c "$written" all | tail -c 1)" = '' ] || grow "$(tail -c +$((written + 1)) all | sed -n 1p | wc -c)"
}

# The time of the first row that is not whole yet, so that none comes late.
next_time() {
	sed -n "$(($(head -c "$written" all | wc -l) + 1))s/{\"ts\":\([0-9]*\).*/\1/p" all
}

run_all() {
	local i
	for i in "${!JOBS[@]}"; do
		eval "${JOBS[i]} --state state.$i --now $1 --omit-header log*" >>"got.$i"
	done
}

# follow ROTATION: grows the log to its end, and has the function rotate it now and then.
follow() {
	local written=0 size end i options
	size=$(wc -c <all) end=$(($(tail -n 1 all | tr -dc '0-9,' | cut -d, -f1) + 3600))
	while grow $((RANDOM % 3500)) && ((written < size - 200)); do
		if ((RANDOM % 2)); then
			finish_line
			"$1"
			grow $((RANDOM % 100))
		fi
		run_all "$(next_time)"
	done
	grow "$size"
	run_all "$end"
	for i in "${!JOBS[@]}"; do
		options=''
		[[ ${JOBS[i]} != *twavg* ]] || options="--until $end --now $end"
		eval "${JOBS[i]} $options --omit-header all" >want
		[ -s want ]
		# Sessions are written as they end, where one run orders them by their start.
		if [[ ${JOBS[i]} == *--session* ]]; then sort -o want want && sort -o "got.$i" "got.$i"; fi
		diff -u -L "${JOBS[i]}" want "got.$i"
	done
}

rotate_by_hand() {
	local n
	for n in 3 2 1; do
		[ ! -e log.$n.gz ] || mv log.$n.gz log.$((n + 1)).gz
	done
	[ ! -e log.1 ] || { mv log.1 log.2 && gzip log.2; }
	if ((RANDOM % 2)); then mv log log.1; else cp log log.1; fi
	((RANDOM % 3)) || gzip log.1
	: >log
}

rotate_with_logrotate() {
	local ways=(create copytruncate $'create\ncompress' $'copytruncate\ncompress' $'create\ncompress\ndelaycompress'
		$'create\nrenamecopy')
	printf '"%s/log" {\nrotate 3\n%s\n}\n' "$PWD" "${ways[WAY]}" >conf
	logrotate -f -s status conf
}

@test "runs over a log that is renamed, copied, truncated and compressed add up to one run" {
	for seed in ${SEEDS:-1 2}; do
		cd "$(mktemp -d "$BATS_TEST_TMPDIR/XXXXXX")"
		RANDOM=$seed
		make_rows "$seed"
		follow rotate_by_hand
	done
}

@test "so do runs over a log that the real logrotate rotates, in each of its ways" {
	PATH=$PATH:/usr/sbin
	command -v logrotate || skip 'logrotate is not installed'
	JOBS=("${JOBS[0]}" "${JOBS[5]}" "${JOBS[10]}")
	for WAY in 0 1 2 3 4 5; do
		cd "$(mktemp -d "$BATS_TEST_TMPDIR/XXXXXX")"
		RANDOM=$WAY
		make_rows "$WAY"
		follow rotate_with_logrotate
	done
}
