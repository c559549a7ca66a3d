#!/bin/sh
# Installed by rlcr-check under the name of each git hook. Runs the gate, if this hook has one
# and it has anything to do, and the hook that git would have run otherwise.
name=${0##*/}
shared=${0%/*}/..

earlier=$shared/../hooks
while IFS= read -r path; do
  case $path in '' | */rlcr/hooks) ;; *) earlier=$path ;; esac
done <<END
$(git config --path --get-all core.hooksPath)
END

chain() {
  [ ! -x "$earlier/$name" ] || "$earlier/$name" "$@"
}

# HUSKY=0 is often set machine-wide for other reasons, and must not open a gate.
gate() {
  HUSKY=1 sh "$shared/husky/_/$name" "$@"
}

case $name in
pre-commit)
  # The gate comes last, since a formatter may stage more.
  chain "$@" || exit
  if [ -e .rlcr/sessions/open.json ] || [ -d .humanize/rlcr ] ||
    ! git diff --cached --quiet -- .rlcr/sessions .rlcr/qa .rlcr/lessons.md; then
    gate "$@"
  fi
  ;;
pre-push)
  updates=$(cat)
  replay() { [ -z "$updates" ] || printf '%s\n' "$updates"; }
  # The gate comes first, since git-lfs uploads from its hook.
  if [ -d "$shared/journal" ] || grep -qsiE '^[^#]*always' .rlcr/config.yaml; then
    replay | gate "$@" || exit
  fi
  # git-lfs, when it is taken up after init, finds its hook's place filled and installs none.
  if [ ! -x "$earlier/$name" ] && [ -d "$shared/../lfs/objects" ] && command -v git-lfs >/dev/null; then
    replay | git lfs pre-push "$@"
  else
    replay | chain "$@"
  fi
  ;;
*) chain "$@" ;;
esac
