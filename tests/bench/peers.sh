# shellcheck shell=bash disable=SC2034,SC2154 # run shares its variables with the files it sources
# The peers: finding them, running a job's query in each, and keeping their times and answers.

declare -A version_of timed_in_this_run

find_peers() {
	local version
	version=$(duckdb --version 2>/dev/null) && version_of[duckdb]=${version%% *}
	version=$(mawk -W version 2>/dev/null) && version_of[mawk]=$(awk '{ print $2, $3; exit }' <<<"$version")
	version=$(mlr --version 2>/dev/null) && version_of[miller]=${version##* }
	version=$(tsv-summarize --version 2>/dev/null) && version_of[tsv-utils]=$(awk '{ print $NF; exit }' <<<"$version")
	for python in $(type -ap python3 python); do
		version=$("$python" -c 'import polars; print(polars.__version__)' 2>/dev/null) || continue
		version_of[polars]=$version
		break
	done
}

# schema FORMAT: the input's columns as a dictionary, with printf's FORMAT for each name and type.
schema() {
	local words
	read -ra words <<<"${columns_of[$input]//:/ }"
	# shellcheck disable=SC2059
	echo "{$(printf "$1," "${words[@]}")}"
}

duckdb_program() {
	local reader=${reader_of[$input]/FILES/\'$in\'} columns
	local query=${1% => *} format="FORMAT csv, DELIMITER '\t', HEADER false, QUOTE ''"
	[[ $query == "$1" ]] || format=${1##* => }
	columns=$(schema "'%s':'%s'")
	cat <<-END
		CREATE VIEW t AS FROM ${reader/COLUMNS/$columns};
		COPY (${query//\$rows/$rows}) TO '/dev/stdout' ($format)
	END
}

polars_program() {
	cat <<-END
		import sys, polars as pl
		from polars import col
		TIMESTAMP, VARCHAR, DOUBLE, BIGINT = pl.Datetime('us', 'UTC'), pl.String, pl.Float64, pl.Int64
		t = pl.scan_csv('$in', separator='\t', quote_char=None, schema=$(schema "'%s':%s"))
		$1.sink_csv(sys.stdout.buffer, separator='\t', include_header=False)
	END
}

# measure_peer PEER QUERY OUTPUT
measure_peer() {
	case $1 in
	duckdb) "$work/measure" "$runs" "$3" duckdb -no-init -c "$(duckdb_program "$2")" ;;
	polars) "$work/measure" "$runs" "$3" "$python" -c "$(polars_program "$2")" ;;
	*) measure "$3" "$2" ;;
	esac
}

# peer_cache PEER QUERY: the stem of the files that hold its cost and answer on the open input.
peer_cache() {
	local sum
	sum=$(cksum <<<"${version_of[$1]} $2")
	echo "$work/peers/$input-$rows-$1-${sum%% *}"
}

is_timed() {
	[[ -f $1.cost && (${PEERS-} == cached || ${timed_in_this_run[$1]-}) ]]
}

# time_peer PEER QUERY CACHE: only the first peer's answer is kept, and the others must agree with it.
time_peer() {
	local cache=$3 cost
	rm -f "$cache".*
	cost=$(measure_peer "$1" "$2" "$scratch/peer") || return
	[[ -s $scratch/peer ]] || return # an empty answer would check nothing
	if [[ $expected ]]; then
		"$work/agree" "$scratch/peer" "$expected" || return
	else
		mv "$scratch/peer" "$cache.answer"
	fi
	echo "$cost" >"$cache.cost"
	timed_in_this_run[$cache]=yes
}

# time_peers 'PEER: QUERY'...: sets $expected (the answer's file), $peer_times (PEER=SECONDS,...) and $duckdb_kib.
time_peers() {
	local entry peer cache seconds kib
	expected='' peer_times='' duckdb_kib=''
	for entry; do
		peer=${entry%%: *}
		[[ ${version_of[$peer]-} ]] || continue
		cache=$(peer_cache "$peer" "${entry#*: }")
		if ! is_timed "$cache" || [[ ! -f ${expected:-$cache.answer} ]]; then
			time_peer "$peer" "${entry#*: }" "$cache" || fail "$peer failed, or its answer differs" || return
		fi
		read -r seconds kib <"$cache.cost"
		expected=${expected:-$cache.answer}
		peer_times+=${peer_times:+,}$peer=$seconds
		[[ $peer != duckdb ]] || duckdb_kib=$kib
	done
}
