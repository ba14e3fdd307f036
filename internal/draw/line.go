// Package draw owns how events look. It lays them out as lines of styled spans,
// which a Theme paints for a terminal and a report can turn into markup, so that
// every screen and report shows the same thing. Whatever text goes in, the
// spans that come out are safe for a terminal.
package draw

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
)

// Span is a run of text in one style. Its text is safe, and on one line.
type Span struct {
	Text  string
	Style Style
	// Tap is the label that a click here taps, if any.
	Tap string
}

// Line is one row of a screen.
type Line []Span

// Span returns any text as a span in this style.
func (s Style) Span(text string) Span { return Span{Text: SafeLine(text), Style: s} }

// Line returns any text as a line in this style.
func (s Style) Line(text string) Line { return Line{s.Span(text)} }

// Gap returns n blank cells.
func Gap(n int) Span { return Span{Text: strings.Repeat(" ", max(n, 0))} }

// Width returns how many cells of a terminal safe text takes.
func Width(text string) int {
	for i := range len(text) {
		if text[i] >= 0x80 {
			return ansi.StringWidth(text)
		}
	}
	return len(text)
}

// Width returns how many cells the line takes.
func (l Line) Width() int {
	width := 0
	for _, span := range l {
		width += Width(span.Text)
	}
	return width
}

// String returns the line's text, unstyled.
func (l Line) String() string {
	var text strings.Builder
	for _, span := range l {
		text.WriteString(span.Text)
	}
	return text.String()
}

// With returns a new line that goes on with more spans.
func (l Line) With(more ...Span) Line { return append(l[:len(l):len(l)], more...) }

// At returns the span that covers a cell, counted from 0.
func (l Line) At(x int) Span {
	for _, span := range l {
		width := Width(span.Text)
		if x >= 0 && x < width {
			return span
		}
		x -= width
	}
	return Span{}
}

// Clip cuts a line that is wider than width, and ends it with an ellipsis.
func (l Line) Clip(width int) Line {
	if l.Width() <= width {
		return l
	}
	for i, span := range l {
		w := Width(span.Text)
		if w >= width && width > 0 {
			head, _ := cut(span.Text, width-1)
			span.Text = head + "…"
			return l[:i].With(span)
		}
		width -= w
	}
	return nil
}

// Fit clips or pads the line to exactly width cells.
func (l Line) Fit(width int) Line {
	l = l.Clip(width)
	return l.With(Gap(width - l.Width()))
}

// Between returns a line of width cells with left and right at its two ends.
// Left is clipped to make room.
func Between(left, right Line, width int) Line {
	right = right.Clip(width)
	return left.Clip(width - right.Width() - 1).Fit(width - right.Width()).With(right...)
}

// cut splits text after as many whole characters as fit in width cells.
func cut(text string, width int) (head, tail string) {
	end := 0
	for end < len(text) {
		size, w := 1, 1
		if text[end] >= 0x80 || end+1 < len(text) && text[end+1] >= 0x80 {
			var cluster string
			cluster, w = ansi.FirstGraphemeCluster(text[end:], ansi.GraphemeWidth)
			size = len(cluster)
		}
		if width -= w; width < 0 {
			break
		}
		end += size
	}
	return text[:end], text[end:]
}

// Wrap breaks the line at spaces, or within a word that is too long, into lines
// of at most width cells. A width of 0 leaves it whole.
func (l Line) Wrap(width int) []Line {
	if width <= 0 || l.Width() <= width {
		return []Line{l}
	}
	w := wrapper{width: width, room: width}
	for _, span := range l {
		w.add(span)
	}
	if len(w.line) > 0 {
		w.lines = append(w.lines, w.line)
	}
	return w.lines
}

type wrapper struct {
	lines       []Line
	line        Line
	width, room int
}

func (w *wrapper) add(span Span) {
	for rest := span.Text; rest != ""; {
		head, tail := cut(rest, w.room)
		if tail != "" {
			head, tail = w.breakAt(rest, head, span.Tap != "")
		}
		if head != "" {
			span.Text = head
			w.line = append(w.line, span)
			w.room -= Width(head)
		}
		if tail != "" {
			w.lines, w.line, w.room = append(w.lines, w.line), nil, w.width
		}
		rest = strings.TrimLeft(tail, " ")
	}
}

// breakAt picks where text leaves the current line, given the part that fits.
func (w *wrapper) breakAt(text, fits string, whole bool) (head, tail string) {
	started := len(w.line) > 0
	if whole && started {
		return "", text
	}
	if space := strings.LastIndexByte(text[:len(fits)+1], ' '); space > 0 || space == 0 && started {
		return strings.TrimRight(text[:space], " "), text[space:]
	}
	if onNext, over := cut(text, w.width); started && (over == "" || strings.Contains(onNext, " ")) {
		return "", text
	}
	if fits == "" && !started {
		fits, _ = ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	}
	return fits, text[len(fits):]
}

// Hang puts mark before the first line, and indents the others to match.
func Hang(mark Line, lines []Line) []Line {
	indent := Line{Gap(mark.Width())}
	for i, line := range lines {
		lines[i] = mark.With(line...)
		mark = indent
	}
	return lines
}

// Box frames lines in a box of width cells, with words in its top edge. The
// lines have width-4 cells of room.
func Box(edge Style, title, corner Line, lines []Line, width int) []Line {
	b := lipgloss.RoundedBorder()
	rule := func(n int) Span { return Span{Text: strings.Repeat(b.Top, max(n, 0)), Style: edge} }
	top := edge.Line(b.TopLeft + b.Top)
	if len(title) > 0 {
		top = top.With(Gap(1)).With(title.Clip(width - 6)...).With(Gap(1))
	}
	end := edge.Line(b.Top + b.TopRight)
	if w := corner.Width(); w > 0 && top.Width()+w+5 <= width {
		end = Line{Gap(1)}.With(corner...).With(Gap(1)).With(end...)
	}
	boxed := make([]Line, 0, len(lines)+2)
	boxed = append(boxed, top.With(rule(width-top.Width()-end.Width())).With(end...))
	left, right := edge.Span(b.Left+" "), edge.Span(" "+b.Right)
	for _, line := range lines {
		line = line.Clip(width - 4)
		framed := append(append(make(Line, 0, len(line)+3), left), line...)
		boxed = append(boxed, append(framed, Gap(width-4-line.Width()), right))
	}
	return append(boxed, Line{edge.Span(b.BottomLeft), rule(width - 2), edge.Span(b.BottomRight)})
}
