#!/bin/bash
# usage: docs_test.sh SOURCE_DIR STAGE_DIR
# The manual has every command and flag, shows none that does not exist, and links only to files that do.
set -euo pipefail
cd "$1"
PATH=$2/bin:$PATH
pages=(README.md CONTRIBUTING.md docs/*.md)

flags_of() {
  hangsight "$@" --help | grep -E '^ +-' | grep -oE -- '--[a-z][a-z0-9-]*' | sort -u
}

mapfile -t commands < <(hangsight --help | sed -n '/^Subcommands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p')
((${#commands[@]} > 10))

undocumented() {
  local command flag
  for command in "${commands[@]}"; do
    grep -qE "hangsight $command\b" "${pages[@]}" || echo "no page has: hangsight $command"
    grep -qw "$command" etc/man/hangsight.1.scd || echo "the man page lacks: $command"
    for flag in $(flags_of "$command"); do
      [[ $flag == --help ]] || grep -qE -- "$flag\b" "${pages[@]}" || echo "no page has: hangsight $command $flag"
    done
  done
}

invented() {
  local command words word known
  # shellcheck disable=SC2016 # the backticks are Markdown's
  grep -ohE '(^ *|`|\$ )hangsight [a-z]+[^`#|]*' "${pages[@]}" | sed -E 's/^[^h]*hangsight //; s/ -- .*//' | sort -u |
    while read -r command words; do
      [[ " ${commands[*]} " == *" $command "* ]] || { echo "there is no: hangsight $command" && continue; }
      known=$(flags_of "$command" && flags_of)
      grep -oE -- '(^| )--[a-z][a-z0-9-]*' <<<"$words" | while read -r word; do
        grep -qx -- "$word" <<<"$known" || echo "there is no: hangsight $command $word"
      done || true
    done
}

broken_links() {
  local page target
  for page in "${pages[@]}"; do
    grep -oE '\]\([^)#:]+[)#]' "$page" | sed -E 's/^..//; s/.$//' | while read -r target; do
      [[ -e $(dirname "$page")/$target ]] || echo "$page links to the missing $target"
    done || true
  done
}

faults=$(undocumented && invented && broken_links)
echo "${faults:-The manual and the program agree.}"
[[ -z $faults ]]
