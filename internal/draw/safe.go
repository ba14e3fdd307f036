package draw

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Safe returns text that a terminal shows and cannot obey. Line breaks become
// "\n" and tabs become spaces; any other control character, and any that
// reorders text, becomes a visible sign.
func Safe(text string) string { return safe(text, "\n") }

// SafeLine is Safe for text that must stay on one line.
func SafeLine(text string) string { return safe(text, " ") }

func safe(text, lineBreak string) string {
	if !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	const controlPictures = 0x2400
	var out strings.Builder
	out.Grow(len(text))
	for i, r := range text {
		switch {
		case !isUnsafe(r):
			out.WriteRune(r)
		case r == '\r' && strings.HasPrefix(text[i+1:], "\n"):
		case r == '\n' || r == '\u2028' || r == '\u2029':
			out.WriteString(lineBreak)
		case r == '\t':
			out.WriteString("    ")
		case r < ' ':
			out.WriteRune(controlPictures + r)
		default:
			out.WriteRune(utf8.RuneError)
		}
	}
	return out.String()
}

func isUnsafe(r rune) bool {
	if r < 0xa0 {
		return r < ' ' || r >= 0x7f
	}
	return r == utf8.RuneError || r == '\u2028' || r == '\u2029' || unicode.Is(unicode.Bidi_Control, r)
}
