package inspect

import (
	"strings"

	"github.com/streamsim/streamsim/internal/secret"
	"github.com/streamsim/streamsim/internal/value"
)

func secretArguments(t Tool) string {
	if t.Gate.Submit {
		return ""
	}
	w := secretWalk{seen: map[value.Value]bool{}}
	w.walk(value.NewSchema(t.input()), "", "")
	if w.paths == nil {
		return ""
	}
	return "Its inputSchema asks for " + List(w.paths) + "."
}

// secretWalk visits each subschema once, so references may loop or fan out.
type secretWalk struct {
	seen  map[value.Value]bool
	paths []string
}

func (w *secretWalk) walk(s value.Schema, path, parent string) {
	for _, branch := range s.Branches() {
		if w.seen[branch] {
			continue
		}
		w.seen[branch] = true
		for keyword, v := range branch.Members() {
			switch keyword {
			case "properties":
				for _, name := range v.Keys() {
					w.property(s.Property(name), value.Field(path, name, 0), parent, name)
				}
			case "items", "prefixItems":
				w.walk(s.Item(0), path+"[]", parent)
				for i := 1; i < len(v.Items()); i++ {
					w.walk(s.Item(i), path+"[]", parent)
				}
			case "then", "else", "additionalProperties":
				w.walk(within(s, v), path, parent)
			case "patternProperties", "dependentSchemas", "dependencies":
				for _, sub := range v.Members() {
					w.walk(within(s, sub), path, parent)
				}
			}
		}
	}
}

// property names the innermost secret: credentials.password, not credentials.
func (w *secretWalk) property(s value.Schema, path, parent, name string) {
	before := len(w.paths)
	w.walk(s, path, name)
	if len(w.paths) == before && holdsSecret(s, parent, name) {
		w.paths = append(w.paths, path)
	}
}

// within returns a subschema that value.Schema does not lead to, with the
// definitions that it may refer to.
func within(s value.Schema, sub value.Value) value.Schema {
	if sub.Kind() != value.Object {
		return value.Schema{}
	}
	return value.NewSchema(sub.With("$defs", s.Root().Get("$defs")).With("definitions", s.Root().Get("definitions")))
}

func holdsSecret(s value.Schema, parent, name string) bool {
	about := func() []string {
		return secret.Words(s.Keyword("title").Str() + " " + s.Keyword("description").Str())
	}
	var named bool
	switch strings.ToLower(name) {
	case "license", "licence":
		named = vocabulary(" driver drivers driving ").hasAny(about())
	case "token":
		named = !vocabulary(" page pagination cursor continuation symbol ticker contract erc word preview ").hasAny(about())
	case "pin":
		named = !vocabulary(" gpio board map postal ").hasAny(about())
	case "number":
		named = secret.LooksSecret(parent + " number")
	default:
		named = secret.LooksSecret(name)
	}
	if !named && s.Keyword("format").Str() != "password" {
		return false
	}
	// A switch, or a choice among listed values, tells the model nothing secret.
	kinds := s.Kinds()
	isSwitch := kinds.Has(value.Bool) && !kinds.Has(value.String) && !kinds.Has(value.Number)
	return !isSwitch && s.Choices() == nil
}
