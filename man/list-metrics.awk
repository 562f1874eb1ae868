# Copies a manual page, and puts the rows of metrics.def in place of its line @METRICS@.
# usage: awk -f list-metrics.awk metrics.def page.in

FNR == NR {
	split($0, quoted, "\"")
	if (/^METRIC\(/)
		list = list ".TP\n.B " quoted[2] "\n"
	else if (/"\)$/)
		list = list quoted[2] "\n"
	next
}

$0 == "@METRICS@" {
	printf "%s", list
	next
}

{ print }
