package tui

import (
	tea "charm.land/bubbletea/v2"

	"github.com/streamsim/streamsim/internal/draw"
)

// row is one line of a column of the screen, with what a click on it does.
type row struct {
	line  draw.Line
	click func(draw.Span) tea.Cmd
	// cursor is the cell, from 1, in which the terminal's cursor stands; 0 is none.
	cursor int
	// marked is set where the row is selected, which its margin shows.
	marked bool
	// top, if set, is the place in a window that the wheel moves from this row.
	top *int
}

func rowsOf(lines []draw.Line, click func(draw.Span) tea.Cmd) []row {
	rows := make([]row, len(lines))
	for i, line := range lines {
		rows[i] = row{line: line, click: click}
	}
	return rows
}

// margin returns the cell to the left of the row.
func (r row) margin() draw.Span {
	if r.marked {
		return draw.Accent.Span("▌")
	}
	return draw.Gap(1)
}

// boxed frames rows that are at most width-4 wide.
func boxed(edge draw.Style, title, corner draw.Line, rows []row, width int) []row {
	lines := make([]draw.Line, len(rows))
	for i, r := range rows {
		lines[i] = r.line
	}
	framed := rowsOf(draw.Box(edge, title, corner, lines, width), nil)
	for i, r := range rows {
		framed[i+1].click = r.click
		if r.marked {
			framed[i+1].line = draw.Line{edge.Span("│"), r.margin()}.With(framed[i+1].line[1:]...)
		}
		if r.cursor > 0 {
			framed[i+1].cursor = r.cursor + 2
		}
	}
	return framed
}

// padded returns exactly height rows: the last ones, or all and then blanks.
func padded(rows []row, height int) []row {
	height = max(height, 0)
	if len(rows) >= height {
		return rows[len(rows)-height:]
	}
	return append(rows, make([]row, height-len(rows))...)
}

// window shows at most height of many lines from *top, which it keeps in range.
// The second result says what is out of sight, for the corner of a frame.
func window[T any](all []T, top *int, height int) ([]T, draw.Line) {
	height = max(height, 1)
	*top = max(min(*top, len(all)-height), 0)
	end := min(*top+height, len(all))
	arrows := ""
	if *top > 0 {
		arrows = "↑"
	}
	if end < len(all) {
		arrows += "↓"
	}
	if arrows == "" {
		return all, nil
	}
	return all[*top:end], draw.Info.Line(arrows + " more")
}

// binding is a key and what it does, for the bottom line and the help.
type binding struct{ key, does string }
