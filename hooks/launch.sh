#!/bin/sh
# Runs the CLI from the top of a work tree, also on the bare PATH of a GUI client. Exits 127 if it cannot.
. "${0%/*}/recorded.sh"

node=$recorded_node
[ -x "$node" ] || node=$(command -v node)

cli=node_modules/rlcr-check/dist/cli.js
[ -f "$cli" ] || cli=$recorded_cli
[ -f "$cli" ] || cli=$(command -v rlcr-check)

[ -z "$node" ] || [ -z "$cli" ] || exec "$node" "$cli" "$@"

[ -n "$node" ] && missing=$recorded_cli || missing=$recorded_node
echo "rlcr-check cannot run: $missing is gone, and PATH has no other." >&2
echo "  fix: in a terminal where it works, run: rlcr-check init" >&2
echo "  or, if it is uninstalled for good: echo >'${0%/*}/gate.sh'" >&2
exit 127
