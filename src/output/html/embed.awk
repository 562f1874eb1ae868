# Turns each file, such as page.css, into a C string, such as page_css, without its indentation
# and without the comments that have lines to themselves.
BEGIN { print "#include \"output/html/html.h\"" }

FNR == 1 {
	name = FILENAME
	sub(/.*\//, "", name)
	sub(/\./, "_", name)
	printf "%sconst char %s[] =\n", NR == 1 ? "" : ";\n", name
}

{ sub(/^[ \t]+/, "") }
/^\/\*/ { in_comment = 1 }
in_comment { in_comment = $0 !~ /\*\/$/; next }
/^$/ || /^\/\// { next }

{
	# A question mark could begin a trigraph.
	gsub(/[\\"?]/, "\\\\&")
	printf "\t\"%s\\n\"\n", $0
}

END { print ";" }
