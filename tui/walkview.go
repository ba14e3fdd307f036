package tui

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/streamsim/streamsim/internal/draw"
	"github.com/streamsim/streamsim/replay"
)

func (w *walk) introduction() string {
	return fmt.Sprintf("A walkthrough of “%s”, in %s. Read each step below, play it, and say whether what you see here is right.",
		w.name, draw.Count(len(w.steps), "step"))
}

func (m *model) walkKeys() []binding {
	if m.walk.verdict != "" {
		return []binding{{"enter", "next"}, {"esc", "change the verdict"}}
	}
	var keys []binding
	for _, b := range m.walkButtons() {
		keys = append(keys, binding{b.key, strings.ToLower(b.does)})
	}
	if m.prompt != nil {
		keys = append(keys, m.prompt.keys()...)
	} else {
		keys = append(keys, binding{"pgup", "scroll"}, binding{"tab", "panel"})
	}
	return slices.Insert(keys, min(len(keys), 4), binding{"q", "stop"})
}

// walkView is the step's box, and under it the prompt that waits, if one does.
func (m *model) walkView(width, height int) []row {
	w := m.walk
	if m.prompt == nil || w.verdict != "" {
		return m.stepBox(w.body(draw.Layout{Width: width - 4, Unfolded: true}), width, height*3/5)
	}
	box := m.stepBox(w.aside(draw.Layout{Width: width - 4, Unfolded: true}), width, max(height/3, 4))
	return append(box, m.promptView(width, height-len(box))...)
}

func (m *model) stepBox(body []draw.Line, width, height int) []row {
	w := m.walk
	var foot []row
	if w.verdict != "" {
		mark := verdictMark(w.verdict)
		foot = append(foot, w.comment.view(draw.Line{mark, mark.Style.Span(" " + string(w.verdict) + " › ")}, "A comment, if you like", width-4))
	}
	var buttons draw.Line
	for _, b := range m.walkButtons() {
		buttons = buttons.With(draw.Button.Pill(b.does+" ("+b.key+")", b.does), draw.Gap(1))
	}
	if buttons != nil {
		foot = append(foot, rowsOf(buttons.Wrap(width-4), func(span draw.Span) tea.Cmd { return m.walkTap(span.Tap) })...)
	}
	if m.prompt == nil && foot != nil {
		foot = slices.Insert(foot, 0, row{})
	}
	lines, corner := window(body, &w.top, height-2-len(foot))
	if corner == nil {
		corner = w.trail()
	}
	return boxed(draw.Accent, draw.Accent.Line(w.title()), corner, append(rowsOf(lines, nil), foot...), width)
}

func (w *walk) title() string {
	switch {
	case w.judged == len(w.steps):
		return "All done"
	case w.played > w.judged+1:
		return fmt.Sprintf("Steps %d–%d of %d", w.judged+1, w.played, len(w.steps))
	}
	return fmt.Sprintf("Step %d of %d", w.judged+1, len(w.steps))
}

// trail has a mark for each step near the present one.
func (w *walk) trail() draw.Line {
	const marks = 16
	from := max(min(w.judged-marks/2, len(w.steps)-marks), 0)
	var line draw.Line
	for _, step := range w.steps[from:min(from+marks, len(w.steps))] {
		line = append(line, verdictMark(standing(step)))
	}
	return line
}

// standing is Failed where the flow's checks or the tester say so, and else the verdict.
func standing(step replay.StepResult) replay.Status {
	if step.Failure != nil {
		return replay.Failed
	}
	return step.Verdict
}

func verdictMark(verdict replay.Status) draw.Span {
	switch verdict {
	case replay.Passed:
		return draw.Success.Span("✓")
	case replay.Failed:
		return draw.Danger.Span("✕")
	default:
		return draw.Muted.Span("·")
	}
}

func (w *walk) body(l draw.Layout) []draw.Line {
	if w.judged == len(w.steps) {
		return w.summary(l)
	}
	if w.judged == w.played {
		return describe(l, w.steps[w.played])
	}
	verdict := w.failures(l)
	if verdict == nil {
		verdict = l.Marked(draw.Success.Span("✓ "), draw.Success, "The checks held. Does it look right?")
	}
	var groups [][]draw.Line
	for _, step := range slices.Backward(w.steps[w.judged:w.played]) { // the newest is what the stream shows
		groups = append(groups, describe(l, step))
	}
	return append(verdict, draw.Paragraphs(groups...)...)
}

// aside is the little that fits above a prompt: what to do, and what to look at.
func (w *walk) aside(l draw.Layout) []draw.Line {
	next := w.steps[w.played]
	lines := l.Flow(draw.Muted.Span("Next: "), draw.Bold.Span(next.Title))
	if w.judged == w.played {
		return append(lines, details(l, next)...)
	}
	for _, step := range w.steps[w.judged:w.played] {
		lines = append(lines, details(l, step)...)
	}
	return append(w.failures(l), lines...)
}

func describe(l draw.Layout, step replay.StepResult) []draw.Line {
	return append(l.Text(draw.Bold, step.Title), details(l, step)...)
}

func details(l draw.Layout, step replay.StepResult) []draw.Line {
	lines := l.Text(draw.Info, step.Note)
	for _, expectation := range step.Expectations {
		lines = append(lines, l.Marked(draw.Muted.Span("• "), draw.Plain, expectation)...)
	}
	return lines
}

// failures says which checks failed in the steps that wait for a verdict.
func (w *walk) failures(l draw.Layout) []draw.Line {
	var lines []draw.Line
	for _, step := range w.steps[w.judged:w.played] {
		if step.Failure != nil {
			lines = append(lines, l.Marked(draw.Danger.Span("✕ "), draw.Danger, "A check failed: "+step.Failure.Hint)...)
		}
	}
	return lines
}

func (w *walk) summary(l draw.Layout) []draw.Line {
	failed := 0
	for _, step := range w.steps {
		if standing(step) == replay.Failed {
			failed++
		}
	}
	verdict := l.Text(draw.Success, "Every step passed.")
	if failed > 0 {
		verdict = l.Text(draw.Danger, fmt.Sprintf("%d of %s failed.", failed, draw.Count(len(w.steps), "step")))
	}
	return append(verdict, l.Text(draw.Muted, "Finish to write the report.")...)
}
