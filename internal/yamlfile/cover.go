package yamlfile

import (
	"regexp"
	"strings"
	"sync"

	"github.com/streamsim/streamsim/internal/secret"
)

// This file covers secrets by position. It works on the text, not the tree,
// because a file with a syntax error has no tree.

// covers reports whether the values under a key are hidden, allowing for a typo.
func covers(key string) bool {
	key = strings.Trim(key, `"' `)
	return secret.LooksSecret(key) ||
		Nearest(key, []string{"fill", "people", "login", "token", "password", "clientSecret", "headers", "env"}) != ""
}

// token is a key or a value in a line.
type token struct {
	start, end  int
	key, hidden bool
}

// scan splits a line into tokens, and reports whether it leaves a covering key
// open for the lines below. hidden says that the line is under one already.
func scan(line string, hidden bool) (tokens []token, open bool) {
	const none = 1 << 30
	depth, coveredFrom := 0, none
	if isContinuation(line) {
		depth = 1
	}
	for i := 0; i < len(line); {
		switch c := line[i]; {
		case c == ' ' || c == '\t' || c == ':' || c == '-' && (i+1 == len(line) || line[i+1] == ' '):
			i++
		case c == '{' || c == '[':
			depth, i = depth+1, i+1
		case depth > 0 && (c == '}' || c == ']'):
			if depth, i = depth-1, i+1; depth < coveredFrom {
				coveredFrom = none
			}
		case depth > 0 && c == ',':
			if i++; depth == coveredFrom && nextToken(line, min(i+1, len(line)), depth).key {
				coveredFrom = none
			}
		default:
			t := nextToken(line, i, depth)
			t.hidden = hidden || coveredFrom != none
			if last := len(tokens) - 1; t.hidden && depth == 0 && last >= 0 { // all that follows is the value
				t.end, t.key = len(line), false
			}
			if t.key && coveredFrom == none && covers(line[t.start:t.end]) {
				coveredFrom = depth
			}
			tokens, i = append(tokens, t), t.end
		}
	}
	return tokens, coveredFrom != none
}

// isContinuation guesses whether a line is inside brackets that opened above.
func isContinuation(line string) bool {
	return strings.HasPrefix(strings.TrimSpace(line), `"`) && strings.HasSuffix(strings.TrimSpace(line), ",")
}

func nextToken(line string, start, depth int) token {
	if start == len(line) {
		return token{start: start, end: start}
	}
	if line[start] == '"' || line[start] == '\'' {
		end := start + quotedLength(line[start:])
		return token{start: start, end: end, key: strings.HasPrefix(strings.TrimLeft(line[end:], " "), ":")}
	}
	for i := start + 1; i < len(line); i++ {
		switch c := line[i]; {
		case c == ':' && (i+1 == len(line) || line[i+1] == ' ' || line[i+1] == '\t'):
			return token{start: start, end: i, key: true}
		case c == '{' && line[i-1] == '$':
			i = through(line, i, "}") - 1
		case depth > 0 && strings.IndexByte(",]}", c) >= 0:
			return token{start: start, end: i}
		}
	}
	return token{start: start, end: len(line)}
}

// indent counts a list's dash, so that an item's keys line up.
func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t-")) }

// isUnderCover reports whether the last line stands below a covering key, and
// whether it is text in a block, which has no keys. With misplaced, a line also
// counts as part of what stands just above it.
func isUnderCover(lines []string, misplaced bool) (hidden, block bool) {
	last := lines[len(lines)-1]
	below := indent(last)
	if misplaced && !strings.HasPrefix(strings.TrimSpace(last), "- ") {
		below = MaxSize
	}
	for i := len(lines) - 2; i >= 0 && below > 0; i-- {
		text := strings.TrimSpace(lines[i])
		if text == "" || text[0] == '#' || indent(lines[i]) >= below {
			continue
		}
		below = indent(lines[i])
		block = block || strings.HasSuffix(strings.TrimRight(text, "+-"), "|") || strings.HasSuffix(strings.TrimRight(text, "+-"), ">")
		if _, open := scan(lines[i], false); open {
			return true, block
		}
	}
	return false, false
}

var (
	// harmless matches a value that only refers to a secret.
	harmless = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^["']?(Bearer )?\$\{[\w.:-]+\}["']?\s*$`)
	})
	// inline matches, as its first group, a name whose value is the second: a
	// URL's user, a query parameter, a flag, or a key that lacks its space.
	inline = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(://)([^/\s"']+)@|(--[\w-]+)["']?,? +["']?([^\s"',\]]+)|([\w-]+)=([^\s&"',\]]+)|([\w-]+):([^\s/][^\s,}]*)|(Bearer) +([^\s"']+)`)
	})
)

// cover returns the last line with its secrets covered, and where the column
// has moved to, in bytes.
func cover(lines []string, ft fault) (string, int) {
	line := lines[len(lines)-1]
	runes := []rune(line)
	offset := len(string(runes[:min(max(ft.at.Column-1, 0), len(runes))]))
	line = string(runes)

	hidden, block := isUnderCover(lines, ft.misplaced)
	tokens, _ := scan(line, hidden || ft.sealed)
	if block {
		tokens = []token{{start: indent(line), end: len(line), hidden: true}}
	}
	var spans [][2]int
	for _, t := range tokens {
		if t.hidden && !t.key {
			spans = append(spans, [2]int{t.start, t.end})
		}
	}
	line, offset = coverSpans(line, offset, spans)
	return coverSpans(line, offset, inlineSpans(line, len(lines) > 1 && isSecretFlag(lines[len(lines)-2])))
}

func isSecretFlag(line string) bool {
	_, flag, found := strings.Cut(line, "--")
	return found && !strings.ContainsAny(flag, " =") && secret.LooksSecret(strings.Trim(flag, `"',`))
}

func inlineSpans(line string, afterFlag bool) (spans [][2]int) {
	if afterFlag {
		return [][2]int{{indent(line), len(line)}}
	}
	for _, m := range inline().FindAllStringSubmatchIndex(line, -1) {
		for g := 2; g < len(m); g += 4 {
			if m[g] < 0 {
				continue
			}
			if name := line[m[g]:m[g+1]]; name == "://" || name == "Bearer" || name == "key" || secret.LooksSecret(name) {
				spans = append(spans, [2]int{m[g+2], m[g+3]})
			}
		}
	}
	return spans
}

func coverSpans(line string, offset int, spans [][2]int) (string, int) {
	var out strings.Builder
	done, moved := 0, offset
	for _, span := range spans {
		if span[0] == span[1] || harmless().MatchString(line[span[0]:span[1]]) {
			continue
		}
		out.WriteString(line[done:span[0]])
		if offset >= span[0] {
			moved = out.Len()
		}
		out.WriteString(secret.Mask)
		if done = span[1]; offset >= done {
			moved = out.Len() + offset - done
		}
	}
	return out.String() + line[done:], moved
}
