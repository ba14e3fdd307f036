package main

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/term"

	"github.com/streamsim/streamsim/internal/action"
	"github.com/streamsim/streamsim/internal/draw"
	"github.com/streamsim/streamsim/internal/event"
	"github.com/streamsim/streamsim/internal/value"
)

// askOnTerminal gets the answer to a prompt that is already on the screen.
// Anything but a clear yes cancels.
func (a *app) askOnTerminal(ctx context.Context, p event.Prompt) action.Action {
	if p.Kind == event.Form {
		return a.askFields(ctx, p)
	}
	line, _ := a.readLine(ctx, p.Labels[0]+"? [y/N] ", false)
	if answer := strings.ToLower(strings.TrimSpace(line)); answer == "y" || answer == "yes" {
		return action.Tap{Label: p.Labels[0]}
	}
	return action.Tap{Label: action.Cancel}
}

func (a *app) askFields(ctx context.Context, p event.Prompt) action.Action {
	values := value.NewObject()
	for _, field := range value.NewSchema(p.Schema).Properties() {
		label := cmp.Or(field.Schema.Keyword("title").Str(), field.Name)
		var labels []string
		for _, choice := range field.Schema.Choices() {
			labels = append(labels, choice.Label)
		}
		if labels != nil {
			label += " (" + strings.Join(labels, ", ") + ")"
		}
		if fallback := field.Schema.Keyword("default"); fallback.Exists() {
			label += " [" + fallback.Text() + "]"
		}
		line, ok := a.readLine(ctx, draw.SafeLine(label)+": ", slices.Contains(p.Sealed, field.Name))
		if !ok {
			return action.Tap{Label: action.Cancel}
		}
		values = values.With(field.Name, value.Loose(line))
	}
	return action.Fill{Values: values}
}

// readLine asks one question. It reports false at the end of input or of ctx,
// and leaves the terminal's echo on.
func (a *app) readLine(ctx context.Context, question string, sealed bool) (string, bool) {
	fd := int(a.stdin.Fd())
	if before, err := term.GetState(fd); err == nil {
		defer func() { _ = term.Restore(fd, before) }()
	}
	fmt.Fprint(a.stderr, question)
	lines := make(chan string, 1)
	go func() {
		defer close(lines)
		if sealed {
			if line, err := term.ReadPassword(fd); err == nil {
				lines <- string(line)
			}
		} else if line, err := bufio.NewReader(a.stdin).ReadString('\n'); err == nil {
			lines <- strings.TrimRight(line, "\r\n")
		}
	}()
	var line string
	var ok bool
	select {
	case line, ok = <-lines:
	case <-ctx.Done():
	}
	if sealed || !ok {
		fmt.Fprintln(a.stderr)
	}
	return line, ok
}
