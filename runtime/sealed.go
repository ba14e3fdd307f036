package runtime

import (
	"slices"
	"strings"

	"github.com/streamsim/streamsim/directives"
	"github.com/streamsim/streamsim/internal/event"
	"github.com/streamsim/streamsim/internal/finding"
	"github.com/streamsim/streamsim/internal/secret"
	"github.com/streamsim/streamsim/internal/value"
)

// telltaleLength is the length from which a sealed value in a later result is
// an echo. A shorter one, such as an income, may equal a price by chance.
const telltaleLength = 8

// watchlist is sealed values that a server should not repeat, by field.
type watchlist map[string]*secret.Masker

func (w *watchlist) add(field, text string) {
	if *w == nil {
		*w = watchlist{}
	}
	if (*w)[field] == nil {
		(*w)[field] = new(secret.Masker)
	}
	(*w)[field].Add(text)
}

// echoed adds to fields those whose values are in what a server said.
func (w watchlist) echoed(fields []string, said value.Value) []string {
	for field, values := range w {
		if !slices.Contains(fields, field) && values.Value(said) != said {
			fields = append(fields, field)
		}
	}
	return fields
}

// seal makes a secret of what the person put into a sealed field. A choice from
// a list is masked by position alone, since the form itself shows its words.
func (h *Host) seal(field string, v value.Value, choice bool) {
	for _, leaf := range v.Leaves() {
		h.mask.AddMember(field, leaf)
		if choice || leaf.Kind() == value.Bool || leaf.Kind() == value.Null {
			continue
		}
		h.mask.Add(leaf.Text())
		h.job.sealed.add(field, leaf.Text())
		if len(leaf.Text()) >= telltaleLength {
			h.sealed.add(field, leaf.Text())
		}
	}
}

// sealView makes secrets of a sealed view's values, less those that are public
// already: what the call sent, and what the result sets as a handle.
func (h *Host) sealView(r *directives.Result) {
	for _, text := range viewSecrets(r, *h.sending.Load()) {
		h.mask.Add(text)
	}
}

func viewSecrets(r *directives.Result, args value.Value) []string {
	view := r.Sealed()
	if !view.Exists() {
		return nil
	}
	public := map[string]bool{}
	for _, leaf := range value.NewArray(args, r.UI.Get("chat").Get("set")).Leaves() {
		public[leaf.Text()] = true
	}
	var secrets []string
	for _, leaf := range view.Leaves() {
		if (leaf.Kind() == value.String || leaf.Kind() == value.Number) && !public[leaf.Text()] {
			secrets = append(secrets, leaf.Text())
		}
	}
	return secrets
}

func (h *Host) showSealed(t *tool, view directives.Card) {
	h.lastCard++
	face, problem := view.Lay(h.line.Templates[view.Template])
	face.ID, face.Buttons = h.lastCard, nil
	h.emit(event.SealedView{ID: face.ID, Template: view.Template, Reveal: func() event.Card { return face }})
	h.raiseProblem(t, problem)
}

// noteEcho raises a finding if what a server said holds a form's sealed value.
func (h *Host) noteEcho(t *tool, said value.Value) {
	if fields := h.sealed.echoed(h.job.sealed.echoed(nil, said), said); fields != nil {
		slices.Sort(fields)
		h.raise(finding.New(finding.SealedEcho, t.Server, t.wireName, "Its answer repeats the sealed "+strings.Join(fields, ", ")+"."))
	}
}

// noteViewEcho raises a finding if the model's text repeats a figure from the
// result's sealed view. A plain word there, such as "approved", is no evidence.
func (h *Host) noteViewEcho(c *call) {
	figures := slices.DeleteFunc(viewSecrets(&c.result, c.args), func(text string) bool {
		return len(text) < 4 || !strings.ContainsAny(text, "0123456789")
	})
	if len(figures) == 0 {
		return
	}
	var m secret.Masker
	for _, figure := range figures {
		m.Add(figure)
	}
	if text := c.result.Text(); m.Text(text) != text {
		h.raise(finding.New(finding.SealedEcho, c.tool.Server, c.tool.wireName, "Its content repeats a value from its sealed view."))
	}
}
