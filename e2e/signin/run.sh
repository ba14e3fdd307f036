#!/usr/bin/env bash
# Tests sign-in against code that we did not write: the official MCP client
# conformance suite, and oidc-provider's own pages. Needs Go and Node 22.
set -euo pipefail

[ $# -eq 1 ] || { echo "usage: $0 STREAMSIM_BINARY" >&2; exit 2; }
streamsim=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export STREAMSIM_HOME=$work/home

go build -C "$here" -o "$work/driver" ../../runtime/conformance
cp "$here"/{package.json,*.mjs,*.yaml} "$work"
cd "$work"
npm install --silent --no-audit --no-fund --no-package-lock --ignore-scripts

# conform REVISION COUNT: all COUNT scored scenarios must pass, with no warning.
conform() {
  local status=0 passed
  node_modules/.bin/conformance client --command ./driver --requirements "$1" --timeout 120000 --verbose >suite.log 2>&1 || status=$?
  # The summary ticks each scenario, then lists the unscored ones again, indented.
  passed=$(awk '/^✓ / { ok[$2] } /^  (✓|✗) / { delete ok[$2 ":"] } END { for (name in ok) n++; print n + 0 }' suite.log)
  echo "conformance $1: $passed of $2"
  if [ "$status" -ne 0 ] || [ "$passed" -ne "$2" ]; then
    cat suite.log
    exit 1
  fi
}
conform 2026-07-28 32
conform 2025-11-25 18

STREAMSIM=$streamsim node oidc.mjs
