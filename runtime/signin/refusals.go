package signin

import (
	"context"
	"sync"
)

// Refusals remembers the logins that were turned down. Sessions that share one
// try a wrong password once between them, so that a run of many flows does not
// lock the account. The zero value is ready.
type Refusals struct {
	logins sync.Map // server, person and fields → *trial
}

// trial is the standing of one login. Until it is settled, one Session at a time may try it.
type trial struct {
	turn    chan struct{}
	settled chan struct{}
	refusal error // read once settled
}

// try runs a sign-in with the login, unless that was refused before. The
// sign-in reports whether its error was a refusal.
func (r *Refusals) try(ctx context.Context, login string, signIn func() (refused bool, err error)) error {
	found, _ := r.logins.LoadOrStore(login, &trial{turn: make(chan struct{}, 1), settled: make(chan struct{})})
	t, _ := found.(*trial)
	select {
	case <-ctx.Done():
		return ctx.Err()
	case t.turn <- struct{}{}:
		refused, err := signIn()
		if err != nil && !refused {
			<-t.turn
			return err
		}
		t.refusal = err
		close(t.settled)
		return err
	case <-t.settled:
	}
	if t.refusal != nil {
		return t.refusal
	}
	refused, err := signIn()
	if refused { // the password has changed since it worked
		r.logins.Store(login, &trial{settled: t.settled, refusal: err})
	}
	return err
}
