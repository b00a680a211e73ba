#!/bin/bash
# usage: packages.sh FOLDER      after etc/package.sh deb, on Debian 12
#
# Puts a minimal Debian 12 into FOLDER, with Slurm and our packages. Then boots it with systemd-nspawn, with no
# network, and goes through admin_steps.sh there.
set -euo pipefail
here=$(dirname "$(realpath "$0")")
(($# == 1)) || { sed -n '2,5s/^# \?//p' "$0" >&2 && exit 2; }
# shellcheck source=tests/systems/root.sh
source "$here/root.sh"

packages=("$here"/../../build-package/packages/*.deb)
lintian --fail-on error,warning "${packages[@]}"

make_root bookworm "$1"
install -D -t "$1/opt/trial" "${packages[@]}" "$here/admin_steps.sh" "$here"/../../etc/cluster/control.sh \
  "$here"/../cluster/checks.sh
in_root "$1" '
  apt-get -q update
  apt-get -q install -y --no-install-recommends systemd-sysv dbus iproute2 slurmctld slurmd slurm-client /opt/trial/*.deb
' >"$1/install.log" 2>&1 || { tail "$1/install.log" >&2 && exit 1; }

rm -f "$1/opt/trial/passed"
SYSTEMD_NSPAWN_UNIFIED_HIERARCHY=1 timeout 10m systemd-nspawn --quiet --directory "$1" --boot \
  --private-network --register=no --keep-unit --capability=all --system-call-filter='@debug bpf' --console=passive \
  -- systemd.run=/opt/trial/admin_steps.sh >"$1/boot.log" 2>&1 || true
cat "$1/opt/trial/log"
[[ -e $1/opt/trial/passed ]]
