package replay

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/streamsim/streamsim/internal/draw"
	"github.com/streamsim/streamsim/internal/finding"
)

// Terminal is the report that a person reads.
type Terminal struct {
	printer *draw.Printer
	verbose bool
}

// NewTerminal returns a report with colour if out is a terminal. A verbose one
// shows each flow's transcript, and needs Options.Detail.
func NewTerminal(out io.Writer, verbose bool) *Terminal {
	return &Terminal{draw.NewPrinter(out), verbose}
}

// Flow prints one flow's result.
func (t *Terminal) Flow(r *Result) {
	if t.verbose && r.Status != Skipped {
		t.transcript(r)
	}
	badge := map[Status]draw.Span{
		Passed: draw.Success.Span("PASS"), Failed: draw.Danger.Span("FAIL"),
		Interrupted: draw.Warning.Span("STOP"), Skipped: draw.Muted.Span("SKIP"),
	}[r.Status]
	line := draw.Line{badge, draw.Plain.Span(" " + r.Path + "  "), draw.Bold.Span(r.Name)}
	if r.Status == Passed {
		line = line.With(draw.Muted.Span("  " + draw.Dotted(draw.Count(len(r.Steps), "step"), elapsed(r.Duration))))
	}
	t.printer.Print(line)
	if f := r.Failure; f != nil {
		source, caret := f.Excerpt()
		t.printer.Print(
			draw.Line{draw.Plain.Span("  " + f.Where() + ": "), draw.Bold.Span(f.Message)},
			draw.Line{draw.Muted.Span("  " + strings.TrimSuffix(source, f.Source)), draw.Plain.Span(f.Source)},
			draw.Line{draw.Muted.Span("  " + caret), draw.Danger.Span("^ " + f.Hint)},
		)
	}
	if t.verbose {
		t.printer.Print(nil)
	}
}

func (t *Terminal) transcript(r *Result) {
	column := t.printer.Layout
	column.Width = min(column.Width, draw.ColumnWidth)
	t.printer.Print(column.Rule(draw.Bold, r.Name)...)
	for _, step := range r.Steps {
		if step.Status == Skipped {
			break
		}
		lines := column.Marked(draw.Muted.Span("# "), draw.Muted, step.Note)
		lines = append(lines, column.Events(step.Events)...)
		for _, words := range step.Expectations {
			if step.Status == Passed {
				lines = append(lines, column.Marked(draw.Success.Span("  ✓ "), draw.Muted, words)...)
			}
		}
		for _, line := range lines {
			for i := range line {
				line[i].Text = r.Mask(line[i].Text)
			}
		}
		t.printer.Print(append([]draw.Line{nil}, lines...)...)
	}
	t.printer.Print(nil)
}

// Summary prints the findings, once each, and the totals.
func (t *Terminal) Summary(s Summary) {
	const most = 3 // of one id; `check` lists them all
	count, shown := map[finding.ID]int{}, map[finding.ID]int{}
	for _, f := range s.Findings {
		count[f.ID]++
	}
	for _, f := range s.Findings {
		if shown[f.ID]++; shown[f.ID] <= most {
			t.printer.Print(append([]draw.Line{nil}, t.printer.Layout.Finding(f)...)...)
		}
		if more := count[f.ID] - most; shown[f.ID] == most && more > 0 {
			t.printer.Print(draw.Muted.Line(fmt.Sprintf("  … and %d more of %s, which `streamsim check` lists", more, f.ID)))
		}
	}
	var line draw.Line
	for _, part := range []struct {
		n      int
		status Status
		style  draw.Style
	}{{s.Failed, Failed, draw.Danger}, {s.Interrupted, Interrupted, draw.Warning}, {s.Passed, Passed, draw.Success}, {s.Skipped, Skipped, draw.Muted}} {
		if part.n > 0 && line != nil {
			line = line.With(draw.Plain.Span(", "))
		}
		if part.n > 0 {
			line = line.With(part.style.Span(fmt.Sprintf("%d %s", part.n, part.status)))
		}
	}
	findings := ""
	if len(s.Findings) > 0 {
		findings = draw.Count(len(s.Findings), "finding")
	}
	if !t.verbose || findings != "" {
		t.printer.Print(nil)
	}
	t.printer.Print(line.With(draw.Muted.Span("  " + draw.Dotted(draw.Count(s.Steps, "step"), findings, elapsed(s.Duration)))))
}

func elapsed(d time.Duration) string {
	if d < time.Second {
		return fmt.Sprintf("%d ms", max(d.Milliseconds(), 1))
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}
