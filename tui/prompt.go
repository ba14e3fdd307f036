package tui

import (
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/streamsim/streamsim/internal/action"
	"github.com/streamsim/streamsim/internal/draw"
	"github.com/streamsim/streamsim/internal/event"
	"github.com/streamsim/streamsim/internal/value"
)

// guard is how long a prompt must have been on the screen, with no typing,
// before it takes an answer. Keys that were meant for something else keep
// arriving sooner than that, so they never answer it.
const guard = 400 * time.Millisecond

// prompt is the open gate, link or form. A form's fields are in model.form.
type prompt struct {
	event.Prompt
	// disturbed is when it opened, or last had a key that it did not take.
	disturbed time.Time
	body      item
	top       int
}

// wakeMsg asks for a frame, because time has changed what is shown.
type wakeMsg struct{}

func (p *prompt) settled(now time.Time) bool { return now.Sub(p.disturbed) >= guard }

func (p *prompt) disturb(now time.Time) tea.Cmd {
	p.disturbed = now
	return tea.Tick(guard, func(time.Time) tea.Msg { return wakeMsg{} })
}

// promptIn returns the prompt in which a step ended, if it did.
func promptIn(events []event.Event) *event.Prompt {
	for _, e := range slices.Backward(events) {
		if prompted, ok := e.(event.Prompted); ok {
			return &prompted.Prompt
		}
	}
	return nil
}

func (m *model) openPrompt(p event.Prompt) tea.Cmd {
	m.prompt = &prompt{Prompt: p, body: item{draw: func(l draw.Layout) []draw.Line { return l.PromptBody(p) }}}
	m.form, m.picker, m.help, m.focus = nil, nil, nil, onDock
	if p.Kind == event.Form {
		m.form = promptForm(p)
	}
	if p.Refusal != nil && m.form != nil {
		if m.sent != nil && m.sent.tool == "" {
			m.form = m.sent // with what was typed
		}
		m.form.refuse(p.Refusal.Field, p.Refusal.Error())
	}
	return m.prompt.disturb(m.now())
}

// answer closes the prompt, and leaves it in the stream as it was asked.
func (m *model) answer(a action.Action) tea.Cmd {
	m.closePrompt()
	if m.walk != nil {
		return m.walkAnswer(a)
	}
	return m.doFirst(a)
}

func (m *model) closePrompt() {
	asked := m.prompt.Prompt
	if asked.Refusal == nil {
		asked.Labels, asked.Schema = nil, value.Value{}
		m.stream.addEvent(event.Prompted{Prompt: asked})
	}
	m.prompt, m.form = nil, nil
}

// promptKeys are the keys of each label, the one to show first.
func promptKeys(label string) []string {
	switch label {
	case action.Confirm:
		return []string{"y", "Y"}
	case action.Open:
		return []string{"y", "Y", "o"}
	case action.Decline:
		return []string{"d"}
	default:
		return []string{"n", "N", "enter"}
	}
}

func (m *model) promptKey(key tea.KeyPressMsg) tea.Cmd {
	p := m.prompt
	switch name := key.String(); name {
	case "esc":
		return m.answer(action.Tap{Label: action.Cancel})
	case "up":
		p.top--
	case "down":
		p.top++
	case "tab", "shift+tab":
		m.cycleFocus(name)
	default:
		for _, label := range p.Labels {
			if slices.Contains(promptKeys(label), name) && p.settled(m.now()) && !key.IsRepeat {
				return m.answer(action.Tap{Label: label})
			}
		}
		return p.disturb(m.now())
	}
	return nil
}

func (p *prompt) toggle() { p.body.unfolded, p.body.width = !p.body.unfolded, 0 }

func (p *prompt) keys() []binding {
	var keys []binding
	for _, label := range p.Labels {
		keys = append(keys, binding{promptKeys(label)[0], strings.ToLower(label)})
	}
	if p.body.unfolded || draw.Folds(p.body.lines) {
		keys = append(keys, binding{"ctrl+o", "unfold"})
	}
	return append(keys, binding{"↑↓", "scroll"}, binding{"tab", "panel"})
}

func (m *model) promptView(width, height int) []row {
	p := m.prompt
	var buttons draw.Line
	for _, label := range p.Labels {
		button := draw.Button.Pill(label+" ("+promptKeys(label)[0]+")", label)
		if !p.settled(m.now()) {
			button.Style = draw.Muted
		}
		buttons = buttons.With(button, draw.Gap(1))
	}
	foot := rowsOf(append([]draw.Line{nil}, buttons.Wrap(width-4)...), func(span draw.Span) tea.Cmd {
		if span.Tap == "" || !p.settled(m.now()) {
			return nil
		}
		return m.answer(action.Tap{Label: span.Tap})
	})
	lines, more := window(p.body.layout(width-4), &p.top, height-2-len(foot))
	body := rowsOf(lines, func(span draw.Span) tea.Cmd {
		if span.Style == draw.More {
			p.toggle()
		}
		return nil
	})
	edge, title := draw.PromptLook(p.Prompt)
	return boxed(edge, title, more, append(body, foot...), width)
}
