#!/bin/bash
# Checks from the #include lines that dependencies point one way. Usage: layers_test.sh SOURCE_DIR
set -euo pipefail

adapters='page|node|capture|wire|store|slurm|config'
# The parts of collector/ that each folder may include, besides itself.
declare -A allowed=(
  [include]='' [plugin]='' [collector/core]='' [collector/os]=core [collector/codec]=core
  [collector/agent]="core|os|codec|$adapters" [collector/server]="core|os|codec|$adapters"
  [collector/daemon]="core|os|codec|$adapters|agent|server"
  # The CLI builds without Slurm, and then has no doctor.
  [cli]="core|os|codec|${adapters/|slurm/}|agent|server"
)
for adapter in ${adapters//|/ }; do allowed[collector/$adapter]='core|os|codec'; done

# Headers through which the core could reach a clock, a file, a socket or a thread.
impure='unistd\.h|fcntl\.h|sys/socket\.h|sys/stat\.h|time\.h|cstdio|fstream|iostream|filesystem|thread|asio.*|spdlog.*'

includes() {
  grep -rnE --include='*.cpp' --include='*.h' "^#include $1" "$2" || true
}

# Prints each line of the tree in the current folder that breaks a rule.
offences() {
  local folder parts
  parts=$(find collector -mindepth 1 -maxdepth 1 -type d -printf '%f|')commands\|render\|options
  for folder in include plugin cli collector/*/; do
    folder=${folder%/}
    [[ -v allowed[$folder] ]] || { echo "$folder: a new part needs a rule here" && continue; }
    includes "\"($parts)/" "$folder" | grep -vE "\"(${folder#*/}|${allowed[$folder]})/" |
      grep -vE '^cli/.*"(commands|render|options)/|^cli/doctor/.*"slurm/' || true
    includes '"\.\./' "$folder"
  done
  includes '"hangsight/' plugin | grep -v '"hangsight/abi/' || true
  includes '<(fmt|tl|nlohmann|spdlog)/' plugin
  includes "<($impure)>" collector/core
  grep -rnE '_clock::now' collector/core || true
}

cd "$1"
if offences | grep .; then
  echo "These lines break the rules in ${0##*/}." >&2
  exit 1
fi

# The rules must also be able to fail.
tree=$(mktemp -d)
trap 'rm -rf "$tree"' EXIT
cd "$tree"
mkdir -p include plugin cli collector/{core,os,store,wire}
printf '#include "%s"\n' core/job.h wire/link.h >collector/store/store.cpp
printf '#include %s\n' '"os/files.h"' '<fstream>' '<vector>' >collector/core/policy.cpp
printf '#include "%s"\n' hangsight/abi/page.h hangsight/result.h >plugin/entry.cpp
diff <(offences | sed 's/.*#include //' | LC_ALL=C sort) \
  <(printf '%s\n' '"hangsight/result.h"' '"os/files.h"' '"wire/link.h"' '<fstream>')
