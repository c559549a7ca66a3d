# Sourced by each hook in .git/rlcr/hooks, the folder that serves a git older than 2.54.
# Runs the gate, if this hook has one, and the hooks that git would have run otherwise.
name=${0##*/}
rlcr=${0%/*}/..

earlier=$rlcr/../hooks/$name
configured=
while read -r key value; do
  case "$key $value" in
  */rlcr/hooks) ;;
  'core.hookspath '?*) earlier=$value/$name ;;
  hook.*) configured=$(git hook list "$name" 2>/dev/null) ;;
  esac
done <<END
$(git config --path --get-regexp "^(core\.hookspath|hook\.rlcr-$name\.event)$")
END

gate() {
  # A newer git in the same clone has run it already.
  case $configured in *"rlcr-$name"*) return 0 ;; esac
  sh "$rlcr/shims/gate.sh" "$name" "$@"
}

# Git gives these hooks their input once, and each program in the chain needs it.
case $name in
pre-push | post-rewrite | reference-transaction | pre-receive | post-receive)
  input=$(cat)
  fed() { { [ -z "$input" ] || printf '%s\n' "$input"; } | "$@"; }
  ;;
*) fed() { "$@"; } ;;
esac

# The push gate comes first, since git-lfs uploads from its hook. The commit gate comes last, since a formatter may stage more.
[ "$name" != pre-push ] || fed gate "$@" || exit
for other in "$earlier" "$rlcr/chained/$name"; do
  [ ! -x "$other" ] || fed "$other" "$@" || exit
done
[ "$name" != pre-commit ] || gate || exit

# git-lfs, when it is taken up after init, finds its hook's place filled and installs none.
if [ "$name" = pre-push ] && [ -d "$rlcr/../lfs/objects" ] && command -v git-lfs >/dev/null &&
  ! grep -qs lfs "$earlier" "$rlcr/chained/$name"; then
  fed git lfs pre-push "$@" || exit
fi
