package tui

import (
	tea "charm.land/bubbletea/v2"
	"github.com/sahilm/fuzzy"

	"github.com/streamsim/streamsim/internal/draw"
)

// option is one thing to choose from a menu.
type option struct {
	// text is what is matched and shown, and value what choosing it yields.
	text, value string
	detail      string
	badge       draw.Span
	// partial is set where more must follow the value, as after a folder's name.
	partial bool
}

type options []option

func (o options) String(i int) string { return o[i].text }
func (o options) Len() int            { return len(o) }

// matching returns the options that a query matches loosely, the best first.
func (o options) matching(query string) options {
	if query == "" {
		return o
	}
	var exact, others options
	for _, match := range fuzzy.FindFrom(query, o) {
		if found := o[match.Index]; found.text == query {
			exact = append(exact, found)
		} else {
			others = append(others, found)
		}
	}
	return append(exact, others...)
}

// menu is a short window on options, with one of them selected.
type menu struct {
	options       options
	selected, top int
}

func (u *menu) move(by int) {
	if n := len(u.options); n > 0 {
		u.selected = ((u.selected+by)%n + n) % n
	}
}

func (u *menu) current() (option, bool) {
	if len(u.options) == 0 {
		return option{}, false
	}
	return u.options[u.selected], true
}

func (u *menu) view(width, height int, choose func(option) tea.Cmd) []row {
	u.top = max(min(u.top, u.selected), u.selected-max(height, 1)+1)
	shown, _ := window(u.options, &u.top, height)
	column := 0
	for _, o := range shown {
		column = max(column, draw.Plain.Line(o.text).Width())
	}
	rows := make([]row, len(shown))
	for i, o := range shown {
		line := draw.Line{draw.Gap(2), draw.Plain.Span(o.text)}
		if u.top+i == u.selected {
			line = draw.Line{draw.Accent.Span("▸ "), draw.Accent.Span(o.text)}
		}
		if o.detail != "" {
			line = line.With(draw.Gap(column+4-line.Width()), draw.Muted.Span(o.detail[:min(len(o.detail), 8*width)]))
		}
		rows[i] = row{
			line:  draw.Between(line, draw.Line{o.badge}, width),
			click: func(draw.Span) tea.Cmd { return choose(o) },
		}
	}
	return rows
}
