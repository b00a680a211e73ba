#!/bin/bash
# Installs what is needed, builds into build/, and runs every test. Arguments go to ctest, as in `-L unit`.
set -euo pipefail
cd "$(dirname "$0")/.."

etc/install-deps.sh --tests
# One test needs py-spy, which Debian lacks. It is skipped where this does not work.
if ! command -v py-spy >/dev/null && command -v micromamba >/dev/null; then
  [[ -e build-tools/bin/py-spy ]] || timeout 120 micromamba create -q -y -p "$PWD/build-tools" -c conda-forge py-spy || true
  PATH=$PATH:$PWD/build-tools/bin
fi
# A plain `cmake -B build` leaves a folder that the preset's generator cannot use.
[[ -e build/build.ninja ]] || rm -f build/CMakeCache.txt
cmake --preset debug -DBUILD_TESTING=ON
cmake --build --preset debug --parallel "$(nproc)"
ctest --preset debug --no-tests=error "$@"
