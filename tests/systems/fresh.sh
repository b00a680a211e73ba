#!/bin/bash
# usage: fresh.sh RELEASE FOLDER [SCRIPT]      as in: fresh.sh trixie /var/tmp/trixie
#
# Puts a minimal Debian into FOLDER, clones this repository's HEAD into it, and runs the README's two commands
# there, or else SCRIPT.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
(($# >= 2)) || { sed -n '2,5s/^# \?//p' "$0" >&2 && exit 2; }
# shellcheck source=tests/systems/root.sh
source "$here/root.sh"

make_root "$1" "$2"
rm -rf "$2/root/hangsight"
git clone --quiet "file://$(realpath "$here/../..")" "$2/root/hangsight"
in_root "$2" "cd /root/hangsight; ${3:-etc/demo.sh; tests/run.sh}"
