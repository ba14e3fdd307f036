package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/streamsim/streamsim/internal/draw"
)

// fieldRows returns a row for each field, and the position of the focused one.
func (f *form) fieldRows(width int) (rows []row, at int) {
	fields := f.root.all()
	if len(fields) == 0 {
		return []row{{line: draw.Muted.Line("Nothing to fill in.")}}, 0
	}
	column := 0
	for _, x := range fields {
		column = max(column, min(x.caption(false).Width(), width/2))
	}
	for i, x := range fields {
		r := x.view(x == f.at, column, width)
		if x == f.at {
			at = i
		}
		if !x.isGroup() {
			r.click = func(draw.Span) tea.Cmd {
				if x.kind == checkField || x.kind == choiceField && f.at == x {
					x.cycle(1)
					f.root.grow()
				}
				f.at = x
				return nil
			}
		}
		rows = append(rows, r)
	}
	return rows, at
}

func (f *field) caption(focused bool) draw.Line {
	mark, style := draw.Gap(2), draw.Muted
	if focused {
		mark, style = draw.Accent.Span("▸ "), draw.Accent
	}
	line := draw.Line{mark, draw.Gap(2 * (f.depth - 1)), style.Span(f.label)}
	if f.required {
		line = line.With(draw.Warning.Span("*"))
	}
	return line
}

func (f *field) view(focused bool, column, width int) row {
	caption := f.caption(focused)
	lead := caption.Fit(column).With(draw.Gap(2))
	switch {
	case f.isGroup():
		return row{line: caption}
	case f.kind == checkField:
		box := [...]string{"[ ] ", "[x] "}[f.chosen]
		return row{line: caption.With(draw.Info.Span(box), draw.Plain.Span(f.choices[0].Label))}
	case f.null:
		return row{line: lead.With(draw.Info.Span("null"))}
	case f.kind == choiceField && f.chosen == 0:
		return row{line: lead.With(draw.Muted.Span(f.placeholder()))}
	case f.kind == choiceField:
		return row{line: lead.With(draw.Muted.Span("‹ "), draw.Plain.Span(f.choices[f.chosen-1].Label), draw.Muted.Span(" ›"))}
	}
	r := f.input.view(lead, f.placeholder(), width)
	if !focused {
		r.cursor = 0
	}
	return r
}
