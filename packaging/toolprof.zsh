#compdef toolprof

local name=$words[2] operands
local -a subcommands specs
[[ $name == -* ]] && name=record

#@COMMANDS@

if ((CURRENT == 2)) && [[ $PREFIX != -* ]]; then
    _describe command subcommands
    return
fi

local dashes=$words[(i)--]
if [[ $operands == command ]] && ((dashes < CURRENT)); then
    shift $dashes words
    ((CURRENT -= dashes))
    _normal
    return
fi

if [[ $words[2] != -* ]]; then
    shift words
    ((CURRENT--))
fi
case $operands in
traces) specs+=('*:trace:_files -g "*.toolprof(-.)"') ;;
files) specs+=('*:file:_files') ;;
'='*) specs+=("1:action:(${operands#= })" '*:file:_files') ;;
esac
_arguments -S '--help[Show its options]' $specs
