package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/streamsim/streamsim/internal/draw"
)

// The exit codes.
const (
	exitOK          = 0
	exitFailed      = 1 // an expectation, a call or the review
	exitUsage       = 2 // also a bad file
	exitUnreachable = 3 // also a failed sign-in
	exitInterrupted = 130
)

// exitError ends a command with a code. Any other error is bad usage or a bad file.
type exitError struct {
	code int
	err  error
}

// exitWith returns the error that ends a command with code. err is nil where the
// command has already said why.
func exitWith(code int, err error) error {
	if code == exitOK {
		return err
	}
	return &exitError{code, err}
}

func (e *exitError) Error() string { return fmt.Sprintf("exit %d: %v", e.code, e.err) }

// exit prints a command's error, masked, and returns the exit code.
func (a *app) exit(ctx context.Context, err error) int {
	code := exitOK
	var coded *exitError
	if errors.As(err, &coded) {
		code, err = coded.code, coded.err
	} else if err != nil {
		code = exitUsage
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		fmt.Fprintln(a.stderr, "streamsim:", draw.Safe(a.mask.Text(err.Error())))
	}
	if ctx.Err() != nil {
		return exitInterrupted
	}
	return code
}
