package tui

import (
	"fmt"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"github.com/streamsim/streamsim/internal/action"
	"github.com/streamsim/streamsim/internal/draw"
	"github.com/streamsim/streamsim/internal/event"
	"github.com/streamsim/streamsim/internal/finding"
)

type tab int

const (
	overviewTab tab = iota
	toolsTab
	modelTab
	wireTab
	findingsTab
	tabCount
)

func (t tab) String() string {
	return [tabCount]string{"Overview", "Tools", "Model", "Wire", "Findings"}[t]
}

// panel is the tabs beside the stream.
type panel struct {
	tab                             tab
	overview, tools, wire, findings list
	// views has each person's chat as the model sees it.
	views  map[string]*modelView
	person string
	// offered is how many tools the model is offered, and their size in bytes.
	offered, offeredSize int

	found  map[finding.Finding]bool
	errors int
}

func newPanel() *panel {
	return &panel{
		overview: list{still: true}, tools: list{still: true}, findings: list{still: true},
		views: map[string]*modelView{}, found: map[finding.Finding]bool{},
	}
}

func (p *panel) list() *list {
	return [tabCount]*list{&p.overview, &p.tools, &p.view(p.person).list, &p.wire, &p.findings}[p.tab]
}

func (p *panel) view(person string) *modelView {
	if p.views[person] == nil {
		p.views[person] = &modelView{}
	}
	return p.views[person]
}

func (p *panel) take(e event.Event, person string) {
	switch e := e.(type) {
	case event.Began:
		if _, fresh := e.Action.(action.NewChat); fresh {
			delete(p.views, person)
		}
	case event.Told:
		p.view(person).told(e)
	case event.Consulted:
		p.view(person).consulted(e)
	case event.Wire:
		p.wire.add(&item{opens: true, draw: func(l draw.Layout) []draw.Line { return wireLines(l, e) }})
	case event.Found:
		if p.found[e.Finding] {
			return
		}
		p.found[e.Finding] = true
		if e.Finding.Level == finding.Error && !e.Finding.Allowed {
			p.errors++
		}
		p.findings.add(&item{gap: len(p.found) > 1, draw: func(l draw.Layout) []draw.Line { return l.Finding(e.Finding) }})
	}
}

func (p *panel) setChat(chat event.Chat) {
	const widest = 60
	p.person = chat.Person
	card := &item{draw: func(l draw.Layout) []draw.Line {
		if l.Width = min(l.Width, widest); chat.Overview == nil {
			return l.Text(draw.Muted, "No overview yet.")
		}
		return l.CardBody(*chat.Overview)
	}}
	if chat.Overview != nil {
		card.card = chat.Overview.ID
	}
	if len(p.overview.items) > 0 {
		card.unfolded = p.overview.items[0].unfolded
	}
	handles := &item{gap: true, draw: func(l draw.Layout) []draw.Line {
		var fields []event.Field
		for name, handle := range chat.Handles.Members() {
			fields = append(fields, event.Field{Label: name, Text: handle.Text()})
		}
		if fields == nil {
			return append(l.Text(draw.Bold, "Handles"), l.Text(draw.Muted, "None yet.")...)
		}
		return append(l.Text(draw.Bold, "Handles"), l.Fields(fields)...)
	}}
	state := &item{gap: true, draw: func(l draw.Layout) []draw.Line {
		return append(l.Text(draw.Bold, "Chat"), l.Fields([]event.Field{
			{Label: "Status", Text: statusWord(chat).Text},
			{Label: "Writes", Text: strconv.Itoa(chat.Writes)},
		})...)
	}}
	p.overview.items = []*item{card, handles, state}
}

func (p *panel) setTools(listed event.Listed, open func(name string) tea.Cmd) {
	p.tools.items, p.offered, p.offeredSize = nil, 0, 0
	for _, server := range listed.Servers {
		if server.Trouble != "" {
			p.tools.add(&item{draw: func(l draw.Layout) []draw.Line {
				return l.Marked(draw.Danger.Span("✕ "), draw.Danger, server.Trouble)
			}})
		}
	}
	column := draw.NameColumn(listed.Tools)
	var others []*item
	for _, tool := range listed.Tools {
		it := &item{opens: true, choose: func() tea.Cmd { return open(tool.Name) }}
		it.draw = func(l draw.Layout) []draw.Line { return toolLines(l, tool, column) }
		if !tool.Offered {
			others = append(others, it)
			continue
		}
		p.tools.add(it)
		p.offered++
		p.offeredSize += len(tool.Name) + len(tool.Description) + len(tool.Definition.Get("inputSchema").String())
	}
	if others != nil {
		others[0].gap = p.offered > 0
		p.tools.items = append(p.tools.items, others...)
	}
}

func toolLines(l draw.Layout, tool event.Tool, column int) []draw.Line {
	if !l.Unfolded {
		return l.Tool(tool, column)
	}
	return slices.Concat(l.Tool(tool, column), jsonLines(l, tool.Definition))
}

// summary is the fixed text above a tab's list.
func (p *panel) summary(l draw.Layout) []draw.Line {
	empty := len(p.list().items) == 0
	switch {
	case p.tab == modelTab:
		view := p.view(p.person)
		return append(l.Fields([]event.Field{
			{Label: "Tools", Text: draw.Dotted(strconv.Itoa(p.offered), draw.Size(int64(p.offeredSize)))},
			{Label: "Chat", Text: draw.Dotted(draw.Size(int64(view.size)), view.tokens)},
		}), nil)
	case p.tab == toolsTab && empty:
		return l.Text(draw.Muted, "No tools yet.")
	case p.tab == wireTab && empty:
		return l.Text(draw.Muted, "Nothing has been sent yet.")
	case p.tab == findingsTab && empty:
		return l.Marked(draw.Success.Span("✓ "), draw.Muted, "Nothing to tell the server's owner so far.")
	}
	return nil
}

// tabs names every tab where they fit, and otherwise the one on show. Each span
// that a click can turn to has that tab's name as its Tap.
func (p *panel) tabs(width int, focused bool) draw.Line {
	on := draw.Button
	if focused {
		on = draw.Selected
	}
	var all draw.Line
	for t := range tabCount {
		span := draw.Span{Text: " " + t.String() + " ", Style: draw.Muted, Tap: t.String()}
		if t == p.tab {
			span.Text, span.Style = "["+t.String()+"]", on
		}
		all = append(all, span)
	}
	if all.Width() <= width {
		return all
	}
	arrow := func(text string, by tab) draw.Span {
		return draw.Span{Text: text, Style: draw.Muted, Tap: ((p.tab + by) % tabCount).String()}
	}
	return draw.Line{arrow("‹ ", tabCount-1), all[p.tab], arrow(fmt.Sprintf(" %d/%d ›", p.tab+1, tabCount), 1)}
}

func (m *model) panelView(width, height int) []row {
	p, focused := m.panel, m.focus == onPanel
	head := rowsOf(draw.Hang(draw.Line{draw.Gap(1)}, p.summary(draw.Layout{Width: width - 5})), nil)
	l := p.list()
	body := l.view(width-4, height-2-len(head), focused, func(i int, span draw.Span) tea.Cmd { return m.activate(l, i, span) })
	edge := draw.Edge
	if focused {
		edge = draw.Accent
	}
	rows := boxed(edge, p.tabs(width-6, focused), nil, padded(append(head, body...), height-2), width)
	rows[0].click = func(span draw.Span) tea.Cmd {
		for t := range tabCount {
			if t.String() == span.Tap {
				m.showTab(t)
			}
		}
		return nil
	}
	return rows
}
