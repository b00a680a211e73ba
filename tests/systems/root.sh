# shellcheck shell=bash
# A Debian system in a folder. It needs root and debootstrap. $MIRROR replaces debootstrap's own mirror.

# make_root RELEASE FOLDER: a folder that holds a system is used as it is.
make_root() {
  [[ -e $2/etc/debian_version ]] || debootstrap --variant=minbase "$1" "$2" ${MIRROR:+"$MIRROR"} >/dev/null
  cp /etc/hosts /etc/resolv.conf "$2/etc"
}

# in_root FOLDER SCRIPT: all that the script starts ends with it. A chroot would not do, since the nodes of the
# cluster tests enter mount namespaces, and would find themselves outside it.
in_root() {
  # shellcheck disable=SC2016 # the inner shell expands them
  unshare --mount --pid --fork --kill-child bash -ec '
    mount --bind "$1" "$1"
    cd "$1"
    mount --rbind /dev dev
    mount --rbind /sys sys
    mount -t proc proc proc
    pivot_root . mnt
    umount --lazy /mnt
    env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive bash -ec "$2" &
    wait $!' in_root "$(realpath "$1")" "$2"
}
