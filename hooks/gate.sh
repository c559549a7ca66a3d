#!/bin/sh
# Usage: gate.sh pre-commit|pre-push [git's arguments]. Starts Node only if the gate has something to judge.
hook=$1
shift

case $hook in
pre-commit)
  [ -e .rlcr/sessions/open.json ] || [ -d .humanize/rlcr ] ||
    ! git diff --cached --quiet -- .rlcr/sessions .rlcr/qa .rlcr/lessons.md || exit 0
  ;;
pre-push)
  # From outside the work tree there is no config to look at.
  [ -d "${0%/*}/../journal" ] || [ ! -e .git ] || grep -qsiE '^[^#]*always' .rlcr/config.yaml || exit 0
  ;;
esac
exec sh "${0%/*}/launch.sh" hook "$hook" -- "$@"
