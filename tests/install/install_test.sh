#!/bin/bash
# What installing, upgrading and removing do to a site's files. Usage: install_test.sh SOURCE_DIR CMAKE
set -euo pipefail
source_dir=$1
cmake=$2
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
trap 'echo "failed on line $LINENO: $BASH_COMMAND" >&2' ERR
set -E

install_settings() {
  DESTDIR=$root "$cmake" -DCMAKE_INSTALL_PREFIX="$1" -P "$source_dir/etc/cmake/install_settings.cmake"
}

maintainer_script() {
  DPKG_ROOT=$root sh "$source_dir/etc/packaging/$1" "$2"
}

settings_follow_the_prefix() {
  install_settings /usr
  cmp "$source_dir/etc/hangsight.conf" "$root/etc/hangsight/hangsight.conf"
  install_settings "/opt/my site"
  cmp "$source_dir/etc/hangsight.conf" "$root/opt/my site/etc/hangsight/hangsight.conf"
}

edited_settings_are_kept() {
  echo Action=report >"$root/etc/hangsight/hangsight.conf"
  install_settings /usr
  test "$(<"$root/etc/hangsight/hangsight.conf")" = Action=report
}

running_jobs_keep_their_probe() {
  local folder=$root/usr/lib/hangsight probe=libhangsight_probe.so
  mkdir -p "$folder"/{lib,lib64}
  ln -s "../lib64/$probe" "$folder/lib/$probe.packaged"
  echo old >"$folder/lib64/$probe.packaged"
  maintainer_script cli/postinst configure
  exec 3<"$folder/lib/$probe"

  echo new >"$folder/lib64/$probe.packaged"
  maintainer_script cli/postinst configure
  test "$(cat <&3)" = old
  test "$(<"$folder/lib/$probe")" = new

  rm "$folder"/*/*.packaged
  maintainer_script cli/postrm remove
  test "$(<"$folder/lib/$probe")" = new
  maintainer_script cli/postrm purge
  test ! -e "$folder"
}

settings_follow_the_prefix
edited_settings_are_kept
running_jobs_keep_their_probe
