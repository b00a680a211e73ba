#!/bin/bash
# Runs clang-format, shellcheck and clang-tidy; any finding fails. clang-tidy needs the build of tests/run.sh.
set -euo pipefail
cd "$(dirname "$0")/.."

folders=(.ci cli collector etc include plugin tests)
status=0

echo clang-format
find "${folders[@]}" \( -name '*.cpp' -o -name '*.h' -o -name '*.c' \) -print0 |
  xargs -0 clang-format-19 --dry-run --Werror || status=1

echo shellcheck
{
  find "${folders[@]}" \( -name '*.sh' -o -name '*.bash' \)
  grep -rIlE '^#!/bin/(ba)?sh' .ci etc/packaging
} | sort -u | xargs shellcheck --external-sources || status=1

echo clang-tidy
# The build's units, each of which includes the files of one folder. GCC 12's own stable_sort uses a function
# that it has deprecated, and clang blames the caller.
jq -r '.[].file | select(test("\\.(cpp|cxx)$"))' build/compile_commands.json | sort -u |
  xargs -d '\n' -n1 -P"$(nproc)" clang-tidy-19 -p build --quiet --extra-arg=-Wno-deprecated-declarations 2>&1 |
  sed '/^[0-9]* warnings\? generated\.$/d' || status=1

exit "$status"
