package main

import (
	"errors"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/streamsim/streamsim/internal/demo"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"streamsim": main})
}

// TestScripts plays each scenario in a fresh home. Beside testscript's own
// commands, a scenario has:
//
//	shop [-flawed] [DIR]  starts the demo shop, sets $SHOP to its URL, and writes its files to DIR
//	exits CODE ARG...     runs streamsim, which must exit with CODE
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata/script",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("STREAMSIM_HOME", filepath.Join(env.WorkDir, ".state"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"shop": startShop, "exits": exits},
	})
}

func startShop(ts *testscript.TestScript, _ bool, args []string) {
	flawed := len(args) > 0 && args[0] == "-flawed"
	if flawed {
		args = args[1:]
	}
	shop, err := demo.Start(demo.Options{Flawed: flawed})
	ts.Check(err)
	ts.Defer(func() { _ = shop.Close() })
	ts.Setenv("SHOP", shop.URL())
	if len(args) > 0 {
		ts.Check(shop.WriteFiles(ts.MkAbs(args[0])))
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exited interface{ ExitCode() int }
	if err := ts.Exec("streamsim", args[1:]...); errors.As(err, &exited) {
		got = exited.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("streamsim exited with %d, want %s", got, args[0])
	}
}
