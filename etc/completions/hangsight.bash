# shellcheck shell=bash
# Commands and flags are read from `hangsight --help`, so they are those of the installed release.

_hangsight_commands() {
  "$@" --help 2>/dev/null | sed -nE '/^[^ ].*:$/h; G; /\n.*(Options|Positionals|Examples?):$/Id; s/^  ([a-z][a-z-]*)(  |\n).*/\1/p'
}

_hangsight_flags() {
  "$@" --help 2>/dev/null | sed -nE 's/^ {2,6}(-[[:alnum:]-]+(, ?-[[:alnum:]-]+)*).*/\1/p' | tr , ' '
}

_hangsight() {
  local current=${COMP_WORDS[COMP_CWORD]} path=("$1") word words
  COMPREPLY=()
  words=$(_hangsight_commands "${path[@]}")
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    case $word in --) return ;; esac
    if [[ $word && $'\n'$words$'\n' == *$'\n'"$word"$'\n'* ]]; then
      path+=("$word")
      words=$(_hangsight_commands "${path[@]}")
    fi
  done
  case ${COMP_WORDS[COMP_CWORD - 1]} in --config | --database | --html) return ;; esac
  if [[ $current == -* ]]; then
    words="$(_hangsight_flags "$1") $(_hangsight_flags "${path[@]}")"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current" | sort -u)
}

complete -o default -F _hangsight hangsight
