# shellcheck shell=bash disable=SC2034,SC2154 # run shares its variables with the files it sources
# The inputs: how large each is, how DuckDB reads it, and where it is kept. Their shapes are in generate.c.

declare -A divisor_of columns_of reader_of

# input NAME DIVISOR COLUMNS READER: it has ROWS / DIVISOR rows, which keeps wide ones from filling the disk.
input() {
	divisor_of[$1]=$2 columns_of[$1]=$3 reader_of[$1]=$4
}

text="read_csv(FILES, columns=COLUMNS, auto_detect=false"
tsv="$text, header=true, delim='\t', quote='', escape=''"
metrics='ts:TIMESTAMP host:VARCHAR cpu:DOUBLE mem:BIGINT'
sessions='ts:TIMESTAMP host:VARCHAR seconds:BIGINT mem:BIGINT'
access='ip:VARCHAR ident:VARCHAR login:VARCHAR ts:TIMESTAMP zone:VARCHAR request:VARCHAR status:BIGINT bytes:BIGINT'

input metrics     1  "$metrics" "$tsv)"
input mixed       1  "$metrics" "$tsv)"
input fleet       1  "$metrics" "$tsv)"
input fleetshuffled 2 "$metrics" "$tsv)"
input visitors    2  'ts:TIMESTAMP ip:VARCHAR status:BIGINT bytes:BIGINT' "$tsv)"
input reordered   1  'cpu:DOUBLE host:VARCHAR mem:BIGINT ts:TIMESTAMP' "$tsv)"
input unix        1  "${metrics/TIMESTAMP/BIGINT}" "$tsv)"
input shuffled    1  "$metrics" "$tsv)"
input year        1  "$metrics" "$tsv)"
input fractions   1  "$metrics" "$tsv)"
input offsets     1  "${metrics/TIMESTAMP/TIMESTAMPTZ}" "$tsv)"
input dayfirst    1  "$metrics" "$tsv, timestampformat='%d/%m/%Y %H:%M:%S')"
input twelvehour  1  "$metrics" "$tsv, timestampformat='%b %d, %Y %I:%M:%S %p')"
input decimals    2  "${metrics/BIGINT/DOUBLE}" "$tsv)"
input commas      1  "$metrics" "$text, header=true, delim=';', decimal_separator=',')"
input durations   1  'ts:TIMESTAMP host:VARCHAR took:VARCHAR' "$tsv)"
input nulls       1  "$metrics" "$tsv, nullstr=['', 'NA'])"
input crlf        1  "$metrics" "$tsv, new_line='\r\n')"
input bad         1  "$metrics" "$tsv, ignore_errors=true)"
input smallfiles  5  "$metrics" "$tsv)"
input manykeys    1  "$metrics" "$tsv)"
input longkeys    4  'ts:TIMESTAMP region:VARCHAR service:VARCHAR pod:VARCHAR cpu:DOUBLE' "$tsv)"
input wide        10 "ts:TIMESTAMP $(echo c{2..66}:VARCHAR cpu:DOUBLE c{68..100}:VARCHAR)" "$tsv)"
input requests    1  'ts:TIMESTAMP status:BIGINT path:VARCHAR client:VARCHAR ms:BIGINT' "$tsv)"
input messages    3  'ts:TIMESTAMP message:VARCHAR' "$tsv)"
input events      3  'ts:TIMESTAMP message:VARCHAR' "$tsv)"
input counters    1  'ts:TIMESTAMP host:VARCHAR bytes:BIGINT cpu:DOUBLE' "$tsv)"
input sessions    5  "$sessions" "$tsv)"
input overlapping 5  "$sessions" "$tsv)"
input rollups     4  "host:VARCHAR bucket:TIMESTAMP resolution:VARCHAR $(echo count{,_cpu}:BIGINT {sum,min,max}_cpu:DOUBLE)" "$tsv)"
input minutely    1  'ts:TIMESTAMP host:VARCHAR cpu:DOUBLE' "$tsv)"
input csv         2  "${metrics/cpu/note:VARCHAR cpu}" "$text, header=true, delim=',', quote='\"', escape='\"')"
input jsonl       2  "$metrics" "read_json(FILES, columns=COLUMNS, format='newline_delimited')"
input access      4  "$access referer:VARCHAR agent:VARCHAR" "$text, header=false, delim=' ', quote='\"', timestampformat='[%d/%b/%Y:%H:%M:%S')"
input words       3  'line:VARCHAR' "$tsv)"
input syslog      3  '' ''
input log         3  'line:VARCHAR' "${tsv/header=true/header=false})"
input prefixed    3  'line:VARCHAR' "${tsv/header=true/header=false})"
input logfmt      2  'line:VARCHAR' "${tsv/header=true/header=false})"

# Cached inputs and answers hold only for the shapes and sizes that they were made from.
drop_stale_caches() {
	local recipe
	recipe=$(cat "$here/generate.c" "$here/inputs.sh" | cksum)
	[[ -f $work/recipe && $(<"$work/recipe") == "$recipe" ]] || rm -rf "$work/inputs" "$work/peers"
	mkdir -p "$work/inputs" "$work/peers"
	echo "$recipe" >"$work/recipe"
}

generate_small_files() {
	local folder=$1 first
	mkdir "$folder"
	for ((first = 0; first < rows; first += 1000)); do
		"$work/generate" metrics $((rows - first < 1000 ? rows - first : 1000)) "$first" >"$folder/$first"
	done
}

# open_input NAME SIZE: generates it if need be, and sets $input, $rows and $in (its path, or a glob).
open_input() {
	input=$1
	rows=$(($2 > 1000 ? $2 / ${divisor_of[$input]} : $2))
	in=$work/inputs/$input-$2
	if [[ ! -e $in ]]; then
		if [[ $input == smallfiles ]]; then
			generate_small_files "$scratch/input"
		else
			"$work/generate" "$input" "$rows" >"$scratch/input"
		fi
		mv "$scratch/input" "$in"
		sync # or the kernel writes it back during a timed run
	fi
	[[ -f $in ]] || in+='/*'
}
