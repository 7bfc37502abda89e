# The series functions by their definitions, for rows of: time, key, whole number or NULL. There is no header.
# Prints for each row: prev, prev by the span, cumsum, moving_sum, _min, _max, and to 3 decimals moving_avg and share.
#   awk -v span=SECONDS -f series.awk

function quotient(a, b,    sign, text) {
	if (a == "" || b == 0)
		return ""
	sign = (a < 0) == (b < 0) ? 1 : -1
	a = a < 0 ? -a : a
	b = b < 0 ? -b : b
	text = sprintf("%.3f", sign * int((2000 * a + b) / (2 * b)) / 1000 + 0)
	sub(/\.?0+$/, "", text)
	return text == "-0" ? 0 : text
}

BEGIN { FS = OFS = "\t" }

{
	time[NR] = $1 + 0
	key[NR] = $2
	value[NR] = $3
	member[$2, ++size[$2]] = NR
}

END {
	for (i = 1; i <= NR; i++) {
		before = back = count = total = 0
		running = sum = low = high = ""
		for (m = 1; m <= size[key[i]]; m++) {
			j = member[key[i], m]
			is_before = time[j] < time[i] || (time[j] == time[i] && j < i)
			if (is_before && (!before || time[j] >= time[before]))
				before = j
			if (time[j] == time[i] - span)
				back = j
			if (value[j] == "")
				continue
			x = value[j] + 0
			total += x
			if (is_before || j == i)
				running += x
			if (time[j] > time[i] - span && time[j] <= time[i]) {
				sum += x
				if (!count++ || x < low)
					low = x
				if (count == 1 || x > high)
					high = x
			}
		}
		print value[before], value[back], running, sum, low, high, quotient(sum, count), quotient(value[i], total)
	}
}
