#!/usr/bin/env bash
# Plays flows against servers that we did not write: server-everything and
# server-filesystem from npm, and one on mark3labs/mcp-go. Needs Go and Node 22.
# shellcheck source=../lib.sh
. "$(dirname "$0")/../lib.sh"

bin=$work/node_modules/.bin
go build -C "$here/mcpgo" -o "$work/mcpgo/mcpgo" .

fail() {
  echo "FAIL $*" >&2
  exit 1
}

# serve COMMAND…: starts a server that prints its URL, and sets $url.
serve() {
  local log deadline=$((SECONDS + 60))
  log=$(mktemp "$work/server.XXXXXX")
  "$@" >"$log" 2>&1 </dev/null &
  until url=$(grep -m1 '^http://127\.0\.0\.1:' "$log"); do
    kill -0 $! && [ "$SECONDS" -lt "$deadline" ] || fail "$1 did not start: $(cat "$log")"
    sleep 0.1
  done
}

# play TITLE FOLDER [FLAG…]: plays the folder's flows, of which one reports progress.
play() {
  echo "== $1"
  "$streamsim" run --wire wire.jsonl "$2/flows" "${@:3}"
  grep -q notifications/progress wire.jsonl || fail "no progress was reported"
}

# newcomer TITLE SERVER…: from an empty folder to a passing flow in two commands.
newcomer() (
  echo "== $1: init, then run"
  cd "$(mktemp -d "$work/new.XXXXXX")"
  "$streamsim" init "${@:2}" >/dev/null
  "$streamsim" run flows
)

play "server-everything over stdio" everything
newcomer "server-everything over stdio" -- "$bin/mcp-server-everything" stdio
serve node --import ./everything/loopback.mjs "$bin/mcp-server-everything" streamableHttp
play "server-everything over HTTP" everything --url "$url"
newcomer "server-everything over HTTP" --url "$url"

echo "== server-filesystem"
export FILES=$work/files
mkdir "$FILES"
"$streamsim" run filesystem/flows/cancel.yaml
[ -z "$(ls -A "$FILES")" ] || fail "Cancel left a file"
"$streamsim" run filesystem/flows/confirm.yaml
printf '00123 Zoë\r\n' | cmp - "$FILES/confirmed.txt" || fail "Confirm did not write the file as given"
newcomer server-filesystem -- "$bin/mcp-server-filesystem" "$FILES"
[ "$(ls -A "$FILES")" = confirmed.txt ] || fail "init or its flow wrote a file"

serve mcpgo/mcpgo -http
for revision in 2026-07-28 2025-11-25; do
  play "mcp-go over stdio, $revision" mcpgo -s "mcpgo/$revision.yaml"
  play "mcp-go over HTTP, $revision" mcpgo -s "mcpgo/$revision.yaml" --url "$url"
done
newcomer "mcp-go over stdio" -- "$work/mcpgo/mcpgo"
newcomer "mcp-go over HTTP" --url "$url"
