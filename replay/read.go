package replay

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/streamsim/streamsim/internal/action"
	"github.com/streamsim/streamsim/internal/secret"
	"github.com/streamsim/streamsim/internal/value"
	"github.com/streamsim/streamsim/internal/yamlfile"
	"github.com/streamsim/streamsim/streamline"
)

// Setup is what a flow is checked against.
type Setup struct {
	Line *streamline.Streamline
	// Vars are the values of --var.
	Vars map[string]string
	// Model says that a model is seated, as ask needs.
	Model bool
}

var (
	flowKeys = []string{"version", "name", "steps"}
	verbs    = []string{"call", "say", "ask", "tap", "fill", "attach", "scan", "as", "newChat", "signOut", "advance", "resend", "include"}
	stepKeys = append(verbs[:len(verbs):len(verbs)], "args", "raw", "on", "id", "expect", "save", "note", "within")
	// companions are the keys that only some verbs take.
	companions = [...]struct {
		key   string
		verbs []string
	}{{"args", []string{"call"}}, {"raw", []string{"call"}}, {"on", []string{"tap"}}, {"id", []string{"attach", "scan"}}}

	errStreamline = errors.New("is a streamline, not a flow; name it with -s")
)

// Load reads a flow, and checks it whole.
func Load(path string, setup Setup) (*Flow, error) {
	data, err := yamlfile.Read(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, data, setup)
}

