package weburl

import (
	"net/url"
	"testing"
)

func TestOrigin(t *testing.T) {
	for address, want := range map[string]string{
		"http://Shop.example:80/mcp":   "http://shop.example",
		"http://shop.example:/mcp":     "http://shop.example",
		"https://ana:pw@shop.example":  "https://shop.example",
		"https://shop.example:443/a?b": "https://shop.example",
		"http://shop.example:443":      "http://shop.example:443",
		"http://shop.example:8080":     "http://shop.example:8080",
		"http://[::80]":                "http://[::80]",
	} {
		u, err := url.Parse(address)
		if err != nil || Origin(u) != want {
			t.Errorf("%s has the origin %s, want %s (%v)", address, Origin(u), want, err)
		}
	}
}

func TestPlain(t *testing.T) {
	if got := Plain("https://ana:pw@shop.example/mcp?key=k#t"); got != "https://shop.example/mcp" {
		t.Errorf("got %s", got)
	}
}
