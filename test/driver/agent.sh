# What a scripted implementer can do, for a test's script to call. Each is safe to do again after a kill.

# Commits a file that says which round it is.
work() {
  case $RLCR_SUMMARY in *finalize*) return ;; esac
  echo "round $RLCR_ROUND" > "${1:-work.txt}"
  git add "${1:-work.txt}"
  git diff --cached --quiet || git commit -q -m "Work of round $RLCR_ROUND"
}

# Fills in the contract and the summary, claiming every finding fixed.
fill() {
  case $RLCR_SUMMARY in *finalize*) echo 'Outcome: no-op (already-minimal)' > "$RLCR_SUMMARY"; return ;; esac
  for file in "$RLCR_CONTRACT" "$RLCR_SUMMARY"; do
    sed -e 's/^\(- F-[0-9]*\): <!-- fill.*/\1: fixed: done/' -e "s/<!-- fill.*-->/Said in round $RLCR_ROUND./" "$file" > "$file.new"
    mv "$file.new" "$file"
  done
}
