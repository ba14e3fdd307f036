package streamline

import (
	"errors"
	"fmt"
	"net/url"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/streamsim/streamsim/internal/yamlfile"
)

var (
	serverKeys = []string{"url", "command", "env", "cwd", "headers", "timeout", "protocol", "oauth", "reauthOn", "people"}
	oauthKeys  = []string{"clientId", "clientSecret", "clientIdUrl", "redirectUrl", "scopes"}
	personKeys = []string{"login", "token", "env"}
	revisions  = []string{"2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"}
)

func (r *reader) server(name string, n yamlfile.Node) {
	n = n.Named("server " + name)
	switch {
	case name == "" || strings.ContainsAny(name, "/*"):
		n.FailKey("a server's name cannot be empty, or hold / or *", "a tool is named server/tool")
	case !n.IsMap():
		n.Fail("server "+name+" needs a url or a command", "as in shop: {url: http://127.0.0.1:8080/mcp}")
	case n.Get("args").Given():
		n.Get("args").FailKey("a command's arguments go in its list", "as in command: [node, server.js]")
	}
	n.Keys(serverKeys...)
	remote := n.Get("url").Exists()
	if remote == n.Get("command").Exists() {
		n.FailKey("server "+name+" needs either a url or a command", "")
	}
	s := Server{Name: name, Timeout: r.filled(n.Get("timeout")).Duration(), Protocol: r.filled(n.Get("protocol")).Word(revisions...)}
	var g gaps
	g.credentials = r.apart(func() {
		s.Headers, s.Env = r.headers(only(remote, n.Get("headers"))), r.env(only(!remote, n.Get("env")))
		s.OAuth = r.oauth(only(remote, n.Get("oauth")).Keys(oauthKeys...))
	})
	for person, credentials := range n.Get("people").Entries() {
		s.People = append(s.People, r.person(person, credentials.Named("person "+person).Keys(personKeys...), remote))
	}
	g.address = r.apart(func() {
		s.URL, s.Command = r.url(n.Get("url")), r.command(n.Get("command"))
		if cwd := only(!remote, n.Get("cwd")); !remote {
			s.Dir = r.path(cwd)
		}
	})
	s.ReauthOn = r.texts(n.Get("reauthOn"))
	r.line.Servers, r.gaps = append(r.line.Servers, s), append(r.gaps, g)
}

// only refuses a key that the other kind of server takes.
func only(fits bool, n yamlfile.Node) yamlfile.Node {
	if n.Exists() && !fits {
		n.FailKey("this key does nothing for this kind of server",
			"a url takes headers, oauth, login and token; a command takes env and cwd")
	}
	return n
}

func (r *reader) url(n yamlfile.Node) string {
	var text string
	if unset := r.apart(func() { text = r.text(n) }); unset != nil {
		if r.unset == nil {
			r.unset = unset
		}
		return ""
	}
	r.keep(secretsInURL(text)...)
	if err := checkURL(text); n.Exists() && err != nil {
		n.Fail(err.Error(), "")
	}
	return text
}

// checkURL does not quote the URL, which may hold a secret.
func checkURL(text string) error {
	if u, err := url.Parse(text); err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Hostname() == "" {
		return errors.New("a URL must start with http:// or https:// and name a host, as in http://127.0.0.1:8080/mcp")
	}
	return nil
}

func (r *reader) command(n yamlfile.Node) []string {
	if n.Exists() && !n.IsList() && strings.Contains(n.Text(), " ") {
		n.Fail("a command with arguments is a list, since no shell splits it", "as in command: [node, server.js]")
	}
	command := r.texts(n)
	r.keep(secretsInCommand(command)...)
	if n.Exists() && r.unset == nil && (len(command) == 0 || command[0] == "") {
		n.Fail("the command is empty", "as in command: [node, server.js]")
	}
	return command
}

func (r *reader) oauth(n yamlfile.Node) OAuth {
	get := func(key string) yamlfile.Node {
		if items := n.Get(key).OneOrMore(); len(items) == 1 && items[0].Text() == "…" { // a blank that was not filled in
			return yamlfile.Node{}
		}
		return n.Get(key)
	}
	o := OAuth{
		ClientID: r.text(get("clientId")), ClientSecret: r.text(get("clientSecret")),
		ClientIDURL: r.url(get("clientIdUrl")), RedirectURL: r.url(get("redirectUrl")),
		Scopes: r.scopes(get("scopes")),
	}
	r.keep(o.ClientSecret)
	return o
}

func (r *reader) scopes(n yamlfile.Node) (scopes []string) {
	for _, text := range r.texts(n) {
		scopes = append(scopes, strings.Fields(text)...)
	}
	return scopes
}

func (r *reader) person(name string, n yamlfile.Node, remote bool) Person {
	p := Person{Name: name}
	if n.Get("login").Exists() && n.Get("token").Exists() {
		n.Get("token").FailKey("a person has a login or a token, not both", "")
	}
	unset := r.apart(func() {
		p.Login = r.pairs(only(remote, n.Get("login")), secretsInLogin)
		p.Env = r.env(only(!remote, n.Get("env")))
		token := only(remote, n.Get("token"))
		p.Token = strings.TrimPrefix(strings.TrimSpace(r.text(token)), "Bearer ")
		r.keep(p.Token)
		if r.unset == nil && token.Given() && p.Token == "" { // as CI gives a secret that it lacks
			r.unset = r.file.Quote(token.Pos(), "the token of "+name+" is empty", "give it a value, then try again")
		}
	})
	if unset != nil {
		return Person{Name: name, Unset: unset}
	}
	return p
}

func (r *reader) env(n yamlfile.Node) map[string]string { return r.pairs(n, secretsInPair) }

func (r *reader) headers(n yamlfile.Node) map[string]string {
	headers := r.pairs(n, secretsInPair)
	for name, header := range n.Entries() {
		headers[name] = strings.TrimSpace(headers[name])
		if err := checkHeader(name, headers[name]); err != nil {
			header.FailKey(err.Error(), "")
		}
	}
	return headers
}

func checkHeader(name, text string) error {
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return errors.New("a header's name may hold only letters, digits and a few marks such as -")
	case !httpguts.ValidHeaderFieldValue(text):
		return fmt.Errorf("the header %s holds a line break or a control character", name)
	default:
		return nil
	}
}

func (r *reader) pairs(n yamlfile.Node, secrets func(name, text string) []string) map[string]string {
	var pairs map[string]string
	for name, member := range n.Entries() {
		if pairs == nil {
			pairs = map[string]string{}
		}
		pairs[name] = r.text(member)
		r.keep(secrets(name, pairs[name])...)
	}
	return pairs
}
