# shellcheck shell=bash
# An example is a literal block of a manual page, or a fenced one of the README, that starts with "$ ". Lines that
# start so are commands, "> " goes on with one, and the rest is what they print, messages included.

# Markdown is ASCII, so a chart's \[u2581] goes through it as <u2581], and becomes UTF-8 here.
blocks_back() {
	LC_ALL=C awk '{
		while (match($0, /<u2[0-9A-F]+\]/)) {
			for (code = i = 0; i < 4; i++) code = code * 16 + index("123456789ABCDEF", substr($0, RSTART + 2 + i, 1))
			bytes = sprintf("%c%c%c", 226, 128 + int(code / 64) % 64, 128 + code % 64)
			$0 = substr($0, 1, RSTART - 1) bytes substr($0, RSTART + RLENGTH)
		}
		print
	}'
}

# Prints the examples of a page as its reader sees them.
examples_of() {
	case $1 in
	*.md) awk '/^```/ { inside = !inside; print ""; next } inside { print "\t" $0 }' "$1" ;;
	# Markdown keeps tabs. Only the blocks go in, since mandoc marks one differently after a list.
	*) sed -n '1,/^\.Nd/p; /^\.Bd -literal/,/^\.Ed/p' "$1" | sed 's/\\\[u/<u/g' | mandoc -T markdown | blocks_back ;;
	esac | awk '!sub(/^\t/, "") { line = 0; next } !line++ { is_example = /^\$ / } is_example'
}

# Prints the commands among the examples on standard input, as a script.
commands_of() {
	sed -n 's/^[$>] //p; s/^>$//p'
}

# Prints the cookbook's here-document that makes the file $1.
cookbook_file() {
	examples_of "$ROOT/man/tscookbook.7" | commands_of | sed -n "/^cat >$1 /,/^EOF/p" | sed '1d; $d'
}

# Prints a table with the columns of the sample cpu.tsv, large enough to split.
many_rows() {
	awk 'BEGIN {
		print "ts\thost\tcpu\tmem"
		for (i = 0; i < 200000; i++) printf "%d\tweb%d\t%d.%d\t%d\n", 1780308000 + i, i % 7, i * 37 % 101, i % 9 + 1, i % 64
	}'
}
