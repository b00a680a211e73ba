#!/bin/bash
# Installs what is needed, builds into build/, and runs every test. Arguments go to ctest, as in `-L unit`.
set -euo pipefail
cd "$(dirname "$0")/.."

etc/install-deps.sh --tests
# A plain `cmake -B build` leaves a folder that the preset's generator cannot use.
[[ -e build/build.ninja ]] || rm -f build/CMakeCache.txt
cmake --preset debug -DBUILD_TESTING=ON
cmake --build --preset debug --parallel "$(nproc)"
ctest --preset debug --no-tests=error "$@"
