# shellcheck shell=bash
# What every end-to-end script starts with. Sourced, it reads the script's one
# argument into $streamsim, copies the script's folder ($here) to a temporary one
# ($work), goes there and installs package.json. On exit it ends the script's
# background processes and deletes $work.
set -euo pipefail

[ $# -eq 1 ] || { echo "usage: $0 STREAMSIM_BINARY" >&2; exit 2; }
# shellcheck disable=SC2034 # the sourcing script uses it
streamsim=$(cd "$(dirname "$1")" && pwd)/$(basename "$1")
here=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
export STREAMSIM_HOME=$work/home

finish() {
  local pid
  for pid in $(jobs -pr); do kill "$pid" || true; done
  wait
  rm -rf "$work"
}
trap finish EXIT

cp -R "$here"/. "$work"
cd "$work"
npm install --loglevel=error --no-audit --no-fund --no-package-lock --ignore-scripts >/dev/null
