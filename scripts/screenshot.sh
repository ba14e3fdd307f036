#!/bin/sh
# Makes docs/screenshot.png from the real program: plays the start of a sale in
# the demo, under tmux, and renders the captured screen. Needs Go, tmux and
# Chromium; $CHROMIUM names another program for that.
set -eu
cd "$(dirname "$0")/.."

work=$(mktemp -d)
term() { tmux -u -f /dev/null -S "$work/socket" "$@"; }
trap 'term kill-server 2>/dev/null || true; rm -rf "$work"' EXIT

await() {
	for _ in $(seq 100); do
		if term capture-pane -p | grep -qF "$1"; then return; fi
		sleep 0.1
	done
	echo "The screen never showed: $1" >&2
	exit 1
}

enter() {
	term send-keys -l "$1"
	term send-keys Enter
	await "$2"
}

go build -o "$work/streamsim" ./cmd/streamsim
term new-session -d -x 118 -y 48 -c "$work" env -u NO_COLOR -u TMUX TERM=xterm-256color COLORTERM=truecolor \
	STREAMSIM_THEME=dark STREAMSIM_HOME="$work/home" ./streamsim demo
await "Try 1/"
enter "/call inventory_search query=solitaire" "Add to cart"
enter "/tap Add to cart" "In the cart"
enter "/call cart_checkout" "Confirm"
term send-keys M-2
await "inventory_search  "

{
	echo '<meta charset="utf-8"><body style="margin:0;background:#1a1b26;color:#d5d9ee">'
	echo '<pre style="margin:14px;font:15px/17px &quot;DejaVu Sans Mono&quot;,Menlo,monospace">'
	term capture-pane -e -p -N | sed 's/&/\&amp;/g; s/</\&lt;/g' | awk '{
		parts = split($0, part, /\033\[/)
		for (i = 1; i <= parts; i++) {
			end = i == 1 ? 0 : index(part[i], "m")
			codes = end ? split(substr(part[i], 1, end - 1), code, ";") : 0
			for (j = 1; j <= codes; j++) {
				colour = "rgb(" code[j+2] "," code[j+3] "," code[j+4] ");"
				if (code[j] == 0) weight = ink = paper = ""
				else if (code[j] == 1) weight = "font-weight:bold;"
				else if (code[j] == 38) { ink = "color:" colour; j += 4 }
				else if (code[j] == 48) { paper = "background:" colour; j += 4 }
				else if (code[j] == 39) ink = ""
				else if (code[j] == 49) paper = ""
			}
			printf "<span style=\"%s\">%s</span>", weight ink paper, substr(part[i], end + 1)
		}
		print ""
	}'
} >"$work/screen.html"

# Chromium will not start as root with its sandbox on.
sandbox=$([ "$(id -u)" != 0 ] || echo --no-sandbox)
"${CHROMIUM:-chromium}" --headless $sandbox --disable-gpu --disable-quic --no-first-run --disable-background-networking \
	--disable-component-update --disable-sync --hide-scrollbars --user-data-dir="$work/browser" \
	--force-device-scale-factor=2 --window-size=1094,844 --screenshot="$PWD/docs/screenshot.png" "file://$work/screen.html" 2>/dev/null
