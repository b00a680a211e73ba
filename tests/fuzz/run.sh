#!/bin/bash
# Usage: tests/fuzz/run.sh SECONDS [NAME...]
# Builds the libFuzzer programs (all that have a folder in seeds/, by default) and runs each for SECONDS.
# Once a finding is mended, copy its input into seeds/NAME, where the ordinary tests replay it.
set -euo pipefail
cd "$(dirname "$0")/../.."

if [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  echo "usage: tests/fuzz/run.sh SECONDS [NAME...]" >&2
  exit 2
fi
seconds=$1
shift
names=("$@")
((${#names[@]} > 0)) || mapfile -t names < <(ls tests/fuzz/seeds)

build='build-fuzz'
cmake --preset debug -B "$build" --log-level=WARNING -DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19 \
  -DHANGSIGHT_SLURM=OFF -DHANGSIGHT_WERROR=OFF -DHANGSIGHT_SANITIZE=fuzzer-no-link,address,undefined \
  -DCMAKE_CXX_FLAGS=-D_GLIBCXX_ASSERTIONS >/dev/null
cmake --build "$build" --parallel "$(nproc)" --target "${names[@]/%/_fuzzer}"

status=0
for name in "${names[@]}"; do
  mkdir -p "$build/corpus/$name"
  log=$build/$name.log
  if "$build/tests/fuzz/${name}_fuzzer" -max_total_time="$seconds" -timeout=60 -max_len=4096 -print_funcs=0 \
    -artifact_prefix="$build/$name-" "$build/corpus/$name" "tests/fuzz/seeds/$name" 2>"$log"; then
    echo "$name: $(tail -n 1 "$log")"
  else
    tail -n 60 "$log" >&2
    status=1
  fi
done
exit "$status"
