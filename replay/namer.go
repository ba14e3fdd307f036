package replay

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/streamsim/streamsim/internal/secret"
	"github.com/streamsim/streamsim/internal/value"
)

// namer turns the values of a recording into references, so that it pins
// nothing that a server made up and holds no secret.
type namer struct {
	mask    *secret.Masker
	handles value.Value
	// origins says where each id was first seen, by its text.
	origins   map[string]*origin
	taken     map[string]bool
	variables []string
}

// origin is the place in a result where a value came from. With neither a step
// nor a name, the person typed it first.
type origin struct {
	step      *draft
	path, key string
	name      string
}

// namesID reports whether a key says that its value identifies something.
func namesID(key string) bool {
	words := secret.Words(key)
	return len(words) > 0 && slices.Contains([]string{"id", "ids", "uuid", "guid", "ref", "reference", "number", "cursor", "token", "key", "etag"}, words[len(words)-1])
}

// looksGenerated reports whether text is too odd to have come up twice by chance.
func looksGenerated(text string) bool {
	letters := strings.ContainsFunc(text, unicode.IsLetter)
	return strings.ContainsAny(text, "0123456789") && !strings.Contains(text, " ") && (letters && len(text) >= 3 || len(text) >= 8)
}

// learn notes where the ids in a result are.
func (n *namer) learn(d *draft, path, key string, v value.Value) {
	for name, member := range v.Members() {
		if strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) }) || name == "" {
			n.learn(d, path+"["+value.NewString(name).String()+"]", name, member)
		} else {
			n.learn(d, path+"."+name, name, member)
		}
	}
	for i, item := range v.Items() {
		n.learn(d, value.Field(path, "", i), key, item)
	}
	if !v.IsScalar() {
		return
	}
	text := v.Text()
	if (v.Kind() == value.String || v.Kind() == value.Number) && text != "" && (namesID(key) || looksGenerated(text)) {
		o := &origin{step: d, path: path, key: key}
		// Two kinds of thing can both have the id 1, and then the key tells them apart.
		for _, known := range []string{text, key + "=" + text} {
			n.origins[known] = cmp.Or(n.origins[known], n.origins[text].ifTyped(), o)
		}
	}
}

func (o *origin) ifTyped() *origin {
	if o != nil && o.step == nil {
		return o
	}
	return nil
}

func (n *namer) typed(text string) {
	if looksGenerated(text) && n.origins[text] == nil {
		n.origins[text] = new(origin)
	}
}

func (n *namer) unique(name string) string {
	for i, base := 2, name; n.taken[name]; i++ {
		name = base + "_" + strconv.Itoa(i)
	}
	n.taken[name] = true
	return name
}

// reference returns the name that stands for text under a key, or "".
func (n *namer) reference(key, text string) string {
	distinct := looksGenerated(text)
	if handle := n.handles.Get(key); handle.Exists() && handle.Text() == text {
		return "chat." + key
	}
	if !distinct && !namesID(key) && !strings.HasPrefix(text, "att_") {
		return ""
	}
	for name, handle := range n.handles.Members() {
		if distinct && handle.Text() == text {
			return "chat." + name
		}
	}
	o := cmp.Or(n.origins[key+"="+text], n.origins[text])
	if o == nil {
		n.typed(text)
		return ""
	}
	if o.name == "" && o.step != nil {
		name := cmp.Or(key, o.key)
		if !IsName(name) {
			name = "value"
		}
		o.name = n.unique(name)
		o.step.saves = append(o.step.saves, value.Member{Key: o.name, Value: literal(o.path)})
	}
	return o.name
}

// value writes the arguments of a tool or the values of a form, which is owner.
func (n *namer) value(owner, key string, v value.Value) value.Value {
	covered := v.Kind() == value.Array && v.At(0).Str() == secret.Mask
	switch {
	case !v.IsScalar() && !covered:
		return v.Map(func(name string, _ int, child value.Value) value.Value {
			return n.value(owner, cmp.Or(name, key), child)
		})
	case v.Kind() == value.Bool || v.Kind() == value.Null:
		return v
	case covered || strings.Contains(n.mask.Text(v.Text()), secret.Mask):
		return n.variable(owner, key)
	}
	if name := n.reference(key, v.Text()); name != "" {
		return value.NewString("${" + name + "}")
	}
	switch {
	case secret.LooksSecret(key):
		return n.variable(owner, key)
	case v.Kind() == value.String:
		return n.text(v.Text())
	default:
		return v
	}
}

func (n *namer) variable(owner, key string) value.Value {
	name := strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '_'
		}
		return unicode.ToUpper(r)
	}, strings.Join(append(secret.Words(owner), secret.Words(key)...), "_"))
	name = n.unique("env." + cmp.Or(name, "SECRET"))
	n.variables = append(n.variables, strings.TrimPrefix(name, "env."))
	return value.NewString("${" + name + "}")
}

// said writes what the person says. An id in it is theirs if it is new.
func (n *namer) said(text string) value.Value { return n.text(n.mask.Text(text)) }

// text replaces the ids among the words of a text.
func (n *namer) text(text string) value.Value {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-' || r == '_' }
	var out strings.Builder
	done, at := 0, 0
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !inWord(r) }) {
		start := at + strings.Index(text[at:], word)
		if at = start + len(word); !looksGenerated(word) || strings.HasSuffix(text[:start], "$") {
			continue
		}
		if name := n.reference("", word); name != "" {
			out.WriteString(escape(text[done:start]) + "${" + name + "}")
			done = at
		}
	}
	return value.NewString(out.String() + escape(text[done:]))
}
