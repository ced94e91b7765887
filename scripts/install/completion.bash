# shellcheck shell=bash
# Completes gpubench's commands, options and choices. They are read from its --help each time.

_gpubench_commands() {
    "$1" --help 2>/dev/null | sed -n '/^\(Workloads\|Commands\):/,/^$/s/^  \([a-z][a-z-]*\) .*/\1/p'
}

# Prints one line for each of the command's options, from its long name on.
_gpubench_options() {
    "$1" "$2" --help 2>/dev/null | sed -n '/^Options:/,/^$/p' |
        sed -z 's/\n   \+/  /g' | sed -n 's/^  \(-., \)\?--/--/p'
}

# An option's help ends with its choices: ": table, json, csv (default table)".
_gpubench_choices() {
    _gpubench_options "$1" "$2" | awk -v name="$3" '$1 == name' | tr -s ' ' |
        sed -n 's/.*: \([a-z0-9-]\+\(, [a-z0-9-]\+\)\+\)\( (default [^)]*)\)\?$/\1/p' | tr -d ,
}

_gpubench() {
    local program=${1/#\~/$HOME} typed=$2 previous=$3 command=${COMP_WORDS[1]} before='' words
    # Bash splits --format=json at the equals sign.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    if ((COMP_CWORD == 1)); then
        words="$(_gpubench_commands "$program") --help --version"
    elif [[ $typed == -* ]]; then
        words=$(_gpubench_options "$program" "$command" | cut -d ' ' -f 1)
    elif [[ $previous == --* ]]; then
        words=$(_gpubench_choices "$program" "$command" "$previous")
        [[ $typed != *,* ]] || before=${typed%,*},
    elif [[ $command == help ]]; then
        words=$(_gpubench_commands "$program")
    elif ((COMP_CWORD == 2)) && "$program" "$command" --help 2>/dev/null | grep -q '^Usage:.* WORKLOAD'; then
        words=$("$program" --help | sed -n '/^Workloads:/,/^$/s/^  \([a-z-]*\) .*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -P "$before" -W "$words" -- "${typed##*,}")
}

# Where nothing fits, Bash offers file names.
complete -o default -F _gpubench gpubench
