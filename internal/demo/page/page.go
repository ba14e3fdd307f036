// Package page draws the few web pages of the demo: sign-in, consent and payment.
package page

import (
	_ "embed"
	"fmt"
	"html"
	"io"
	"net/http"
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

// top is the style and the letterhead, and opens <main>.
//
//go:embed top.html
var top string

// Serve writes the page with the given HTTP status.
func (p Page) Serve(w http.ResponseWriter, status int) {
	h := w.Header()
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Cache-Control", "no-store")
	h.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.WriteHeader(status)

	put(w, `<!doctype html><html lang="en"><meta charset="utf-8"><title>%s · Larkspur Jewellers</title>`, p.Title)
	fmt.Fprint(w, top)
	put(w, `<h1>%s</h1><p>%s</p>`, p.Title, p.Text)
	if p.Problem != "" {
		put(w, `<p role="alert">%s</p>`, p.Problem)
	}
	putList(w, "ul", "li", p.Points)
	if f := p.Form; f != nil {
		put(w, `<form method="post" action="%s"><input type="hidden" name="request" value="%s">`, f.Action, f.Request)
		for _, in := range f.Fields {
			put(w, `<label>%s <input name="%s" type="%s" value="%s" autocomplete="%s" required></label>`, in.Label, in.Name, in.Type, in.Value, in.Autocomplete)
		}
		for _, b := range f.Buttons {
			put(w, `<button type="submit" name="decision" value="%s">%s</button>`, b.Value, b.Label)
		}
		put(w, `</form>`)
	}
	putList(w, "footer", "div", p.Notes)
	put(w, `</main></html>`)
}

// put writes markup with each text escaped. With html/template, the linker would
// keep every method of the program: 3 MB, and 3% of a cold call.
func put(w io.Writer, markup string, texts ...string) {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		escaped[i] = html.EscapeString(text)
	}
	fmt.Fprintf(w, markup+"\n", escaped...)
}

func putList(w io.Writer, outer, inner string, texts []string) {
	if len(texts) == 0 {
		return
	}
	put(w, "<%s>", outer)
	for _, text := range texts {
		put(w, "<%s>%s</%[1]s>", inner, text)
	}
	put(w, "</%s>", outer)
}
