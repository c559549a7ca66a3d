#!/bin/sh
# Installs the pinned agent CLIs, builds, and drives them offline. Arguments go to vitest.
set -eu
cd "$(dirname "$0")"

if ! cmp -s package-lock.json node_modules/.installed-from; then
  # The lockfile lacks OpenCode's builds for other systems, which "npm ci" will not overlook.
  npm install --no-save --no-audit --no-fund
  cp package-lock.json node_modules/.installed-from
fi

cd ../..
npm run -s build
exec sh test/hosts/offline.sh node_modules/.bin/vitest run --config test/hosts/vitest.config.js "$@"
