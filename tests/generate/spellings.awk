# Prints `count` seeded lines: a time in some spelling, a tab, and the same time as YYYY-MM-DD HH:MM:SS in UTC.
function pick(list, choices) {
	return choices[1 + int(rand() * split(list, choices, "|"))]
}

function two(number) {
	return padded ? sprintf("%02d", number) : number
}

function spell_date(order, separator, text, i, letter) {
	order = pick("dmY|mdY|dmy|mdy|ymd|Ymd|dby|bdy|dbY|Ybd")
	separator = pick("/|/|-|.|_| |")
	padded = separator == "" || rand() < 0.7
	for (i = 1; i <= 3; i++) {
		letter = substr(order, i, 1)
		text = text (i > 1 ? separator : "")
		if (letter == "Y") text = text year
		if (letter == "y") text = text (year - 2000)
		if (letter == "m") text = text two(month)
		if (letter == "b") text = text substr("JanFebMarAprMayJunJulAugSepOctNovDec", 3 * month - 2, 3)
		if (letter == "d") text = text two(day)
	}
	return text
}

function spell_clock(separator, half_day, text) {
	half_day = rand() < 0.3 ? pick(" |") (hour < 12 ? "AM" : "PM") : ""
	text = sprintf(padded || separator != ":" ? "%02d" : "%d", half_day ? (hour + 11) % 12 + 1 : hour)
	text = text separator sprintf("%02d", minute)
	if (second > 0) text = text separator sprintf("%02d", second) pick("||.250|,5|.123456789")
	return text half_day pick("||| UTC| +0000| +00:00| +0000 UTC| Etc/UTC" (half_day ? "" : "|Z"))
}

BEGIN {
	srand(seed)
	while (count-- > 0) {
		year = 2010 + int(rand() * 40)
		month = 1 + int(rand() * 12)
		day = 1 + int(rand() * 28)
		hour = int(rand() * 24)
		minute = int(rand() * 60)
		second = rand() < 0.3 ? 0 : 1 + int(rand() * 59)
		text = spell_date()
		shape = rand()
		if (shape < 0.1) hour = minute = second = 0
		else if (shape < 0.2) text = spell_clock(":") " " text
		else text = text pick(" | | |, |T|_| - ") spell_clock(pick(":|:|:|.|-|"))
		if (rand() < 0.1) text = "Tue, " text
		if (rand() < 0.1) text = "[" text "]"
		printf "%s\t%d-%02d-%02d %02d:%02d:%02d\n", text, year, month, day, hour, minute, second
	}
}
