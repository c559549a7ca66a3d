#!/bin/sh
# Runs a command with an empty environment, in a network namespace that has only loopback (Linux).
set -eu
[ "$(id -u)" = 0 ] && flags=-n || flags=-rn
exec env -i PATH="$(dirname "$(command -v node)"):/usr/sbin:/sbin:/usr/bin:/bin" \
  unshare "$flags" sh -c 'ip link set lo up && exec "$@"' sh "$@"
