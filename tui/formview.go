package tui

import (
	"cmp"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/streamsim/streamsim/internal/draw"
)

func (m *model) formView(width, height int) []row {
	f, l := m.form, draw.Layout{Width: width - 4}
	edge, title := draw.PromptLook(f.prompt)
	if f.tool != "" {
		edge, title = draw.Accent, draw.Accent.Line(f.tool)
	}
	head := draw.Brief(l.PromptHeading(f.prompt), max(height/4, 1), l.Width)
	foot := rowsOf(f.footnote(l), nil)
	buttons := draw.Line{draw.Selected.Pill(send, send)}
	for _, label := range f.prompt.Labels {
		buttons = buttons.With(draw.Gap(1), draw.Button.Pill(label, label))
	}
	foot = append(foot, rowsOf(buttons.Wrap(l.Width), func(span draw.Span) tea.Cmd { return m.formTap(span.Tap) })...)

	if len(head) > 0 {
		head = append(head, nil)
	}
	room := max(height-2-len(head)-len(foot), 1)
	fields, at := f.fieldRows(l.Width)
	f.top = max(min(f.top, at-1), at-room+1)
	fields, more := window(fields, &f.top, room)
	return boxed(edge, title, more, slices.Concat(rowsOf(head, nil), fields, foot), width)
}

// footnote is the refusal, or else more about the focused field. It keeps its
// height, so that the form holds still.
func (f *form) footnote(l draw.Layout) []draw.Line {
	const height = 2
	if f.refusal != "" {
		why := draw.Brief(l.Marked(draw.Danger.Span("✕ "), draw.Danger, f.refusal), 2*height, l.Width)
		return slices.Concat([]draw.Line{nil}, why, []draw.Line{nil})
	}
	fields := f.root.all()
	if !slices.ContainsFunc(fields, func(x *field) bool { return x.about(l.Width) != "" }) {
		return []draw.Line{nil}
	}
	about := ""
	for _, x := range fields { // a group comes before its fields, which may say more
		if x == f.at || slices.Contains(x.children, f.at) {
			about = cmp.Or(x.about(l.Width), about)
		}
	}
	lines := draw.Brief(l.Text(draw.Muted, about), height, l.Width)
	return slices.Concat([]draw.Line{nil}, lines, make([]draw.Line, height-len(lines)))
}

// about returns the field's description, after its label if that has no room.
func (f *field) about(width int) string {
	description := f.schema.Keyword("description").Str()
	if f.caption(false).Width() > widestCaption(width) {
		return draw.Dotted(f.label, description)
	}
	return description
}

func widestCaption(width int) int { return width * 3 / 5 }

// fieldRows returns a row for each field, and the position of the focused one.
func (f *form) fieldRows(width int) (rows []row, at int) {
	fields := f.root.all()
	if len(fields) == 0 {
		return []row{{line: draw.Muted.Line("Nothing to fill in.")}}, 0
	}
	column := 0
	for _, x := range fields {
		column = max(column, min(x.caption(false).Width(), widestCaption(width)))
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