// Parse is Load for a file that is read already. Paths are relative to path.
func Parse(path string, data []byte, setup Setup) (*Flow, error) {
	r := &reader{
		setup: setup, flow: &Flow{Path: path, Line: setup.Line, Files: []string{path}, vars: map[string]value.Value{}},
		known: map[string]bool{}, paths: map[string]*value.Path{}, patterns: map[string]*regexp.Regexp{},
		sources: map[string]*source{}, person: setup.Line.People()[0],
	}
	for name, text := range setup.Vars {
		r.define(name, text)
	}
	src, err := r.parse(path, data)
	if err != nil {
		return nil, err
	}
	r.flow.Name = cmp.Or(src.root.Get("name").Text(), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
	if r.read(src); r.err != nil {
		return nil, r.err
	}
	return r.flow, nil
}

// reader builds one Flow.
type reader struct {
	setup    Setup
	flow     *Flow
	err      error
	known    map[string]bool // the names that steps have saved so far
	paths    map[string]*value.Path
	patterns map[string]*regexp.Regexp
	sources  map[string]*source
	open     []*source // the file being read, after those that include it
	size     int
	person   string
	acted    *step // the latest step with an action
}

type source struct {
	file *yamlfile.File
	root yamlfile.Node
	// size is the file's, and once it has been read, with its includes.
	size int
}

func (r *reader) parse(path string, data []byte) (*source, error) {
	file, root, err := yamlfile.Parse(path, data)
	if err != nil {
		return nil, err
	}
	if (root.Get("servers").Given() || root.Get("mcpServers").Given()) && !root.Get("steps").Given() {
		return nil, fmt.Errorf("%s %w", path, errStreamline)
	}
	src := &source{file, root.Named("the flow"), file.Size}
	r.sources[filepath.Clean(path)] = src
	return src, nil
}

func (r *reader) file() *yamlfile.File { return r.open[len(r.open)-1].file }

func (r *reader) read(src *source) {
	before := r.size
	r.open, r.size = append(r.open, src), r.size+src.file.Size
	if src.root.IsList() {
		src.root.Fail("a flow is a map, with its list under steps", `put "steps:" on a line above`)
	}
	src.root.Version()
	steps := src.root.Keys(flowKeys...).Need("steps").List()
	if len(steps) == 0 {
		src.root.Get("steps").Fail("the flow has no steps", "")
	}
	for _, n := range steps {
		if r.err == nil && !src.file.Failed() {
			r.step(n.Named("a step"))
		}
	}
	r.open, src.size = r.open[:len(r.open)-1], r.size-before
	if r.err == nil && src.file.Failed() {
		for _, n := range steps {
			addLeaves(&src.file.Masker, n.Get("fill").Value())
		}
		for _, text := range slices.Concat(r.flow.secrets, r.setup.Line.Secrets) {
			src.file.Masker.Add(text)
		}
		r.err = src.file.Err()
	}
}

func (r *reader) step(n yamlfile.Node) {
	verb := r.verb(n)
	first := len(r.flow.steps)
	s := &step{file: r.file(), at: n.KeyPos(), note: n.Get("note").Text(), within: r.duration(n.Get("within"))}
	if verb == "include" {
		if r.include(n.Get(verb)); !n.Get("expect").Given() && !n.Get("save").Given() {
			if first < len(r.flow.steps) {
				r.flow.steps[first].note = strings.TrimSpace(s.note + "\n" + r.flow.steps[first].note)
			}
			return
		}
	} else if verb != "" {
		s.at, s.dir = n.Get(verb).KeyPos(), filepath.Dir(s.file.Path)
		s.action, r.acted = r.action(verb, n), s
	}
	if _, switches := s.action.(action.As); !switches && r.err == nil {
		r.err = r.setup.Line.Ready(r.person)
	}
	if id := n.Get("id"); id.Given() {
		s.id = r.declare(id.Text(), id)
	}
	r.expect(s, n.Get("expect"))
	for name, path := range n.Get("save").Entries() {
		if r.acted == nil {
			path.FailKey("there is no step before this one to save from", "")
		}
		s.saves = append(s.saves, save{at: path.Pos(), path: r.selector(path.Text(), path.Pos()), name: r.declare(name, path)})
	}
	r.flow.steps = append(r.flow.steps, s)
}

// verb checks a step's keys, and returns the one that says what it does.
func (r *reader) verb(n yamlfile.Node) (verb string) {
	if !n.IsMap() {
		n.Fail("a step is a map, such as call: TOOL", "write key: value, with a space after the colon")
	}
	for key, member := range n.Entries() {
		if !slices.Contains(stepKeys, key) && slices.Contains(expectKeys(), key) {
			member.FailKey(fmt.Sprintf("%q belongs under expect", key), "indent it, or write expect: {"+key+": …}")
		}
	}
	for key, member := range n.Keys(stepKeys...).Entries() {
		if slices.Contains(verbs, key) {
			if verb != "" {
				member.FailKey(fmt.Sprintf("a step does one thing, and this one has both %s and %s", verb, key), `start a new step with "- "`)
			}
			verb = key
		}
	}
	for _, c := range companions {
		if member := n.Get(c.key); member.Given() && !slices.Contains(c.verbs, verb) {
			member.FailKey(c.key+" goes only with "+strings.Join(c.verbs, " or "), `if it belongs to the step above, remove the "- "`)
		}
	}
	if verb == "" && !n.Get("expect").Given() && !n.Get("save").Given() && !n.Get("note").Exists() {
		n.Fail("the step does nothing", "give it one of "+strings.Join(verbs, ", ")+" or expect")
	}
	return verb
}

func (r *reader) action(verb string, n yamlfile.Node) action.Action {
	own := n.Get(verb)
	switch verb {
	case "call":
		return action.Call{Tool: r.text(own), Args: r.object(n.Get("args")), Raw: n.Get("raw").Bool(false)}
	case "say":
		return action.Say{Text: r.text(own)}
	case "ask":
		if !r.setup.Model {
			own.FailKey("ask needs a model", "give --model NAME, or write the turn as say and call steps")
		}
		return action.Ask{Text: r.text(own)}
	case "tap":
		return action.Tap{Label: r.text(own), On: r.text(n.Get("on"))}
	case "fill":
		return action.Fill{Values: r.fill(own)}
	case "attach":
		if path, ok := r.settled(r.text(own)); ok {
			r.existing(own, path)
		}
		return action.Attach{Path: own.Text()}
	case "scan":
		return action.Scan{Code: r.text(own)}
	case "as":
		return action.As{Person: r.as(own)}
	case "advance":
		return action.Advance{By: r.duration(n.Need(verb))}
	}
	if !own.Bool(false) {
		own.Fail(verb+" can only be true", "to skip the step, remove it")
	}
	return map[string]action.Action{"newChat": action.NewChat{}, "signOut": action.SignOut{}, "resend": action.Resend{}}[verb]
}

func (r *reader) as(n yamlfile.Node) string {
	if name, ok := r.settled(r.text(n)); ok {
		if people := r.setup.Line.People(); !slices.Contains(people, name) {
			n.Fail(fmt.Sprintf("the streamline has nobody called %q", name), yamlfile.Suggest(name, people))
		}
		r.person, r.err = name, cmp.Or(r.err, r.setup.Line.Ready(name))
	}
	return n.Text()
}

func (r *reader) fill(n yamlfile.Node) value.Value {
	values := r.object(n)
	for name, v := range values.Leaves() {
		if text, ok := r.settled(v.Text()); ok && secret.LooksSecret(name) && v.Kind() != value.Bool {
			r.flow.secrets = append(r.flow.secrets, text)
		}
	}
	return cmp.Or(values, value.NewObject())
}

// existing returns the path of a file that the flow names, which must be there.
func (r *reader) existing(n yamlfile.Node, name string) string {
	path := beside(filepath.Dir(r.file().Path), name)
	if slices.Contains(r.flow.Files, path) {
		return path
	}
	if info, err := os.Stat(path); err != nil {
		n.Fail("there is no file "+path, "a path starts from the folder of the flow that names it")
	} else if !info.Mode().IsRegular() {
		n.Fail(path+" is not an ordinary file", "")
	}
	r.flow.Files = append(r.flow.Files, path)
	return path
}

// beside takes either slash, so that a flow written on Windows runs in CI.
func beside(dir, name string) string {
	if name = filepath.FromSlash(strings.ReplaceAll(name, `\`, "/")); filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func (r *reader) include(n yamlfile.Node) {
	const deepest = 64 // also ends a circle that runs through links
	name, ok := r.settled(r.text(n))
	if !ok {
		n.Fail("a file to include must be known before the flow runs", "use only ${env.NAME} and --var values here")
	}
	path := r.existing(n, name)
	src := r.sources[filepath.Clean(path)]
	if slices.Contains(r.open, src) || len(r.open) > deepest {
		n.Fail(path+" includes itself", "")
	}
	if r.file().Failed() {
		return
	}
	if src == nil {
		var data []byte
		if data, r.err = yamlfile.Read(path); r.err != nil {
			return
		}
		if src, r.err = r.parse(path, data); r.err != nil {
			r.err = errors.New(r.err.Error()) // an included streamline is a fault, not a file to pass over
			return
		}
	}
	if r.size+src.size > yamlfile.MaxSize {
		n.Fail("with its includes written out, the flow is "+yamlfile.TooLarge, "")
		return
	}
	r.read(src)
}
