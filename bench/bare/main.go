// Command bare is the benchmark's yardstick: the least that a go-sdk client can
// do to call a tool. It imports nothing of streamsim.
//
//	bare [-calls N] [-list] [-tool NAME] [-args JSON] URL|COMMAND…
package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os/exec"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func main() {
	calls := flag.Int("calls", 1, "how many calls to make, one after another")
	list := flag.Bool("list", false, "list the tools first")
	tool := flag.String("tool", "echo", "the tool to call")
	args := flag.String("args", `{"text":"hello","n":1}`, "its arguments")
	flag.Parse()
	if err := run(context.Background(), flag.Args(), *list, *calls, &mcp.CallToolParams{Name: *tool, Arguments: json.RawMessage(*args)}); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, server []string, list bool, calls int, call *mcp.CallToolParams) error {
	if len(server) == 0 {
		return flag.ErrHelp
	}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: server[0]}
	if !strings.HasPrefix(server[0], "http://") {
		transport = &mcp.CommandTransport{Command: exec.Command(server[0], server[1:]...)}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bare", Version: "1"}, nil).Connect(ctx, transport, nil)
	if err != nil {
		return err
	}
	defer session.Close()
	if list {
		for _, err := range session.Tools(ctx, nil) {
			if err != nil {
				return err
			}
		}
	}
	for range calls {
		result, err := session.CallTool(ctx, call)
		if err != nil {
			return err
		}
		if result.IsError {
			return fmt.Errorf("%s failed", call.Name)
		}
	}
	return nil
}
