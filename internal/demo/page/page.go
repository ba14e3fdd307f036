// Package page draws the few web pages of the demo: sign-in, consent and payment.
package page

import (
	_ "embed"
	"html/template"
	"net/http"
	"sync"
)

// Page is one card on an otherwise empty page.
type Page struct {
	Title   string
	Text    string
	Problem string   // shown as an alert
	Points  []string // a list under the text
	Form    *Form
	Notes   []string // small print
}

// Form posts its fields, and the id of the request that it belongs to, to Action.
type Form struct {
	Action  string
	Request string
	Fields  []Field
	Buttons []Button // the first is the main one
}

// Field is a required input.
type Field struct{ Label, Name, Type, Value, Autocomplete string }

// Button submits a form with Value as its "decision".
type Button struct{ Label, Value string }

//go:embed page.html
var source string

var layout = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("page").Parse(source))
})

// Serve writes the page with the given HTTP status.
func (p Page) Serve(w http.ResponseWriter, status int) {
	h := w.Header()
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Cache-Control", "no-store")
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.WriteHeader(status)
	_ = layout().Execute(w, p) // fails only when the browser has gone
}
