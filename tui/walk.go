package tui

import (
	tea "charm.land/bubbletea/v2"
	"github.com/streamsim/streamsim/internal/action"
	"github.com/streamsim/streamsim/internal/draw"
)

type walk struct{}

func (m *model) walkAnswer(a action.Action) tea.Cmd { return nil }
func (m *model) walkKey(a tea.KeyPressMsg) tea.Cmd  { return nil }
func (m *model) walkView(w, h int) []row            { return nil }
func (w *walk) paste(string)                        {}
func (w *walk) keys() []binding                     { return nil }
func (w *walk) introduction() string                { return "" }
func (w *walk) reminder(int) []draw.Line            { return nil }
