# Written by rlcr-check init --shared, and sourced by the pre-commit and pre-push hooks beside it.
# Runs the gate, unless this clone has gates of its own, which `init` and `start` install.
case $(git config core.hooksPath; git hook list "${0##*/}" 2>/dev/null) in
*/rlcr/hooks* | *"rlcr-${0##*/}"*) return 0 ;;
esac

case ${0##*/} in
pre-commit) PATH=node_modules/.bin:$PATH rlcr-check hook pre-commit || exit ;;
pre-push)
  rlcr_refs=$(cat)
  printf '%s\n' "$rlcr_refs" | PATH=node_modules/.bin:$PATH rlcr-check hook pre-push -- "$@" || exit
  # The rest of the hook may read the refs too.
  [ -z "$rlcr_refs" ] || exec <<END
$rlcr_refs
END
  ;;
esac
