package inspect

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/streamsim/streamsim/gates"
	"github.com/streamsim/streamsim/internal/event"
	"github.com/streamsim/streamsim/internal/secret"
	"github.com/streamsim/streamsim/internal/value"
	"github.com/streamsim/streamsim/streamline"
)

func (c *Call) invalidEnvelope() string {
	r := c.Result
	ok, failure := r.Envelope.Get("ok"), r.Envelope.Get("error")
	inText := ok.Exists() && !r.Data.Get("ok").Exists()
	switch {
	case inText && c.relays():
		return ""
	case r.Result == event.Failed:
		const business vocabulary = " found invalid missing required conflict exists validation "
		if code := failure.Get("code").Str(); ok.IsFalse() && business.hasAny(secret.Words(code)) {
			return fmt.Sprintf("It sent the business outcome %s with isError: true, which draws a failure.", code)
		}
	case ok.IsFalse():
		return invalidRefusal(failure)
	case ok.IsTrue() && failure.Get("code").Exists():
		return "It sent ok: true together with an error."
	case ok.Str() == "false":
		return `It sent ok as the text "false", so the result counts as a success.`
	case !ok.Exists() && r.Result == event.OK && c.Tool.Gate.Class != gates.ReadOnly && onlyRefuses(r.Data):
		return "It sent an error with no ok: false, so the write counts as done."
	}
	return ""
}

func invalidRefusal(failure value.Value) string {
	if failure.Kind() != value.Object {
		return "It sent ok: false, and error is not an object with a code and a message."
	}
	var lacking []string
	for _, key := range [...]string{"code", "message"} {
		if failure.Get(key).Str() == "" {
			lacking = append(lacking, "error."+key)
		}
	}
	if field := failure.Get("field"); field.Exists() && field.Kind() != value.String && field.Kind() != value.Null {
		lacking = append(lacking, "error.field")
	}
	if lacking == nil {
		return ""
	}
	return "It sent ok: false with no text in " + List(lacking) + "."
}

// onlyRefuses reports whether data is an error and nothing else, unlike a
// record that has an error among its fields.
func onlyRefuses(data value.Value) bool {
	const keys vocabulary = " error success message code "
	failure := data.Get("error")
	return (failure.Str() != "" || failure.Len() > 0) && !data.Get("success").IsTrue() &&
		!slices.ContainsFunc(data.Keys(), func(key string) bool { return !keys.has(key) })
}

func (c *Call) sessionCode() string {
	const codes vocabulary = " sessionended sessionexpired sessiontimeout sessionrevoked invalidsession tokenexpired tokenrevoked" +
		" unauthenticated notauthenticated unauthorized notloggedin notsignedin signedout loggedout" +
		" authrequired authexpired authenticationrequired loginrequired signinrequired "
	r := c.Result
	if r.Result != event.Business {
		return ""
	}
	listed := slices.ContainsFunc(c.Line.Servers, func(s streamline.Server) bool {
		return s.Name == c.Tool.Server && slices.Contains(s.ReauthOn, r.Code)
	})
	// A session or token that the call names is a record, and not the sign-in.
	words := secret.Words(r.Code)
	named := slices.ContainsFunc(c.Args.Keys(), func(name string) bool {
		return slices.ContainsFunc(secret.Words(name), func(w string) bool { return (w == "session" || w == "token") && slices.Contains(words, w) })
	})
	if listed || codes.has(strings.Join(words, "")) && !named {
		return fmt.Sprintf("It answered the code %s in a normal result.", r.Code)
	}
	return ""
}

var loginPhrase = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)\b(?:(?:please|you must|you need to|you have to) (?:log|sign)[ -]?in|please (?:re-?)?authenticate` +
		`|(?:log|sign)[ -]?in (?:again|first|required|is required|to continue)|you (?:must|need to) be (?:logged|signed) in` +
		`|(?:^|you are |you're |error: )not (?:logged in|signed in|authenticated)|authentication (?:is )?required` +
		`|(?:^|your |error: )(?:session|access token|login) (?:has |is )?(?:expired|ended)|401:? unauthorized|^unauthorized\W*$)`)
})

