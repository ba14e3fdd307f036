package tui

import (
	"context"
	"sync"

	tea "charm.land/bubbletea/v2"
)

// inbox carries the host's events, and the end of each job, to the model in the
// order in which they happened. It neither blocks the host nor drops anything.
type inbox struct {
	mu      sync.Mutex
	waiting []tea.Msg
	ready   chan struct{}
}

func newInbox() *inbox { return &inbox{ready: make(chan struct{}, 1)} }

func (in *inbox) put(msg tea.Msg) {
	in.mu.Lock()
	in.waiting = append(in.waiting, msg)
	in.mu.Unlock()
	select {
	case in.ready <- struct{}{}:
	default:
	}
}

// take returns all that has arrived, so that a burst of events costs one frame.
func (in *inbox) take() []tea.Msg {
	in.mu.Lock()
	defer in.mu.Unlock()
	taken := in.waiting
	in.waiting = nil
	return taken
}

// mailMsg says that the inbox has something. The model takes it itself, so that
// nothing is in flight when the program ends.
type mailMsg struct{}

func (in *inbox) wait(ctx context.Context) tea.Cmd {
	return func() tea.Msg {
		select {
		case <-in.ready:
			return mailMsg{}
		case <-ctx.Done():
			return nil
		}
	}
}
