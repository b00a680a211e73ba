#!/bin/bash
# Builds .deb and .rpm packages into build-package/packages. Usage: etc/package.sh [deb] [rpm]
# Build on the distribution, and against the Slurm release, that they are for.
set -euo pipefail
cd "$(dirname "$0")/.."

fail() {
  echo "package.sh: $1" >&2
  exit 1
}

need() {
  command -v "$1" >/dev/null || fail "$1 is missing; install the package $2"
}

(($# > 0)) || set -- deb rpm
for format in "$@"; do
  case $format in
    deb) need dpkg-shlibdeps dpkg-dev && need file file ;;
    rpm) need rpmbuild "rpm or rpm-build" ;;
    *) fail "unknown format $format; choose deb, rpm or both" ;;
  esac
done
need scdoc scdoc

name=${DEBFULLNAME:-$(git config user.name || true)}
email=${DEBEMAIL:-$(git config user.email || true)}
[[ $name && $email ]] || fail "a package names its packager; set DEBFULLNAME and DEBEMAIL"

umask 022
cmake -S . -B build-package -DBUILD_TESTING=OFF -DCMAKE_INSTALL_PREFIX=/usr -DHANGSIGHT_PACKAGER="$name <$email>"
cmake --build build-package --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}"
for format in "$@"; do
  cpack --config build-package/CPackConfig.cmake -G "${format^^}" -B build-package/packages
done
