package draw

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Style is what a span means, to which a Theme gives a look.
type Style uint8

// The styles.
const (
	Plain Style = iota
	Bold
	Muted // labels and asides
	Edge  // frames and rules
	Accent
	Info
	Success
	Warning
	Danger
	More     // the line that stands for what is folded away
	Bubble   // what the person said
	Button   // a span of this style, Chip or Selected opens and closes with a bracket
	Chip     // a suggestion
	Selected // the button or tab that has the focus
	styleCount
)

// String returns the style's name, which suits a CSS class.
func (s Style) String() string {
	return [styleCount]string{
		"plain", "bold", "muted", "edge", "accent", "info", "success", "warning", "danger",
		"more", "bubble", "button", "chip", "selected",
	}[s]
}

// Theme paints lines for a terminal. The zero Theme writes bare text.
type Theme struct {
	looks [styleCount]string
	// filled is set where a button has a background, which replaces its brackets.
	filled bool
	// bar is the look behind a status bar.
	bar string
}

type palette struct {
	muted, edge, accent, info, success, warning, danger ansi.Color
	bar, fill, bubble, onBubble, onAccent               ansi.Color
}

func rgb(hex uint32) ansi.Color {
	return ansi.RGBColor{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex)}
}

// Dark returns the theme for a dark background.
func Dark() Theme {
	return palette{
		muted: rgb(0x9399b2), edge: rgb(0x585b70), accent: rgb(0xb4a0ff), info: rgb(0x7dc4f5),
		success: rgb(0x8fd9a0), warning: rgb(0xf2c879), danger: rgb(0xf58a9b),
		bar: rgb(0x292c3d), fill: rgb(0x363a4f), bubble: rgb(0x5443b5), onBubble: rgb(0xffffff), onAccent: rgb(0x1a1b26),
	}.theme()
}

// Light returns the theme for a light background.
func Light() Theme {
	return palette{
		muted: rgb(0x646879), edge: rgb(0xb0b4c3), accent: rgb(0x5f3fd0), info: rgb(0x0b66b0),
		success: rgb(0x19753a), warning: rgb(0x96600a), danger: rgb(0xc22747),
		bar: rgb(0xeeedf6), fill: rgb(0xe6e4f2), bubble: rgb(0x5f3fd0), onBubble: rgb(0xffffff), onAccent: rgb(0xffffff),
	}.theme()
}

// Basic returns the theme for an unknown background: the terminal's own colours.
func Basic() Theme {
	t := Mono()
	for style, colour := range map[Style]ansi.Color{
		Accent: ansi.Magenta, Button: ansi.Magenta, Chip: ansi.Cyan, Info: ansi.Cyan, More: ansi.Cyan,
		Success: ansi.Green, Warning: ansi.Yellow, Danger: ansi.Red,
	} {
		t.looks[style] = ansi.Style{}.ForegroundColor(colour).String()
	}
	return t
}

// Mono returns the theme for a screen with no colour.
func Mono() Theme {
	bold, faint := ansi.Style{}.Bold().String(), ansi.Style{}.Faint().String()
	return Theme{bar: ansi.Style{}.Reverse(true).String(), looks: [styleCount]string{
		Bold: bold, Accent: bold, Warning: bold, Danger: bold, Bubble: bold,
		Muted: faint, Edge: faint, Selected: ansi.Style{}.Reverse(true).String(),
	}}
}

func (p palette) theme() Theme {
	ink := func(c ansi.Color) ansi.Style { return ansi.Style{}.ForegroundColor(c) }
	t := Theme{filled: true, bar: ansi.Style{}.BackgroundColor(p.bar).String()}
	for style, look := range map[Style]ansi.Style{
		Bold: ansi.Style{}.Bold(), Muted: ink(p.muted), Edge: ink(p.edge), Accent: ink(p.accent).Bold(),
		Info: ink(p.info), Success: ink(p.success), Warning: ink(p.warning), Danger: ink(p.danger),
		More:     ink(p.info),
		Bubble:   ink(p.onBubble).BackgroundColor(p.bubble),
		Button:   ink(p.accent).BackgroundColor(p.fill).Bold(),
		Chip:     ink(p.info).BackgroundColor(p.fill),
		Selected: ink(p.onAccent).BackgroundColor(p.accent).Bold(),
	} {
		t.looks[style] = look.String()
	}
	return t
}

// Paint returns the lines as terminal text, with a newline between them.
func (t Theme) Paint(lines ...Line) string {
	var out strings.Builder
	for i, line := range lines {
		if i > 0 {
			out.WriteByte('\n')
		}
		for _, span := range line {
			t.paint(&out, span)
		}
	}
	return out.String()
}

// PaintBar paints a line as a status bar, which stands out across its width.
func (t Theme) PaintBar(line Line) string {
	if !t.filled {
		return t.bar + line.String() + ansi.ResetStyle
	}
	for style := range t.looks {
		t.looks[style] = t.bar + t.looks[style]
	}
	return t.Paint(line)
}

func (t *Theme) paint(out *strings.Builder, span Span) {
	look, text := t.looks[span.Style], span.Text
	if look == "" || text == "" {
		out.WriteString(text)
		return
	}
	if t.filled && span.Style >= Button && strings.IndexAny(text, "[(") == 0 && strings.LastIndexAny(text, "])") == len(text)-1 {
		text = " " + text[1:len(text)-1] + " "
	}
	out.WriteString(look)
	out.WriteString(text)
	out.WriteString(ansi.ResetStyle)
}
