// Command mcpgo is a small stock server on mark3labs/mcp-go, for the flows beside
// it. It serves stdio, or with -http a free port on loopback, whose URL it prints.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
)

func main() {
	overHTTP := flag.Bool("http", false, "serve streamable HTTP")
	flag.Parse()
	if err := serve(newServer(), *overHTTP); err != nil {
		log.Fatal(err)
	}
}

func serve(s *server.MCPServer, overHTTP bool) error {
	if !overHTTP {
		return server.ServeStdio(s)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("http://%s/mcp\n", listener.Addr())
	return http.Serve(listener, server.NewStreamableHTTPServer(s))
}

func newServer() *server.MCPServer {
	s := server.NewMCPServer("stock", "1.0.0", server.WithToolCapabilities(true), server.WithElicitation(), server.WithPaginationLimit(2))
	read := func(name string, options ...mcp.ToolOption) mcp.Tool {
		return mcp.NewTool(name, append(options, mcp.WithReadOnlyHintAnnotation(true), mcp.WithDestructiveHintAnnotation(false))...)
	}
	stock := &stock{}
	s.AddTool(read("stock_open"), stock.open)
	s.AddTool(read("stock_count"), count)
	s.AddTool(read("stock_label"), label)
	// The library's default annotations mark a tool destructive.
	s.AddTool(mcp.NewTool("stock_take", mcp.WithInputSchema[takeArgs]()), mcp.NewTypedToolHandler(stock.take))
	return s
}

// stock holds what is left of each lot that stock_open made.
type stock struct {
	mu   sync.Mutex
	left []int
}

// firstLot is an id that a float64 cannot hold.
const firstLot = 9007199254740993

type lot struct {
	ID   int64  `json:"lot"`
	SKU  string `json:"sku"`
	Left int    `json:"left"`
}

func (s *stock) open(context.Context, mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	opened := lot{ID: firstLot + 2*int64(len(s.left)), SKU: "00123", Left: 5}
	s.left = append(s.left, opened.Left)
	result := mcp.NewToolResultStructured(opened, "Opened a lot.")
	result.Meta = mcp.NewMetaFromMap(map[string]any{"com.manolab.streamline/ui": map[string]any{
		"chat":   map[string]any{"set": map[string]any{"lot": opened.ID, "sku": opened.SKU}},
		"notice": map[string]any{"text": "The lot is open.", "tone": "success"},
	}})
	return result, nil
}

type takeArgs struct {
	Lot int64  `json:"lot"`
	SKU string `json:"sku"`
}

func (s *stock) take(_ context.Context, _ mcp.CallToolRequest, args takeArgs) (*mcp.CallToolResult, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	at := (args.Lot - firstLot) / 2
	if args.Lot%2 == 0 || at < 0 || at >= int64(len(s.left)) {
		return mcp.NewToolResultErrorf("There is no lot %d.", args.Lot), nil
	}
	s.left[at]--
	return mcp.NewToolResultStructured(lot{ID: args.Lot, SKU: args.SKU, Left: s.left[at]}, "Took one."), nil
}

func count(ctx context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	const trays = 3
	for tray := 1; tray <= trays && request.Params.Meta != nil; tray++ {
		progress := map[string]any{"progressToken": request.Params.Meta.ProgressToken, "progress": tray, "total": trays}
		if err := server.ServerFromContext(ctx).SendNotificationToClient(ctx, "notifications/progress", progress); err != nil {
			return nil, err
		}
		time.Sleep(100 * time.Millisecond)
	}
	return mcp.NewToolResultText("Counted."), nil
}

// label asks for input, which the library does in the client's protocol era.
func label(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if answer := server.ElicitationResponse(request.Params.InputResponses, "label"); answer != nil {
		return mcp.NewToolResultText(fmt.Sprintf("%s: %v", answer.Action, answer.Content)), nil
	}
	return server.NewInputRequestBuilder("asked").Elicit("label", mcp.ElicitationParams{
		Mode:    mcp.ElicitationModeForm,
		Message: "What goes on the label?",
		RequestedSchema: map[string]any{
			"type":     "object",
			"required": []string{"text"},
			"properties": map[string]any{
				"text":   map[string]any{"type": "string"},
				"copies": map[string]any{"type": "integer", "default": 2},
			},
		},
	}).ToolResult(), nil
}
