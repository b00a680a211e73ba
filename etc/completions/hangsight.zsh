#compdef hangsight
# Commands and flags are read from `hangsight --help`, so they are those of the installed release.

# Each as NAME:DESCRIPTION.
_hangsight_commands() {
  "$@" --help 2>/dev/null |
    sed -nE '/^[^ ].*:$/h; G; /\n.*(Options|Positionals|Examples?):$/Id; s/^  ([a-z][a-z-]*)(  +(.*))?\n.*/\1:\3/p'
}

_hangsight_flags() {
  "$@" --help 2>/dev/null | sed -nE 's/^ {2,6}(-[[:alnum:]-]+(, ?-[[:alnum:]-]+)*).*/\1/p' | tr , ' '
}

local word
local -a route=($words[1]) choices
choices=(${(f)"$(_hangsight_commands $route)"})
for word in ${words[2,CURRENT-1]}; do
  if [[ $word == -- ]]; then
    compset -N --
    _normal
    return
  elif (( ${${(@)choices%%:*}[(Ie)$word]} )); then
    route+=($word)
    choices=(${(f)"$(_hangsight_commands $route)"})
  fi
done

if [[ $PREFIX == -* ]]; then
  compadd -- $(_hangsight_flags $words[1]) $(_hangsight_flags $route)
elif [[ $words[CURRENT-1] == --(config|database|html) ]] || (( $#choices == 0 )); then
  _files
else
  _describe command choices
fi
