package model

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/sashabaranov/go-openai"
)

// maxReply bounds a reply that never ends.
const maxReply = 16 << 20

// draft is a tool call whose fragments are still arriving.
type draft struct {
	index     int
	id, name  string
	arguments strings.Builder
}

// read puts a streamed reply together. A stream that breaks off gives no calls,
// since half of an argument list may still be valid JSON.
func (c *Client) read(stream *openai.ChatCompletionStream, reply *Reply, heard func(), onText func(string)) error {
	var text strings.Builder
	var drafts []*draft
	finished, size := false, 0
	for size <= maxReply {
		chunk, err := stream.Recv()
		switch {
		case errors.Is(err, io.EOF) && finished:
			reply.Message = Message{Role: Assistant, Text: text.String(), Calls: c.finish(drafts)}
			return nil
		case errors.Is(err, io.EOF):
			return errUnfinished
		case err != nil:
			return err
		}
		heard()
		if chunk.Usage != nil {
			reply.InputTokens, reply.OutputTokens = chunk.Usage.PromptTokens, chunk.Usage.CompletionTokens
		}
		if size++; len(chunk.Choices) == 0 {
			continue
		}
		choice := chunk.Choices[0]
		finished = finished || choice.FinishReason != ""
		if piece := choice.Delta.Content + choice.Delta.Refusal; piece != "" {
			size += len(piece)
			text.WriteString(piece)
			onText(piece)
		}
		for _, fragment := range choice.Delta.ToolCalls {
			size += len(fragment.Function.Arguments)
			drafts = addFragment(drafts, fragment)
		}
	}
	return errEndless
}

// addFragment goes by index, as the API says, and by id too: some endpoints
// give every call the index 0, or none.
func addFragment(drafts []*draft, fragment openai.ToolCall) []*draft {
	var d *draft
	for _, earlier := range drafts {
		sameIndex := fragment.Index == nil || *fragment.Index == earlier.index
		if sameIndex && (fragment.ID == earlier.id || fragment.ID == "") {
			d = earlier
		}
	}
	if d == nil || fragment.ID == "" && fragment.Index == nil && fragment.Function.Name != "" {
		d = &draft{index: *cmp.Or(fragment.Index, new(int)), id: fragment.ID}
		drafts = append(drafts, d)
	}
	if d.name != fragment.Function.Name {
		d.name += fragment.Function.Name
	}
	d.arguments.WriteString(fragment.Function.Arguments)
	return drafts
}

func (c *Client) finish(drafts []*draft) []Call {
	var calls []Call
	for _, d := range drafts {
		if d.id == "" {
			c.calls++
			d.id = fmt.Sprint("call_", c.calls)
		}
		calls = append(calls, Call{ID: d.id, Tool: c.names.forHost(d.name), Arguments: d.arguments.String()})
	}
	return calls
}
