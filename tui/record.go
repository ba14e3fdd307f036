package tui

import (
	"github.com/streamsim/streamsim/internal/action"
	"github.com/streamsim/streamsim/runtime"
)

type recording struct{}

func (s *session) record(a action.Action, step *runtime.Step) {}
func (s *session) save(path string) job                       { return job{} }
