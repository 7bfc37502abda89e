# shellcheck shell=bash disable=SC2034,SC2154 # run shares its variables with the files it sources
# tstier: a query over a whole store, what one more hour of rows costs a small store and a large one, and what ten
# times the columns cost.

readonly series=100 first_second=1735689600 # as in generate.c: a row a minute for each series
readonly day_minutes=1440
readonly daily_sql="SELECT host, date_trunc('day', ts) b, '1d', count(*), count(cpu), sum(cpu), min(cpu), max(cpu)
	FROM t GROUP BY host, b ORDER BY b, host"

# roll_time MINUTES: when the first MINUTES are due to be rolled.
roll_time() {
	echo $((first_second + ($1 + 5) * 60))
}

# generate_minutes FROM TO
generate_minutes() {
	"$work/generate" minutely $((($2 - $1) * series)) $(($1 * series))
}

# build_store MINUTES: a month at a time, so that the raw tier never holds the whole year.
build_store() {
	local from to
	rm -rf "$store"
	tstier init "$store" -t ts -g host raw:14d 5m:13mo 1h:forever || return
	for ((from = 0; from < $1; from = to)); do
		to=$((from + 30 * day_minutes))
		((to < $1)) || to=$1
		generate_minutes "$from" "$to" | tstier put "$store" || return
		tstier roll "$store" --now "$(roll_time "$to")" || return
	done
	sync
}

# time_step VERB LABEL ARGUMENT...: the best of some tries, as one wait for the disk can outweigh all else. Each is on
# a copy of the store made of hard links, since tstier changes no file. Notes the size of the files that it wrote.
time_step() {
	local job=tier-$1-$2 goals='' peer_times='' duckdb_kib='' cost written try
	[[ $2 != large ]] || goals="file:2*tier-$1-small"
	[[ $2 != wide ]] || goals="file:13*tier-$1-narrow"
	rm -rf "$store.start" "$scratch/costs"
	mv "$store" "$store.start"
	touch "$scratch/before"
	sleep 0.05 # file times are coarser than the clock
	for ((try = 0; try < 5; try++)); do
		rm -rf "$store"
		cp -al "$store.start" "$store"
		sync
		"$work/measure" 1 "$scratch/out" tstier "$1" "$store" "${@:3}" >>"$scratch/costs" ||
			fail "tstier $1 failed" || return
	done
	rm -rf "$store.start"
	cost=$(sort -g "$scratch/costs" | sed -n 1p)
	written=$(find "$store" -type f -newer "$scratch/before" -exec cat {} + | wc -c)
	record "$cost" '' '' "wrote $((written / 1024)) KiB in a store of $(du -sk "$store" | cut -f1) KiB"
}

# time_increment LABEL FROM MINUTES
time_increment() {
	local rows=$(($3 * series))
	generate_minutes "$2" $(($2 + $3)) >"$scratch/increment"
	time_step put "$1" "$scratch/increment" && time_step roll "$1" --now "$(roll_time $(($2 + $3)))"
}

# time_columns LABEL COLUMNS: an hour of rows in a new store, whose bins have statistics of every column.
time_columns() {
	local rows=60
	awk -v columns="$2" -v first="$first_second" -v rows=$rows 'BEGIN {
		for (row = -1; row < rows; row++) {
			printf "%s", row < 0 ? "ts" : first + row * 60
			for (i = 0; i < columns; i++) printf "\t%s", row < 0 ? "c" i : (row * 31 + i) % 1000
			print ""
		} }' >"$scratch/columns"
	rm -rf "$store"
	tstier init "$store" raw:14d 5m:13mo 1h:forever || return
	time_step put "$1" "$scratch/columns" && time_step roll "$1" --now "$(roll_time $rows)"
}

# time_get MINUTES GOALS: builds the store that it reads.
time_get() {
	local goals=$2 input=minutely rows=$(($1 * series)) in=$scratch/raw cost
	# The raw year is 1.8 GB, so it stays only while DuckDB needs it.
	if [[ ${version_of[duckdb]-} ]] && ! is_timed "$(peer_cache duckdb "$daily_sql")"; then
		generate_minutes 0 "$1" >"$in"
		sync
	fi
	time_peers "duckdb: $daily_sql" || return
	rm -f "$in"

	build_store "$1" || fail 'the store could not be built' || return
	cost=$(measure "$scratch/out" "tstier get \$store -i 1d --since $first_second --now $(roll_time "$1")") ||
		fail 'tstier get failed' || return
	check_answer "$scratch/out" || return
	record "$cost" '' '' "$(($1 / day_minutes)) days of $series series"
}

# A size of 10 million stands for a year, a smaller one for its share of a year, and a tiny one for one minute.
run_tier() {
	local job=tier-get store=$scratch/store days=$((size * 365 / 10000000)) goals=''
	announce
	time_columns narrow 400 && time_columns wide 4000 || return
	if ((days == 0)); then
		time_get 1 '' && time_increment small 1 1
		return
	fi
	((days < 365)) || days=365 goals=50x
	time_get $((days * day_minutes)) "$goals" && time_increment large $((days * day_minutes)) 60 || return
	build_store "$day_minutes" || fail 'the store could not be built' || return
	time_increment small "$day_minutes" 60
}
