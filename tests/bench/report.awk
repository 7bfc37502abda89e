# Turns the lines that run records into a table for each size, judged against the goals, and into a TSV file.

BEGIN {
	FS = OFS = "\t"
	TINY = 1000 # up to this size, only start-up time is judged
	ROW = "%-22s %8s %8s %8s %8s %5s %7s  %-9s %8s %7s %6s %6s %4s  %s\n"
}

{
	key = keys[NR] = $1 SUBSEP $2
	size[key] = $1; job[key] = $2; rows[key] = $3; goals[key] = $4
	seconds["file", key] = $5; kib[key] = $6; seconds["pipe", key] = $7; one_thread[key] = $8
	peer_times[key] = $9; duckdb_kib[key] = $10; note[key] = $11
	for (i = split($9, timed, ","); i > 0; i--) {
		split(timed[i], pair, "=")
		if (pair[1] == "duckdb")
			duckdb_seconds[key] = pair[2] + 0
		if (fastest[key] == "" || pair[2] + 0 < fastest_seconds[key]) {
			fastest[key] = pair[1]
			fastest_seconds[key] = pair[2] + 0
		}
	}
}

# These give "" for a figure that was not measured.
function ratio(a, b) { return a == "" || b == "" ? "" : a / b }
function show(format, x) { return x == "" ? "" : sprintf(format, x) }
function ms(s) { return show(s < 0.1 ? "%.1f" : "%.0f", ratio(s, 0.001)) }
function mib(k) { return show("%.1f", ratio(k, 1024)) }
function below(x, limit) { return x != "" && x < limit }

function speedup(source, key) { return ratio(fastest_seconds[key], seconds[source, key]) }
function over_duckdb(key) { return ratio(duckdb_seconds[key], seconds["file", key]) }
function thread_gain(key) { return ratio(one_thread[key], seconds["file", key]) }
function speed_goal(key) { return goals[key] ~ /^[0-9]+x/ ? goals[key] + 0 : "" }

function missed_goal(key, goal,    part) {
	if (goal == "few")
		return below(ratio(duckdb_kib[key], kib[key]), 4)
	if (goal ~ /MB$/)
		return kib[key] * 1024 > goal * 1000000
	if (goal ~ /^[0-9]+x$/)
		return below(speedup("file", key), goal + 0)
	split(goal, part, /[:*]/)
	return below(ratio(seconds[part[1], size[key], part[3]], seconds[part[1], key]), 1 / part[2])
}

function misses(key,    list, count, i, found) {
	if (size[key] <= TINY)
		return rows[key] <= TINY && job[key] !~ /^floor/ && seconds["file", key] >= 0.005 ? "MISS 5ms" : ""
	count = split(goals[key], list, ",")
	for (i = 1; i <= count; i++)
		if (missed_goal(key, list[i]))
			found = found " " (list[i] == "few" ? "memory/4" : list[i])
	if (below(ratio(duckdb_kib[key], kib[key]), 1))
		found = found " memory"
	return found == "" ? "" : "MISS" found
}

function remarks(key,    text, floor) {
	text = note[key] == "pipeline" ? "" : note[key]
	if (job[key] ~ /^headline/) {
		floor = note[key] == "pipeline" ? "floor-pipe" : "floor-file"
		text = show("%.1fx ", ratio(seconds["file", key], seconds["file", size[key], floor])) floor
	}
	if (fastest[key] != "duckdb" && over_duckdb(key) != "")
		text = text (text == "" ? "" : ", ") show("%.1fx DuckDB", over_duckdb(key))
	return text (one_thread[key] != "" && fastest[key] == "" ? " unchecked: no peer" : "")
}

function report_job(key,    missed) {
	missed = misses(key)
	miss_count += missed != ""
	printf ROW, job[key], rows[key], ms(seconds["file", key]), ms(seconds["pipe", key]), ms(one_thread[key]),
		show("%.2f", thread_gain(key)), mib(kib[key]), fastest[key], ms(fastest_seconds[key]), mib(duckdb_kib[key]),
		show("%.1fx", speedup("file", key)), show("%.1fx", speedup("pipe", key)),
		(size[key] > TINY ? show("%dx", speed_goal(key)) : ""), missed (missed == "" ? "" : "  ") remarks(key)
	print size[key], job[key], rows[key], seconds["file", key], seconds["pipe", key], one_thread[key], kib[key],
		fastest[key], fastest_seconds[key], duckdb_kib[key], speedup("file", key), speedup("pipe", key),
		goals[key], missed, peer_times[key], peers >results
}

function report_scaling(small, large,    i, from, to, time, missed) {
	printf "\nFrom %d to %d rows\n%-22s %7s %7s\n", small, large, "job", "time", "memory"
	for (i = 1; i <= NR; i++) {
		to = keys[i]
		from = small SUBSEP job[to]
		if (size[to] != large || rows[from] == "" || rows[from] == rows[to] || job[to] ~ /^floor/)
			continue
		time = seconds["file", to] / seconds["file", from]
		missed = time > 1.1 * rows[to] / rows[from]
		miss_count += missed
		printf "%-22s %6.1fx %6.1fx%s\n", job[to], time, kib[to] / kib[from], missed ? "  MISS scaling" : ""
	}
}

END {
	print "size\tjob\trows\tfile_s\tpipe_s\tone_thread_s\tpeak_kib\tpeer\tpeer_s\tduckdb_kib\tfile_ratio\tpipe_ratio" \
		"\tgoals\tmisses\tpeer_times\tpeers" >results
	print "\nTimes are in ms, the best of a few runs; memory is the peak in MiB, summed over a pipeline."
	print "The peers always read the file, for the pipe ratio too. Goals are judged on the file ratio."
	for (i = 1; i <= NR; i++) {
		if (size[keys[i]] != sizes[size_count + 0]) {
			sizes[++size_count] = size[keys[i]]
			printf "\nROWS=%d%s\n", sizes[size_count], peers == "cached" ? " (cached peers)" : ""
			printf ROW, "job", "rows", "file", "pipe", "-j 1", "gain", "memory", "fastest", "its time", "DuckDB",
				"file", "pipe", "goal", ""
			printf ROW, "", "", "ms", "ms", "ms", "", "MiB", "peer", "ms", "MiB", "ratio", "ratio", "", ""
		}
		report_job(keys[i])
	}
	for (i = 2; i <= size_count; i++)
		if (sizes[i - 1] > TINY && sizes[i] > sizes[i - 1])
			report_scaling(sizes[i - 1], sizes[i])
	printf "\nLines that miss a goal: %d. The figures, with every peer's time, are in %s.\n", miss_count, results
}
