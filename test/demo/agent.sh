#!/bin/sh
# Stands in for a coding agent under "rlcr-check run". Like one, it knows only its prompt and the repository.
prompt=$(cat)

commit() {
  grep -v isValid label.mjs > label.new
  echo "export const isValid = (text) => $2;" >> label.new
  mv label.new label.mjs
  git commit -q -m "$1" label.mjs
  for file in "$RLCR_CONTRACT" "$RLCR_SUMMARY"; do
    sed -e "s/^\(- F-[0-9]*\): <!-- fill.*/\1: fixed: $1/" -e "s/<!-- fill.*-->/$1./" "$file" > "$file.new"
    mv "$file.new" "$file"
  done
  echo "Committed: $1"
}

case $prompt in
  *'# Finalize'*)
    echo 'Nothing is worth simplifying.'
    echo 'Outcome: no-op (already-minimal)' > "$RLCR_SUMMARY"
    ;;
  *'# Already begun'*)
    commit 'Compare the check digit' "text === label(text.split('-')[0])"
    ;;
  *'Scenario wrong fails'*)
    echo 'Retry-After: 1' >&2
    exit 75
    ;;
  *)
    commit 'Check the form of a label' '/^[0-9]+-[0-9]$/.test(text)'
    ;;
esac
