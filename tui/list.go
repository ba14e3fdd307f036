package tui

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/streamsim/streamsim/internal/draw"
)

// item is one entry of a list. It is laid out only when it comes into sight.
type item struct {
	draw func(draw.Layout) []draw.Line
	// gap puts a blank line above it.
	gap bool
	// card is the ID of the card whose buttons it shows.
	card int
	// opens is set where it has more to show, though its lines have no fold.
	opens bool
	// choose, if set, is what Enter and a click do in place of unfolding it.
	choose func() tea.Cmd

	unfolded bool
	lines    []draw.Line
	// width is the one for which lines hold; 0 asks for a new layout.
	width int
}

func (it *item) layout(width int) []draw.Line {
	if it.width != width {
		it.lines, it.width = it.draw(draw.Layout{Width: width, Unfolded: it.unfolded}), width
		if it.gap {
			it.lines = slices.Insert(it.lines, 0, nil)
		}
	}
	return it.lines
}

func (it *item) foldable(width int) bool {
	return it.opens || it.unfolded || draw.Folds(it.layout(width))
}

// taps returns the labels of the item's buttons.
func (it *item) taps(width int) []string {
	var labels []string
	for _, line := range it.layout(width) {
		for _, span := range line {
			if span.Tap != "" {
				labels = append(labels, span.Tap)
			}
		}
	}
	return slices.Compact(labels)
}

// place is a line of an item.
type place struct{ item, line int }

func (p place) before(q place) bool { return p.item < q.item || p.item == q.item && p.line < q.line }

// list is a scrolling column of items. A frame costs the same however many it has.
type list struct {
	items []*item
	top   place
	// held is set where the list stays at top, and does not follow its end.
	held bool
	// still is set for a list that is read from its start, and never follows.
	still            bool
	selected, button int
	// width and height are those of the last frame.
	width, height int
}

func (l *list) add(it *item) *item {
	l.items = append(l.items, it)
	return it
}

// remove takes out an item that is near the end.
func (l *list) remove(it *item) {
	for i, other := range slices.Backward(l.items) {
		if other == it {
			l.items = slices.Delete(l.items, i, i+1)
			return
		}
	}
}

func (l *list) size(i int) int { return len(l.items[i].layout(max(l.width, 8))) }

// move returns the place some lines further down, or up, within the list.
func (l *list) move(p place, lines int) place {
	p.line += lines
	for p.line < 0 && p.item > 0 {
		p.item--
		p.line += l.size(p.item)
	}
	for p.item < len(l.items) && p.line >= l.size(p.item) {
		p.line -= l.size(p.item)
		p.item++
	}
	p.line = max(p.line, 0)
	return p
}

// settle keeps top in range, and lets a list that has come to its end follow it.
func (l *list) settle() {
	end := l.move(place{item: len(l.items)}, -l.height)
	if !l.top.before(end) || !l.held && !l.still {
		l.top, l.held = end, false
	}
	l.top = l.move(l.top, 0)
	l.selected = max(min(l.selected, len(l.items)-1), 0)
}

func (l *list) scroll(lines int) {
	l.top, l.held = l.move(l.top, lines), true
	l.settle()
}

// show scrolls as little as it can to bring an item into sight, its start first.
func (l *list) show(i int) {
	if end := l.move(place{item: i + 1}, -l.height); l.top.before(end) {
		l.top = end
	}
	if start := (place{item: i}); start.before(l.top) {
		l.top = start
	}
	l.held = true
	l.settle()
}

// step selects the next item or the one before, after scrolling through a tall one.
func (l *list) step(by int) {
	hiddenAbove := place{item: l.selected}.before(l.top) && l.selected == l.top.item
	hiddenBelow := l.move(l.top, l.height).item == l.selected && l.selected < len(l.items)
	if by < 0 && hiddenAbove || by > 0 && hiddenBelow {
		l.scroll(by * 3)
		return
	}
	l.pick(l.selected + by)
}

func (l *list) pick(i int) {
	if i >= 0 && i < len(l.items) {
		l.selected, l.button = i, 0
		l.show(i)
	}
}

// page scrolls by a screen, and takes the selection along.
func (l *list) page(by int) {
	l.scroll(by * max(l.height-2, 1))
	l.selected = min(max(l.selected, l.top.item), l.move(l.top, l.height-1).item)
}

// toggle folds or unfolds an item, and keeps its start in sight.
func (l *list) toggle(i int) {
	if it := l.items[i]; it.foldable(l.width) {
		it.unfolded, it.width = !it.unfolded, 0
		l.top.line = min(l.top.line, l.size(min(l.top.item, len(l.items)-1))-1)
		l.show(i)
	}
}

// navigate handles the keys that every list shares.
func (l *list) navigate(key string) {
	switch key {
	case "up", "k":
		l.step(-1)
	case "down", "j":
		l.step(1)
	case "pgup":
		l.page(-1)
	case "pgdown":
		l.page(1)
	case "home", "g":
		l.pick(0)
	case "end", "G":
		l.selected, l.top = len(l.items)-1, place{item: len(l.items)}
		l.settle()
	}
}

// view returns at most height rows, with the selection marked while the list
// has the focus.
func (l *list) view(width, height int, focused bool, click func(i int, span draw.Span) tea.Cmd) []row {
	l.width, l.height = max(width, 8), height
	l.settle()
	rows := make([]row, 0, max(height, 0))
	for p := l.top; p.item < len(l.items) && len(rows) < height; p = (place{item: p.item + 1}) {
		it, i := l.items[p.item], p.item
		onClick := func(span draw.Span) tea.Cmd { return click(i, span) }
		lines := it.layout(l.width)
		for y := p.line; y < len(lines) && len(rows) < height; y++ {
			r := row{line: lines[y], click: onClick, marked: focused && i == l.selected && (y > 0 || !it.gap)}
			if r.marked {
				r.line = l.markButton(it, r.line)
			}
			rows = append(rows, r)
		}
	}
	return rows
}

func (l *list) markButton(it *item, line draw.Line) draw.Line {
	line = slices.Clone(line)
	for i, span := range line {
		if span.Tap != "" && span.Tap == l.chosenButton(it) {
			line[i].Style = draw.Selected
		}
	}
	return line
}

func (l *list) chosenButton(it *item) string {
	labels := it.taps(l.width)
	if len(labels) == 0 {
		return ""
	}
	return labels[(l.button%len(labels)+len(labels))%len(labels)]
}