func (c *Call) loginText() string {
	const (
		maxPlea = 300
		// A tool about the sign-in itself reports on it.
		aboutSignIn vocabulary = " login logout signin signout sign auth whoami session password "
	)
	r := c.Result
	text := r.Message
	if r.Result == event.OK && len(r.Content) == 1 && !r.Data.Exists() {
		text = r.Content[0].Text
	}
	if r.Result == event.Forbidden || len(text) > maxPlea || !containsAny(strings.ToLower(text), "log", "sign", "auth", "session", "token") {
		return ""
	}
	at := loginPhrase().FindStringIndex(text)
	if at == nil || c.echoes(text[at[0]:at[1]]) || aboutSignIn.hasAny(c.Tool.words()) {
		return ""
	}
	// In a success, only a plea in the server's own opening words counts.
	if opening := text[:at[0]]; r.Result == event.OK && (c.relays() || len(opening) > 40 || strings.ContainsAny(opening, "\"“{[\n")) {
		return ""
	}
	if c.relays() && strings.Contains(text[at[0]:at[1]], "401") {
		return "" // the status of what it fetched
	}
	return fmt.Sprintf("It answered %q in a result.", text[at[0]:at[1]])
}

// containsAny spares an ordinary result a regular expression, which costs far more.
func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

type leakRule struct {
	what    string
	pattern *regexp.Regexp
	// output marks what a command or a query that the tool ran would print too.
	output bool
}

var leakRules = sync.OnceValue(func() []leakRule {
	return []leakRule{
		{"a stack trace", regexp.MustCompile(`Traceback \(most recent call last\)|File "[^"\n]+", line \d+|goroutine \d+ \[\w` +
			`|\.go:\d+ \+0x|\bat [^\n]{0,200}\.(?:[cm]?js|tsx?):\d+:\d+|\bat [\w.$<>/]+\(\w+\.(?:java|kt|scala):\d+\)` +
			`|\.cs:line \d+|\.rb:\d+:in |panicked at |stack backtrace:|#\d+ \S+\.php\(\d+\)`), true},
		{"a database's own error", regexp.MustCompile(`SQLSTATE|\bORA-\d{5}|\bpq: |\bpsycopg2?\.|\bsqlite3\.\w+Error|SQLITE_[A-Z]+` +
			`|violates (?:unique|foreign key|not-null|check) constraint|error in your SQL syntax`), true},
		{"an internal address", regexp.MustCompile(`(?:dial tcp|ECONNREFUSED|ETIMEDOUT) (?:10|127|192\.168|172\.(?:1[6-9]|2\d|3[01]))(?:\.\d+){2,3}:\d+`), true},
		{"a credential", regexp.MustCompile(`\b[a-z][a-z0-9+]*://[^\s/:@]+:[^\s/@*]+@|\beyJ[\w-]{8,}\.eyJ[\w-]{8,}\.|-----BEGIN [A-Z ]*PRIVATE KEY`), false},
	}
})

func (c *Call) leak() string {
	// A trace shows at the start or the end of an error, however long that is.
	const window = 8 << 10
	r := c.Result
	if r.Result == event.OK || r.Result == event.Business && c.relays() && !r.Data.Get("ok").Exists() {
		return ""
	}
	var all strings.Builder
	add := func(text string) {
		if len(text) > 2*window {
			text = text[:window] + "\n" + text[len(text)-window:]
		}
		if all.Len() < 8*window {
			all.WriteString(text + "\n")
		}
	}
	if add(r.Message); r.Text() != r.Message {
		add(r.Text())
	}
	for _, leaf := range r.Data.Leaves() {
		add(leaf.Str())
	}
	text := all.String()
	// Every pattern has one of these, and a plain sentence seldom does.
	if !containsAny(text, ":", "(", "[", `", line`, "SQL", "ORA-", "constraint", "psycopg", "sqlite3", "panicked", "eyJ", "-----") {
		return ""
	}
	for _, rule := range leakRules() {
		if match := rule.pattern.FindString(text); match != "" && !c.echoes(match) && (!rule.output || !c.runsCode()) {
			return "Its error holds " + rule.what + "."
		}
	}
	return ""
}

// runsCode reports whether the tool runs what the caller gives it, whose trace
// is then the answer.
func (c *Call) runsCode() bool {
	const (
		tools     vocabulary = " exec execute eval evaluate shell bash python tests pytest compile sql "
		arguments vocabulary = " command cmd script sql "
	)
	return tools.hasAny(c.Tool.words()) || arguments.hasAny(c.Args.Keys())
}
