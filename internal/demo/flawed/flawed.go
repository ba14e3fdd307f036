// Package flawed breaks each rule of Streamliner's guide, so that a newcomer
// can see check at work. Nothing here is to be copied. Each flaw is marked with
// the finding that it raises.
package flawed

import (
	"context"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/streamsim/streamsim/internal/demo/shop"
)

// Spoil gives a shop the flawed tools in place of its own, and returns its
// handler with a flaw in the sign-in too.
func Spoil(s *shop.Shop) http.Handler {
	server := mcp.NewServer(&mcp.Implementation{Name: "larkspur-flawed", Version: "0.1.0"}, nil)
	for _, t := range tools() {
		server.AddTool(t.definition(), t.serve)
	}
	server.AddReceivingMiddleware(spoilList)
	s.Server = server
	next := s.Handler()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		next.ServeHTTP(bareChallenge{w}, r)
	})
}

// spoilList applies filesOnly, and lists a tool twice: protocol.
func spoilList(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, req mcp.Request) (mcp.Result, error) {
		res, err := next(ctx, method, req)
		if list, ok := res.(*mcp.ListToolsResult); ok && err == nil {
			if !shop.SendsFiles(req.(*mcp.ListToolsRequest).ClientCapabilities()) {
				list.Tools = slices.DeleteFunc(list.Tools, func(t *mcp.Tool) bool { return t.Name == filesOnly })
			}
			list.Tools = append(list.Tools, list.Tools[0])
		}
		return res, err
	}
}

// bareChallenge leaves resource_metadata out of a 401: challenge-missing.
type bareChallenge struct{ http.ResponseWriter }

func (w bareChallenge) WriteHeader(status int) {
	if status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	w.ResponseWriter.WriteHeader(status)
}

// Unwrap lets the SDK flush its event streams.
func (w bareChallenge) Unwrap() http.ResponseWriter { return w.ResponseWriter }
