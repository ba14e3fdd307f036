package model

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/sashabaranov/go-openai"
)

var (
	errNoKey      = errors.New("OPENAI_API_KEY is not set; set it, or set OPENAI_BASE_URL to a local endpoint such as http://localhost:11434/v1")
	errSilent     = errors.New("it was silent for five minutes")
	errUnfinished = errors.New("its answer ended before the reply did, or was not a stream of chat completions")
	errEndless    = errors.New("its reply passed the limit of 16 MiB")
)

// explain says what went wrong with the endpoint, and what to try.
func (c *Client) explain(err error) error {
	where := "the model's endpoint"
	if u, err := url.Parse(c.baseURL); err == nil && u.Host != "" {
		where += " at " + u.Host
	}
	var api *openai.APIError
	var plain *openai.RequestError
	var unreached *url.Error
	switch {
	case errors.As(err, &plain):
		return c.refused(where, plain.HTTPStatusCode, string(plain.Body))
	case errors.As(err, &api) && api.HTTPStatusCode != 0:
		return c.refused(where, api.HTTPStatusCode, api.Message)
	case errors.As(err, &unreached):
		return fmt.Errorf("%s could not be reached (%w); start it, or check OPENAI_BASE_URL", where, unreached.Err)
	default:
		return fmt.Errorf("%s failed: %w; ask again, or check OPENAI_BASE_URL", where, err)
	}
}

func (c *Client) refused(where string, status int, words string) error {
	fix := "ask again, or see its log"
	switch {
	case status == http.StatusUnauthorized && c.key == "":
		fix = "set OPENAI_API_KEY"
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		fix = "check OPENAI_API_KEY"
	case status == http.StatusNotFound:
		fix = fmt.Sprintf("check that it has a model called %s, and that OPENAI_BASE_URL ends in /v1", c.name)
	case status == http.StatusTooManyRequests:
		fix = "wait a moment and ask again, or check the account's quota"
	}
	if words = strings.Join(strings.Fields(words), " "); len(words) > 300 {
		words = strings.ToValidUTF8(words[:300], "") + "…"
	}
	return fmt.Errorf("%s answered %d %s (%s); %s", where, status, http.StatusText(status), words, fix)
}
