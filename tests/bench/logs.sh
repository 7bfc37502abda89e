# shellcheck shell=bash disable=SC2034,SC2154 # run shares its variables with the files it sources
# Logs as they lie: compressed, searched under --sorted, and followed under --state. Each job is set against the plain
# way to the same answer. A size of 10 million stands for an access log of 1 GB.

readonly by_status="tsagg -i 1m -g status 'count,sum(bytes)'"

# time_log_job JOB GOALS COMMAND NOTE: leaves the output in $scratch/JOB.
time_log_job() {
	local job=$1 goals=$2 cost
	cost=$(measure "$scratch/$job" "$3") || fail 'the command failed' || return
	record "$cost" '' '' "$4"
}

same_answers() {
	cmp "$scratch/$1" "$scratch/$2" >&2 || fail "$1 and $2 give other bytes"
}

# make_archives COUNT: older logs, each of a twentieth of the rows.
make_archives() {
	local i each=$((rows / 20 + 1))
	rm -f "$log".*.gz
	for ((i = 1; i <= $1; i++)); do
		"$work/generate" access "$each" $((($1 - i) * each)) | gzip >"$log.$i.gz"
	done
}

time_compressed() {
	make_archives 4
	local rows=$((4 * (rows / 20 + 1)))
	time_log_job log-gzip-alone '' "gzip -t \$log.?.gz" 'gzip on four files, with no output' || return
	time_log_job log-gzip 'file:0.6*log-gzip-alone' "$by_status \$log.?.gz" 'the same four files' || return
	gzip -dc "$log".?.gz | eval "$by_status" >"$scratch/piped"
	same_answers log-gzip piped
}

time_sorted() {
	local middle=$((first_second + rows / 200))
	local range="--since $middle --until $((middle + 300))"
	time_log_job log-range '' "$by_status $range \$log" 'five minutes, by a full scan' || return
	time_log_job log-sorted 'file:0.05*log-range' "$by_status --sorted $range \$log" 'the same, with --sorted' || return
	same_answers log-range log-sorted
}

time_state() {
	local job=log-state goals='file:0.05*log-full' try next=$((rows + rows / 4 + 5))
	local resumed="$by_status --state \$scratch/state --now \$((first_second + next / 100)) \$log*"
	make_archives 5
	time_log_job log-full '' "$by_status \$log*" 'the log and five compressed ones' || return
	rm -f "$scratch/state" "$scratch/costs"
	eval "$resumed" >/dev/null || fail 'the first run failed' || return
	for ((try = 0; try < 5; try++)); do
		"$work/generate" access 1000 "$next" >>"$log"
		next=$((next + 1000))
		sync
		runs=1 measure "$scratch/out" "$resumed" >>"$scratch/costs" || fail 'a later run failed' || return
	done
	record "$(sort -g "$scratch/costs" | sed -n 1p)" '' '' \
		"1,000 new lines; a state of $(wc -c <"$scratch/state") bytes"
}

run_logs() {
	local job=log-files log=$scratch/access.log rows=$((size * 2 / 3)) peer_times='' duckdb_kib=''
	((size > 1000)) || return 0
	announce
	time_compressed || return
	"$work/generate" access "$rows" $((rows / 4 + 5)) >"$log"
	sync
	time_sorted && time_state
	rm -f "$log"*
}
