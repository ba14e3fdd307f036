package testserver_test

import (
	"os/exec"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/streamsim/streamsim/internal/testserver"
)

func TestTheOfficialClientUnderstandsIt(t *testing.T) {
	for name, opts := range map[string]testserver.Options{
		"modern": {PageSize: 1}, "modern SSE": {SSE: true}, "legacy": {Legacy: true}, "legacy SSE": {Legacy: true, SSE: true},
	} {
		for _, over := range []string{"HTTP", "stdio"} {
			t.Run(name+" over "+over, func(t *testing.T) {
				srv := opts.Start(t, testserver.Read("a", testserver.Echo), testserver.Write("b", testserver.Text("done")))
				var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: srv.URL}
				if over == "stdio" {
					command := srv.Command()
					transport = &mcp.CommandTransport{Command: exec.Command(command[0], command[1:]...)}
				}
				session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
				if err != nil {
					t.Fatal(err)
				}
				defer session.Close()
				for tool, err := range session.Tools(t.Context(), nil) {
					if err != nil {
						t.Fatal(err)
					}
					if _, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool.Name, Arguments: map[string]int{"n": 1}}); err != nil {
						t.Fatal(err)
					}
				}
				if calls := srv.Calls(); len(calls) != 2 || calls[1].Tool != "b" || calls[1].Args != `{"n":1}` {
					t.Errorf("recorded %+v", calls)
				}
			})
		}
	}
}
