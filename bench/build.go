package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

const module = "github.com/streamsim/streamsim"

// A program is the first word of a timed command.
type program string

const (
	streamsim program = "streamsim"
	bare      program = "bare"
	echo      program = "echo"
	inspector program = "inspector"
)

// programs holds the words that start each program that could be built.
type programs map[program][]string

//go:embed package.json
var packageJSON []byte

// build builds the Go programs as a release is built, and installs Inspector if
// it is wanted and can run here.
func build(ctx context.Context, dir string, withInspector bool) (programs, error) {
	fmt.Fprintln(os.Stderr, "Building…")
	cmd := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", dir, module+"/cmd/streamsim", module+"/bench/bare", module+"/bench/echo")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("go build: %w\n%s", err, output)
	}
	built := programs{}
	for _, name := range []program{streamsim, bare, echo} {
		path, err := exec.LookPath(filepath.Join(dir, string(name)))
		if err != nil {
			return nil, err
		}
		built[name] = []string{path}
	}
	if !withInspector {
		return built, nil
	}
	if nodeVersion(ctx) < 22 {
		fmt.Print("MCP Inspector is skipped: it needs Node 22 or later on PATH.\n\n")
		return built, nil
	}
	script, err := installInspector(ctx, dir)
	built[inspector] = []string{"node", script, "--cli"}
	return built, err
}

// nodeVersion returns Node's major version, or 0 without Node.
func nodeVersion(ctx context.Context) int {
	output, _ := exec.CommandContext(ctx, "node", "-p", "parseInt(process.versions.node)").Output()
	major, _ := strconv.Atoi(strings.TrimSpace(string(output)))
	return major
}

// installInspector returns the script behind the mcp-inspector command. Running
// it directly leaves npx's own start-up out of the figures.
func installInspector(ctx context.Context, dir string) (string, error) {
	if err := os.WriteFile(filepath.Join(dir, "package.json"), packageJSON, 0o600); err != nil {
		return "", err
	}
	cmd := exec.CommandContext(ctx, "npm", "install", "--no-audit", "--no-fund", "--no-package-lock", "--ignore-scripts")
	cmd.Dir = dir
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("npm install: %w\n%s", err, output)
	}
	return filepath.Join(dir, "node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js"), nil
}
