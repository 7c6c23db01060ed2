# Completion of toolprof for bash.
# shellcheck shell=bash

# Offers "files", "traces" or "= WORD..." for the word being typed.
_toolprof_offer() {
    local offer=$1 word=$2
    case $offer in
    files) mapfile -t COMPREPLY < <(compgen -f -- "$word") ;;
    traces) mapfile -t COMPREPLY < <(compgen -o plusdirs -f -X '!*.toolprof' -- "$word") ;;
    =*) mapfile -t COMPREPLY < <(compgen -W "${offer#=}" -- "$word") ;;
    esac
    [[ $offer == =* ]] || compopt -o filenames 2>/dev/null
}

# Completes the command that starts at word number $1.
_toolprof_build() {
    if declare -F _command_offset >/dev/null; then
        _command_offset "$1"
    elif (($1 == COMP_CWORD)); then
        mapfile -t COMPREPLY < <(compgen -c -- "$2")
    else
        _toolprof_offer files "$2"
    fi
}

_toolprof() {
    local -A operands options values
#@COMMANDS@

    local word=$2 previous=$3 name=${COMP_WORDS[1]} i
    COMPREPLY=()
    if ((COMP_CWORD == 1)) && [[ $word != -* ]]; then
        _toolprof_offer "= ${!operands[*]}" "$word"
        return
    fi
    [[ $name == -* ]] && name=record
    [[ $name && ${options[$name]-} ]] || return

    for ((i = 1; i < COMP_CWORD; i++)); do
        if [[ ${COMP_WORDS[i]} == -- && ${operands[$name]} == command ]]; then
            _toolprof_build $((i + 1)) "$word"
            return
        fi
    done
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
    if [[ ${values[$name,$previous]+given} ]]; then
        _toolprof_offer "${values[$name,$previous]}" "$word"
    elif ((COMP_CWORD == 1)); then
        _toolprof_offer "= -- --version ${options[$name]}" "$word"
    elif [[ ${operands[$name]} == command ]]; then
        _toolprof_offer "= -- ${options[$name]}" "$word"
    elif [[ $word == -* ]]; then
        _toolprof_offer "= ${options[$name]}" "$word"
    elif [[ ${operands[$name]} == =* ]] && ((COMP_CWORD > 2)); then
        _toolprof_offer files "$word"
    else
        _toolprof_offer "${operands[$name]}" "$word"
    fi
}

complete -F _toolprof toolprof
