package tui

import (
	"strings"
	"unicode/utf8"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/streamsim/streamsim/internal/draw"
)

// editor is one line of input. It keeps what was typed or pasted byte for byte,
// and makes it safe only to show it.
type editor struct {
	// The cursor stands between the two.
	before, after string
	masked        bool
}

func (e *editor) text() string { return e.before + e.after }

func (e *editor) set(text string) { e.before, e.after = text, "" }

func (e *editor) paste(text string) {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	e.before += strings.TrimRight(text, "\n")
}

// key edits the line as a shell would.
func (e *editor) key(key tea.KeyPressMsg) {
	switch key.String() {
	case "left", "ctrl+b":
		e.moveTo(lastCharacter(e.before))
	case "right", "ctrl+f":
		e.moveTo(len(e.before) + len(firstCharacter(e.after)))
	case "alt+left", "ctrl+left", "alt+b":
		e.moveTo(lastWord(e.before))
	case "alt+right", "ctrl+right", "alt+f":
		_, rest, _ := strings.Cut(strings.TrimLeft(e.after, " "), " ")
		e.moveTo(len(e.text()) - len(rest))
	case "home", "ctrl+a":
		e.moveTo(0)
	case "end", "ctrl+e":
		e.set(e.text())
	case "backspace", "ctrl+h", "shift+backspace":
		e.before = e.before[:lastCharacter(e.before)]
	case "delete", "ctrl+d":
		e.after = e.after[len(firstCharacter(e.after)):]
	case "ctrl+w", "alt+backspace":
		e.before = e.before[:lastWord(e.before)]
	case "ctrl+u":
		e.before = ""
	case "ctrl+k":
		e.after = ""
	case "ctrl+]": // how a barcode scanner types GS1's separator
		e.before += "\x1d"
	default:
		e.before += key.Text
	}
}

func (e *editor) moveTo(i int) {
	text := e.text()
	e.before, e.after = text[:i], text[i:]
}

func firstCharacter(text string) string {
	if text == "" {
		return ""
	}
	first, _ := ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	return first
}

// lastCharacter returns where the last character starts, with its accents.
func lastCharacter(text string) int {
	const longestCluster = 64
	start := len(text) - len(tail(text, longestCluster))
	for {
		next := start + len(firstCharacter(text[start:]))
		if next >= len(text) {
			return start
		}
		start = next
	}
}

func lastWord(text string) int {
	return strings.LastIndexAny(strings.TrimRight(text, " /"), " /") + 1
}

// tail returns at most the last n bytes of text, in whole runes.
func tail(text string, n int) string {
	start := max(len(text)-n, 0)
	for start < len(text) && !utf8.RuneStart(text[start]) {
		start++
	}
	return text[start:]
}

// view shows the part of the line around the cursor, after a lead and within
// width cells in all. An empty line shows the placeholder.
func (e *editor) view(lead draw.Line, placeholder string, width int) row {
	room := max(width-lead.Width(), 2)
	if e.before == "" && e.after == "" {
		return row{line: lead.With(draw.Muted.Line(placeholder).Clip(room)...), cursor: lead.Width() + 1}
	}
	enough := room * utf8.UTFMax * 2
	before := e.show(tail(e.before, enough))
	if draw.Width(before) >= room {
		for draw.Width(before) >= room-1 {
			before = before[len(firstCharacter(before)):]
		}
		before = "…" + before
	}
	text := draw.Plain.Line(before + e.show(e.after[:min(len(e.after), enough)])).Clip(room)
	return row{line: lead.With(text...), cursor: lead.Width() + draw.Width(before) + 1}
}

func (e *editor) show(text string) string {
	if e.masked {
		return strings.Repeat("•", utf8.RuneCountInString(text))
	}
	return draw.SafeLine(text)
}
