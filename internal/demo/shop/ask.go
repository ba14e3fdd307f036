package shop

import (
	"cmp"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A tool that needs the person runs twice. The first time it returns ask(…);
// the second time c.reply() has the answer. For a client from before
// 2026-07-28, the SDK turns that into an elicitation/create request.

// question is the key of a call's one input request.
const question = "question"

func ask(c call, p *mcp.ElicitParams) (answer, error) {
	var can *mcp.ElicitationCapabilities
	if caps := c.ClientCapabilities(); caps != nil {
		can = caps.Elicitation
	}
	if can == nil || (p.Mode == "url" && can.URL == nil) {
		return answer{}, &refusal{Code: "CANNOT_ASK", Message: "This app cannot show the form or link that this needs."}
	}
	return answer{ask: p}, nil
}

// reply is the person's answer, or nil if they have not been asked yet.
func (c call) reply() *mcp.ElicitResult {
	r, _ := c.Params.InputResponses[question].(*mcp.ElicitResult)
	return r
}

func declined(what string) error {
	return &refusal{Code: "DECLINED", Message: "The person closed the " + what + ", so nothing changed."}
}

const maxEngraving = 20

const engravingForm = `{
	"type": "object", "title": "Engraving", "required": ["text"],
	"properties": {
		"text": {"type": "string", "title": "Text", "minLength": 1, "maxLength": 20},
		"font": {"type": "string", "title": "Lettering", "default": "script", "oneOf": [
			{"const": "script", "title": "Flowing script"},
			{"const": "block", "title": "Block capitals"}
		]},
		"rush": {"type": "boolean", "title": "Ready by tomorrow", "default": false}
	}
}`

// engrave shows an ordinary form, which the app draws from its schema.
func (s *Shop) engrave(c call, args cartArgs) (answer, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	k, err := s.cartIn(c, args.CartID, open)
	reply := c.reply()
	switch {
	case err != nil:
		return answer{}, err
	case reply == nil:
		return ask(c, &mcp.ElicitParams{Mode: "form", Message: "What should we engrave?", RequestedSchema: json.RawMessage(engravingForm)})
	case reply.Action != "accept":
		return answer{}, declined("form")
	}
	words, _ := reply.Content["text"].(string)
	if n := utf8.RuneCountInString(words); n == 0 || n > maxEngraving {
		return answer{}, &refusal{"BAD_ARGUMENT", fmt.Sprintf("An engraving has 1 to %d characters.", maxEngraving), "text"}
	}
	font, _ := reply.Content["font"].(string)
	k.Engraving = fmt.Sprintf("“%s” in %s", words, cmp.Or(font, "script"))
	if reply.Content["rush"] == true {
		k.Engraving += ", by tomorrow"
	}
	return k.changed("The engraving is noted on the cart.", &notice{"Engraving: " + k.Engraving, "success"}), nil
}
