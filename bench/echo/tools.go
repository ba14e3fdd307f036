package main

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func newServer(tools int, files bool) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "echo", Version: "1"}, nil)
	listed := 0
	add := func(name, properties string, answer func(context.Context, arguments) (*mcp.CallToolResult, error)) {
		listed++
		server.AddTool(&mcp.Tool{
			Name:        name,
			Description: "Answers the benchmark, and changes nothing.",
			InputSchema: json.RawMessage(`{"type":"object","properties":{` + properties + `}}`),
			Annotations: &mcp.ToolAnnotations{ReadOnlyHint: true},
		}, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var args arguments
			if err := json.Unmarshal(request.Params.Arguments, &args); err != nil && len(request.Params.Arguments) > 0 {
				return nil, err
			}
			return answer(ctx, args)
		})
	}
	const n = `"n":{"type":"integer"}`
	add("echo", n+`,"text":{"type":"string"}`, echo)
	add("wait", n, wait)
	add("rows", n, rows)
	if files {
		add("fetch", n+`,"text":{"type":"string","format":"uri"}`, fetch)
		add("upload", n+`,"text":{"type":"string","contentEncoding":"base64"}`, upload)
	}
	for listed < tools {
		add(fmt.Sprintf("item_%05d_get", listed), n+`,"text":{"type":"string","description":"What to look for."},"order":{"enum":["new","old"]}`, echo)
	}
	return server
}

// arguments are those of every tool.
type arguments struct {
	Text string `json:"text"`
	N    int64  `json:"n"`
}

func answer(text string, data any) (*mcp.CallToolResult, error) {
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}, StructuredContent: data}, nil
}

func echo(_ context.Context, args arguments) (*mcp.CallToolResult, error) {
	return answer("Echo: "+args.Text, args)
}

// wait answers after N milliseconds.
func wait(ctx context.Context, args arguments) (*mcp.CallToolResult, error) {
	time.Sleep(time.Duration(args.N) * time.Millisecond)
	return echo(ctx, args)
}

// rows answers with a table of N bytes, or a row more.
func rows(_ context.Context, args arguments) (*mcp.CallToolResult, error) {
	table := []byte(`{"rows":[{"id":0}`)
	for id := 1; int64(len(table)) < args.N; id++ {
		table = fmt.Appendf(table, `,{"id":%d,"sku":"R-%06[1]d","name":"Solitaire ring, white gold","price":4850.25,"inStock":true}`, id)
	}
	return answer("Here are the rows.", json.RawMessage(append(table, "]}"...)))
}

// fetch reads the link in Text, which must hold N bytes.
func fetch(_ context.Context, args arguments) (*mcp.CallToolResult, error) {
	if !strings.HasPrefix(args.Text, "http://127.0.0.1:") {
		return nil, fmt.Errorf("%q is no link on loopback", args.Text)
	}
	response, err := http.Get(args.Text)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return receive(response.Body, args.N)
}

// upload reads the base64 in Text, which must hold N bytes.
func upload(_ context.Context, args arguments) (*mcp.CallToolResult, error) {
	return receive(base64.NewDecoder(base64.StdEncoding, strings.NewReader(args.Text)), args.N)
}

func receive(file io.Reader, want int64) (*mcp.CallToolResult, error) {
	got, err := io.Copy(io.Discard, file)
	if err != nil {
		return nil, err
	}
	if got != want {
		return nil, fmt.Errorf("received %d bytes of %d", got, want)
	}
	return answer("Received.", nil)
}
