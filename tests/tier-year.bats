#!/usr/bin/env bats
# 400 days of a cron job, checked at every step against sums that the test keeps by itself.
load helpers
load tier/helpers

START=1930003200 # a midnight
DAY=86400
KEPT_DAYS=300

# write_row DAY SLOT: four rows a day. The counter rises by 7 in each slot, and restarts on every eleventh day.
write_row() {
	local value=$(($1 * 4 + $2))
	printf '%d\t%d\t%d\n' $((START + $1 * DAY + $2 * DAY / 4 + 600)) "$value" $((($1 % 11 * 4 + $2 + 1) * 7)) >>log
	((counts[$1] += 1, sums[$1] += value, count += 1, sum += value, newest = value > newest ? value : newest, 1))
}

# cron NOW: put and roll, after each of which all that is sure to be kept adds up.
cron() {
	local steps=$((newest - oldest * 4 + (oldest > 0))) verb
	for verb in 'put db log.1 log' "roll db --now $1"; do
		# shellcheck disable=SC2086
		tstier $verb
		tstier get db --since $((START + oldest * DAY)) | tsagg -m --omit-header -i 100y count,sum,increase >all
		[[ $(<all) == *$'\t'"$count"$'\t'"$sum"$'\t'$((steps * 7)) ]] || {
			echo "after $verb on day $day: $(<all), wanted $count $sum $((steps * 7))" >&2
			return 1
		}
	done
}

# Whether the last row of a day comes after the first ones of the next. Before a reset, its step would be unknown.
is_late() {
	(($1 % 5 == 2 && $1 % 11 != 10))
}

rotate() {
	gzip <log.1 >log.2.gz
	mv log log.1
	rows 'ts|v|c' >log
	gzip -dc log.2.gz | tstier put db
}

simulate() {
	local counts=() sums=() count=0 sum=0 newest=0 oldest=0 day
	for ((day = 0; day < 400; day++)); do
		if ((day >= KEPT_DAYS)); then
			((count -= counts[oldest], sum -= sums[oldest], oldest += 1))
		fi
		write_row "$day" 0
		write_row "$day" 1
		if ((day % 10 == 3)); then cron $((START + day * DAY + DAY / 2)); fi
		if is_late $((day - 1)); then write_row $((day - 1)) 3; fi
		write_row "$day" 2
		if ! is_late "$day"; then write_row "$day" 3; fi
		if ((day % 7 == 6)); then rotate; fi
		if ((day % 13 > 1)); then cron $((START + day * DAY + DAY)); fi
		if ((day % 17 == 5)); then cron $((START + day * DAY + DAY)); fi
		if ((day == 99 || day == 399)); then tstier status db >"status.$day"; fi
	done
}

@test "400 days of growing and rotated logs, late rows, resets, and skipped and doubled runs" {
	tstier init db --series '' -a 'count,sum(v),increase(c)' raw:5d 1h:30d "1d:${KEPT_DAYS}d"
	rows 'ts|v|c' | tee log >log.1
	# In a shell of its own, which bats does not slow down by tracing.
	export START DAY KEPT_DAYS
	export -f write_row cron is_late rotate simulate
	gives 'set -e; simulate'
	gives 'tstier check db'
	is_tidy db
	for day in 99 399; do
		gives "tsagg --omit-header -w 'tier == \"raw\" && rows <= 6 * 4 || tier == \"1h\" && rows <= 34 * 4' count status.$day" 2
	done
	gives "tsagg --omit-header -w 'tier == \"1d\" && rows >= 300 && rows <= 332' count status.399" 1
	[ "$(find db -type f | wc -l)" -lt 60 ]
	[ "$(cat db/ledger/* | wc -l)" -eq 58 ]
}
