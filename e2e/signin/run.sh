#!/usr/bin/env bash
# Tests sign-in against code that we did not write: the official MCP client
# conformance suite, and oidc-provider's own pages. Needs Go and Node 22.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

go build -C "$here" -o "$work/driver" ../../runtime/conformance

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
