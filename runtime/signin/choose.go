package signin

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/streamsim/streamsim/internal/secret"
)

// move is the next request of a scripted sign-in.
type move struct {
	method    string
	url       *url.URL
	values    url.Values // nil unless it submits a form
	multipart bool
	typed     []field // the login fields in values
}

func follow(u *url.URL) *move { return &move{method: http.MethodGet, url: u} }

// intent is how surely a button or link leads on with the sign-in.
type intent int

const (
	backsOut intent = iota
	unclear
	goesOn
	consents
	picksPerson
	named // by the person's login
)

// intentOf reads the words of a button. Backing out wins, as in "Don't allow".
func intentOf(label string) intent {
	found := unclear
	for _, word := range words(label) {
		switch word {
		case "deny", "denied", "cancel", "decline", "reject", "refuse", "abort", "no", "not", "don", "false", "back", "logout", "out",
			"forgot", "reset", "resend", "register", "signup", "up", "create", "another", "different", "switch":
			return backsOut
		case "allow", "approve", "accept", "authorize", "authorise", "agree", "grant", "yes", "consent":
			found = consents
		case "continue", "confirm", "next", "proceed", "ok", "submit", "login", "log", "sign", "signin", "verify", "default":
			found = max(found, goesOn)
		}
	}
	return found
}

func words(label string) []string {
	return strings.FieldsFunc(strings.ToLower(label), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// chooser decides what a person would do on a page. It does no I/O.
type chooser struct {
	person string
	login  map[string]string
	sent   map[string]bool // login fields that earlier pages took
}

// choose returns the next move, or nil and the fields that the page asks for and the login lacks.
func (c chooser) choose(p *page) (next *move, lacking []string) {
	var best *filled
	var plain []*filled
	for _, f := range p.forms {
		switch f := c.fill(f); {
		case len(f.typed) == 0:
			plain = append(plain, f)
		case best == nil || f.better(best):
			best = f
		}
	}
	if best != nil {
		return c.logIn(best)
	}
	for _, f := range plain {
		if f.password || slices.ContainsFunc(f.open, identifies) {
			return nil, f.open // the other buttons of a login page lead to other providers
		}
	}
	if next := c.press(plain, p.links); next != nil {
		return next, nil
	}
	for _, f := range plain {
		lacking = append(lacking, f.open...)
	}
	if len(lacking) == 0 && p.refresh != nil {
		return follow(p.refresh), nil
	}
	return nil, lacking
}

// identifies reports whether a field's name says that it asks who is signing in.
func identifies(name string) bool {
	return slices.ContainsFunc(secret.Words(name), func(word string) bool {
		return slices.Contains([]string{"user", "username", "email", "login", "identifier", "phone"}, word)
	})
}

// filled is a form with the login typed into it.
type filled struct {
	*form
	values   url.Values
	typed    []field
	open     []string // fields that a person could fill and that are still empty
	blocked  bool     // one of them is required
	password bool
}

func (c chooser) fill(f *form) *filled {
	out := &filled{form: f, values: url.Values{}}
	for _, field := range f.fields {
		if value, ok := c.login[field.name]; ok && field.kind != hiddenField {
			field.set(value)
			out.typed = append(out.typed, field)
		} else if field.kind != hiddenField && (!field.on || field.value == "") && (field.required || field.kind == textField || field.kind == passwordField) {
			out.open = append(out.open, field.name)
			out.blocked = out.blocked || field.required || field.kind == passwordField
		}
		if field.on {
			out.values.Add(field.name, field.value)
		}
		out.password = out.password || field.kind == passwordField
	}
	return out
}

func (f *field) set(value string) {
	if f.kind == checkField {
		f.on = value == f.value || slices.Contains([]string{"true", "yes", "on", "1"}, strings.ToLower(value))
		return
	}
	f.value, f.on = value, true
	byLabel := slices.IndexFunc(f.options, func(o option) bool { return strings.EqualFold(o.label, value) })
	if byLabel >= 0 && !slices.ContainsFunc(f.options, func(o option) bool { return o.value == value }) {
		f.value = f.options[byLabel].value
	}
}

// better prefers the form that takes most of the login and asks for least besides,
// which tells signing in from signing up and from a forgotten password.
func (f *filled) better(other *filled) bool {
	return cmp.Or(len(f.typed)-len(other.typed), len(other.open)-len(f.open)) > 0
}

// logIn submits the form that takes the login, unless that would waste a try of the password.
func (c chooser) logIn(f *filled) (*move, []string) {
	unused := false
	for name := range c.login {
		unused = unused || !c.sent[name] && !f.values.Has(name) && !secretField(name)
	}
	if f.blocked || f.password && unused && len(f.open) > 0 {
		return nil, f.open
	}
	// Of equals the first, which is the one that Enter presses.
	var press button
	most := intent(-1)
	for _, b := range f.buttons {
		if i := c.intent(b); i > most {
			press, most = b, i
		}
	}
	return f.submit(press), nil
}

// press picks the one button or link that plainly leads on. Between equals it
// picks none: a guess could sign in as someone else.
func (c chooser) press(forms []*filled, links []link) *move {
	var best func() *move
	var bestOutcome string
	most, tie := backsOut, false
	offer := func(i intent, outcome string, m func() *move) {
		if i > most {
			best, bestOutcome, most, tie = m, outcome, i, false
		} else if i == most && outcome != bestOutcome {
			tie = true
		}
	}
	for _, f := range forms {
		if len(f.buttons) == 0 && len(f.open) == 0 && len(f.values) > 0 { // a script would submit it on load
			offer(unclear, f.outcome(button{}), func() *move { return f.submit(button{}) })
		}
		for _, b := range f.buttons {
			if i := c.intent(b); !f.blocked && (len(f.open) == 0 || i >= consents) {
				offer(i, f.outcome(b), func() *move { return f.submit(b) })
			}
		}
	}
	for _, l := range links {
		// Only a bare "Allow" or "Continue": longer links lead to terms and help.
		if i := intentOf(l.label); len(forms) == 0 && i >= goesOn && len(words(l.label)) <= 2 {
			offer(i, l.url.String(), func() *move { return follow(l.url) })
		}
	}
	if best == nil || tie {
		return nil
	}
	return best()
}

func (c chooser) intent(b button) intent {
	if value, ok := c.login[b.name]; ok && (value == b.value || strings.EqualFold(value, b.label)) {
		return named
	}
	// The label decides; the markup speaks for a label in another language.
	i := intentOf(b.label)
	for _, markup := range []string{b.value, b.name} {
		if i == unclear {
			i = intentOf(markup)
		}
	}
	person := strings.ToLower(c.person)
	if i != backsOut && person != "" && person != "me" && (strings.EqualFold(b.value, person) || slices.Contains(words(b.label), person)) {
		return picksPerson
	}
	return i
}

// outcome is equal for two buttons that would grant the same thing. Those of
// one form that both consent, "Allow once" and "Always allow", count as one.
func (f *filled) outcome(b button) string {
	if intentOf(b.label) == consents {
		b = button{}
	}
	return fmt.Sprint(f.action, f.values, b)
}

func (f *filled) submit(b button) *move {
	if b.name != "" {
		f.values.Add(b.name, b.value)
	}
	return &move{method: cmp.Or(b.method, f.method), url: cmp.Or(b.action, f.action), values: f.values, multipart: f.multipart, typed: f.typed}
}
