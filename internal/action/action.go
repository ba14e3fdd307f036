// Package action owns the closed set of things that can be asked of the host.
// The terminal app, a flow, the call command and a model all use these, so a
// recording is a list of actions written down.
package action

import (
	"time"

	"github.com/streamsim/streamsim/internal/value"
)

// Action is one of the types in this package.
type Action interface{ action() }

// The labels that an open prompt offers.
const (
	Confirm = "Confirm"
	Cancel  = "Cancel"
	Decline = "Decline"
	Open    = "Open"
)

// Call is the model calling a tool, named "tool" or "server/tool".
type Call struct {
	Tool string
	// Args is an object, or absent. Its value.Loose scalars take their types
	// from the tool's schema.
	Args value.Value
	// Raw fills no handles and checks no arguments. Gates still hold.
	Raw bool
}

// Say is the person speaking, with no model running.
type Say struct{ Text string }

// Ask is the person speaking, and the seated model answering.
type Ask struct{ Text string }

// Tap answers the open prompt, or taps a chip or the newest button of a label.
type Tap struct {
	Label string
	// On, if set, looks only at cards whose title or subtitle contains it.
	On string
	// Card, if set, is the ID of the very card that was clicked. The host turns
	// it into the On that finds the same button, in the action that it echoes.
	Card int
}

// Fill submits the open form.
type Fill struct {
	// Values is an object, typed like Call.Args.
	Values value.Value
}

// Attach is the person picking a file.
type Attach struct{ Path string }

// Scan is the person scanning a code.
type Scan struct{ Code string }

// As switches to another person's sign-in, tool list and chat.
type As struct{ Person string }

// NewChat starts this person's chat afresh.
type NewChat struct{}

// SignOut drops this person's tokens, so that the next request meets a 401.
type SignOut struct{}

// Advance moves the host's clock.
type Advance struct{ By time.Duration }

// Resend sends the chat's last write again, with the same Idempotency-Key.
type Resend struct{}

func (Call) action()    {}
func (Say) action()     {}
func (Ask) action()     {}
func (Tap) action()     {}
func (Fill) action()    {}
func (Attach) action()  {}
func (Scan) action()    {}
func (As) action()      {}
func (NewChat) action() {}
func (SignOut) action() {}
func (Advance) action() {}
func (Resend) action()  {}
