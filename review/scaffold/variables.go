package scaffold

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode"

	"github.com/streamsim/streamsim/internal/yamlfile"
)

// Variable is an environment variable that the streamline reads a secret from.
type Variable struct {
	Name string
	// Set is true where the environment holds the secret under that name already.
	Set bool
}

// variables puts references to the environment in place of secrets.
type variables struct {
	// secrets has the longest first, so that none is left in part.
	secrets []string
	environ []string
	named   map[string]string
	all     []Variable
}

func newVariables(secrets, environ []string) *variables {
	longestFirst := slices.SortedFunc(slices.Values(secrets), func(a, b string) int { return len(b) - len(a) })
	return &variables{secrets: longestFirst, environ: slices.Sorted(slices.Values(environ)), named: map[string]string{}}
}

// hide returns text as the file should have it, with a variable for each secret.
func (v *variables) hide(text, wanted string) string {
	// A short secret, such as RETRY_KEY=3, would be found in any port or path.
	const shortest = 4
	for _, s := range v.secrets {
		before, after, found := strings.Cut(text, s)
		whole := after == "" && (before == "" || strings.HasSuffix(before, "=") || strings.HasSuffix(before, " "))
		if found && (len(s) >= shortest || whole || strings.HasSuffix(before, ":") && strings.HasPrefix(after, "@")) {
			return v.hide(before, wanted) + v.reference(s, wanted) + v.hide(after, wanted)
		}
	}
	// A URL may spell its secret with escapes, and then goes into the variable whole.
	for _, unescape := range []func(string) (string, error){url.PathUnescape, url.QueryUnescape} {
		plain, _ := unescape(text)
		if plain != text && slices.ContainsFunc(v.secrets, func(s string) bool { return len(s) >= shortest && strings.Contains(plain, s) }) {
			return v.reference(text, wanted)
		}
	}
	return yamlfile.Escape(text)
}

// hideSetting is hide for a header or a variable, which may be a key under any name.
func (v *variables) hideSetting(text, wanted string) string {
	if looksRandom(text) {
		return v.reference(text, wanted)
	}
	return v.hide(text, wanted)
}

// hideURL is hide for an address, in whose path some services put a key.
func (v *variables) hideURL(text, wanted string) string {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("/?&=", r) }) {
		if looksRandom(part) && strings.ToLower(part) != part {
			v.secrets = slices.Insert(v.secrets, 0, part)
		}
	}
	return v.hide(text, wanted)
}

func looksRandom(text string) bool {
	const shortest = 24
	digits := 0
	for _, r := range text {
		if unicode.IsDigit(r) {
			digits++
		} else if !unicode.IsLetter(r) && r != '_' && r != '-' {
			return false
		}
	}
	// Words with dashes, such as a model's name or a UUID, have no long run.
	return digits > 1 && slices.ContainsFunc(strings.Split(text, "-"), func(run string) bool { return len(run) >= shortest })
}

// reference names a secret: by a variable that holds it now, or else after wanted.
func (v *variables) reference(secret, wanted string) string {
	if _, known := v.named[secret]; !known {
		variable := v.name(secret, wanted)
		v.named[secret], v.all = variable.Name, append(v.all, variable)
	}
	return "${env." + v.named[secret] + "}"
}

func (v *variables) name(secret, wanted string) Variable {
	wanted = strings.Join(strings.FieldsFunc(strings.ToUpper(wanted), func(r rune) bool {
		return (r < 'A' || r > 'Z') && (r < '0' || r > '9')
	}), "_")
	if slices.Contains(v.environ, wanted+"="+secret) {
		return Variable{wanted, true}
	}
	for _, entry := range v.environ {
		if name, text, _ := strings.Cut(entry, "="); text == secret && len(secret) >= 8 && name != "_" {
			return Variable{name, true}
		}
	}
	name := wanted
	for n := 2; slices.ContainsFunc(v.all, func(taken Variable) bool { return taken.Name == name }); n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	return Variable{Name: name}
}
