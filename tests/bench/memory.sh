# shellcheck shell=bash disable=SC2034,SC2154 # run shares its variables with the files it sources
# Input in time order must take little memory however long it is. The rows are made on the fly and come through a pipe,
# so the times include the generator's, and the memory is that of the whole pipeline.

# NAME SHAPE COMMAND
readonly memory_jobs=(
	"sums counters tsagg -i 30s -g host 'count,sum(cpu),max(cpu)'"
	"percentiles counters tsagg -i 1m -g host 'median(cpu),p99(cpu)'"
	"p99-daily metrics tsagg -i 1d 'median(cpu),p99(cpu)'"
	"p99-hourly-keys metrics tsagg -i 1h -g host 'p99(cpu)'"
	"p99-hop metrics tsagg -i 1d --hop 6h 'p99(cpu)'"
	"counters counters tsagg -i 1m -g host 'rate(bytes),twavg(cpu)'"
	"snapshots sessions tsagg -t ts --snapshot seconds -g host 'count,max(mem)'"
	"suppress counters tssuppress -g host 30s"
	"calc counters tscalc -g host 'step=bytes-prev(bytes),mean=moving_avg(cpu,\"5m\")'"
)

# measure_stream SHAPE COMMAND: records the cost, and how many lines came out.
measure_stream() {
	local cost lines
	cost=$(runs=1 measure "$scratch/out" "\$work/generate $1 $size | $2 | wc -l") || fail failed || return
	lines=$(($(<"$scratch/out")))
	((lines > 1)) || fail 'wrote no rows' || return
	record "$cost" '' '' "$((lines - 1)) rows out"
}

# One roll of everything that was ever put.
measure_roll() {
	local store=$scratch/store cost
	rm -rf "$store"
	tstier init "$store" -t ts -g host raw:1d 5m:13mo 1h:forever &&
		"$work/generate" minutely "$size" | tstier put "$store" || fail 'the store could not be built' || return
	cost=$(runs=1 measure "$scratch/out" "tstier roll \$store --now $(roll_time $((size / series)))") ||
		fail 'tstier roll failed' || return
	record "$cost" '' '' "a store of $(du -sk "$store" | cut -f1) KiB"
	rm -rf "$store"
}

is_chosen() {
	[[ $job =~ ${JOBS:-.} ]] && announce
}

run_memory() {
	local job rows=$size goals=64MB peer_times='' duckdb_kib='' line shape command
	for line in "${memory_jobs[@]}"; do
		read -r job shape command <<<"memory-$line"
		! is_chosen || measure_stream "$shape" "$command" || :
	done
	job=memory-roll
	! is_chosen || measure_roll || :
}
