package shop

import (
	"maps"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// replyKey includes the person, so that nobody can read another's answer.
type replyKey struct{ person, tool, key string }

type reply struct {
	sync.Mutex // held while the write runs, so that a quick retry waits for it
	result     *mcp.CallToolResult
}

// once runs a write, unless its Idempotency-Key was seen before: then it
// returns the first result, with no second effect.
func (s *Shop) once(c call, write func() *mcp.CallToolResult) *mcp.CallToolResult {
	key := c.Extra.Header.Get("Idempotency-Key")
	if key == "" {
		return write()
	}
	stored, _ := s.replies.LoadOrStore(replyKey{c.who.Username, c.Params.Name, key}, &reply{})
	r := stored.(*reply)
	r.Lock()
	defer r.Unlock()
	if r.result == nil {
		res := write()
		if res.IsError || res.InputRequests != nil {
			return res // nothing has happened yet, so the key stays free
		}
		r.result = res
	}
	// The SDK writes to the result that it is given.
	res := *r.result
	res.Meta = maps.Clone(res.Meta)
	return &res
}
