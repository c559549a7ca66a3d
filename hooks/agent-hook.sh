#!/bin/sh
# What an agent's hook runs, from the top of the work tree, once it has found an open session there.
payload=$(cat)
[ -z "$RLCR_REVIEWER" ] || exit 0

# True only of a call that the guard would allow: an edit of one file, whose path is plain ASCII with no part that
# is a link or begins with a dot, and of which the session's locks name neither the file nor a folder.
is_plain_edit() (
  LC_ALL=C
  case $payload in *"\"cwd\":\"$PWD\""*'"tool_input":{"'*) ;; *) exit 1 ;; esac
  input=${payload#*'"tool_input":{"'}
  case $input in 'file_path":"'* | 'filePath":"'* | 'path":"'*) input=${input#*'":"'} ;; *) exit 1 ;; esac
  case $input in *[pP]ath\"* | *\"command\"* | *\"patch* | *\"input\"* | *\"workdir\"*) exit 1 ;; esac
  path=${input%%\"*}
  path=${path#"$PWD"/}
  case /$path/ in *[!\ -~]* | *\\* | */.* | *//*) exit 1 ;; esac
  set -- -e "\"$path\""
  until [ -L "./$path" ] || [ "$path" = "${path%/*}" ]; do
    path=${path%/*}
    set -- "$@" -e "\"$path/\""
  done
  [ ! -L "./$path" ] || exit 1
  grep -qsiF "$@" .rlcr/sessions/open.json
  [ $? = 1 ]
)
[ "$2" = pre-tool ] && is_plain_edit && exit 0

# A host takes a failed hook as leave to go ahead, and most say nothing. This reply is one that all of them show.
printf '%s' "$payload" | sh "${0%/*}/launch.sh" "$@" ||
  echo '{"systemMessage":"rlcr-check could not run, so nothing was checked or reviewed. In a terminal, run: rlcr-check init"}'
