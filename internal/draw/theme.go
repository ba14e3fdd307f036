package draw

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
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

// Dark returns the theme for a dark background.
func Dark() Theme { return tinted(lipgloss.LightDark(true)) }

// Light returns the theme for a light background.
func Light() Theme { return tinted(lipgloss.LightDark(false)) }

func tinted(pick lipgloss.LightDarkFunc) Theme {
	shade := func(light, dark string) color.Color { return pick(lipgloss.Color(light), lipgloss.Color(dark)) }
	plain := lipgloss.NewStyle()
	ink := plain.Foreground
	accent, info, fill := shade("#5f3fd0", "#b4a0ff"), shade("#0b66b0", "#7dc4f5"), shade("#e6e4f2", "#363a4f")
	t := Theme{filled: true, bar: opening(plain.Background(shade("#eeedf6", "#292c3d")))}
	return t.with(map[Style]lipgloss.Style{
		Bold:     plain.Bold(true),
		Muted:    ink(shade("#646879", "#9399b2")),
		Edge:     ink(shade("#b0b4c3", "#585b70")),
		Accent:   ink(accent).Bold(true),
		Info:     ink(info),
		Success:  ink(shade("#19753a", "#8fd9a0")),
		Warning:  ink(shade("#96600a", "#f2c879")),
		Danger:   ink(shade("#c22747", "#f58a9b")),
		More:     ink(info),
		Bubble:   ink(lipgloss.Color("#ffffff")).Background(shade("#5f3fd0", "#5443b5")),
		Button:   ink(accent).Background(fill).Bold(true),
		Chip:     ink(info).Background(fill),
		Selected: ink(shade("#ffffff", "#1a1b26")).Background(accent).Bold(true),
	})
}

// Basic returns the theme for an unknown background: the terminal's own colours.
func Basic() Theme {
	ink := lipgloss.NewStyle().Foreground
	return Mono().with(map[Style]lipgloss.Style{
		Accent: ink(lipgloss.Magenta), Button: ink(lipgloss.Magenta),
		Chip: ink(lipgloss.Cyan), Info: ink(lipgloss.Cyan), More: ink(lipgloss.Cyan),
		Success: ink(lipgloss.Green), Warning: ink(lipgloss.Yellow), Danger: ink(lipgloss.Red),
	})
}

// Mono returns the theme for a screen with no colour.
func Mono() Theme {
	plain := lipgloss.NewStyle()
	bold, faint, reverse := plain.Bold(true), plain.Faint(true), plain.Reverse(true)
	return Theme{bar: opening(reverse)}.with(map[Style]lipgloss.Style{
		Bold: bold, Accent: bold, Warning: bold, Danger: bold, Bubble: bold, Muted: faint, Edge: faint, Selected: reverse,
	})
}

func (t Theme) with(looks map[Style]lipgloss.Style) Theme {
	for style, look := range looks {
		t.looks[style] = opening(look)
	}
	return t
}

// opening returns the sequence that turns a look on. Rendering each look once
// keeps Lip Gloss's layout out of every frame.
func opening(look lipgloss.Style) string {
	sequence, _, _ := strings.Cut(look.Render("x"), "x")
	return sequence
}

// Paint returns the lines as terminal text, with a newline between them.
func (t Theme) Paint(lines ...Line) string {
	size := len(lines)
	for _, line := range lines {
		for _, span := range line {
			size += len(span.Text) + len(t.looks[span.Style]) + len(ansi.ResetStyle)
		}
	}
	var out strings.Builder
	out.Grow(size)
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
