#!/bin/bash
# Prints the manual page, made from the program's own help. Usage: man-page.sh PROGRAM VERSION
set -euo pipefail
program=$1

# Help consists of paragraphs and of lists under a "Heading:". An entry's term is indented by two
# and set off by two or more spaces; deeper lines continue the entry.
to_roff() {
    sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e "s/'/\\\\(aq/g" -e 's/\^/\\(ha/g' | awk -v heading="$1" '
        function end_list() { if (list == "Example") print ".EE"; list = "" }
        /^$/ { end_list(); paragraph = 0; next }
        /^Usage: / { sub(/^Usage: /, ""); print "\\fB" $0 "\\fR"; next }
        /^[A-Z][a-z ]*:$/ {
            list = substr($0, 1, length($0) - 1)
            print (heading == "section" ? ".SH " toupper(list) : ".PP\n" $0)
            if (list == "Example") print ".PP\n.EX"
            next
        }
        list == "Example" { print "\\&" $0; next }
        list && /^   / { sub(/^ +/, ""); print "\\&" $0; next }
        list {
            entry = substr($0, 3)
            gap = match(entry, /  +/)
            print ".TP\n\\fB" (gap ? substr(entry, 1, gap - 1) : entry) "\\fR"
            if (gap) print "\\&" substr(entry, gap + RLENGTH)
            next
        }
        { if (!paragraph++) print (heading == "section" && !described++ ? ".SH DESCRIPTION" : ".PP"); print "\\&" $0 }
        END { end_list() }'
}

overview=$("$program" --help)
cat <<END
.TH GPUBENCH 1 "" "gpubench $2" "User Commands"
.nh
.ad l
.SH NAME
gpubench \\- time the same work on the CPU and on the GPU
.SH SYNOPSIS
$(to_roff section <<<"$overview")
.SH EACH COMMAND
END
sed -n '/^\(Workloads\|Commands\):/,/^$/s/^  \([a-z][a-z-]*\) .*/\1/p' <<<"$overview" | while read -r name; do
    echo ".SS gpubench ${name//-/\\-}"
    "$program" "$name" --help | to_roff inline
done
cat <<END
.SH SEE ALSO
The guide is in share/doc/gpubench, under the same prefix as this page.
END
