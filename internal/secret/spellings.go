package secret

import (
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strings"
	"unicode/utf16"

	"github.com/streamsim/streamsim/internal/value"
)

// spellings returns the ways in which a server is likely to write text back.
func spellings(text string) []string {
	all := []string{text, url.QueryEscape(text), url.PathEscape(text), html.EscapeString(text)}
	plain := escaped(text)
	goStyle, _ := json.Marshal(text) // a string always marshals
	for _, once := range []string{plain, asciiOnly(plain), string(goStyle[1 : len(goStyle)-1]), strings.ReplaceAll(plain, "/", `\/`)} {
		all = append(all, once, escaped(once)) // JSON, and JSON within a JSON string
	}
	if digits := strings.NewReplacer("-", "", " ", "").Replace(text); len(digits) >= 8 && strings.Trim(digits, "0123456789") == "" {
		all = append(all, digits)
	}
	if grouped := value.Loose(text).Grouped(0, 0); len(grouped) > len(text) {
		all = append(all, grouped)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func escaped(text string) string {
	quoted := value.NewString(text).String()
	return quoted[1 : len(quoted)-1]
}

// asciiOnly escapes JSON text as Python does by default.
func asciiOnly(text string) string {
	var out strings.Builder
	for _, unit := range utf16.Encode([]rune(text)) {
		if unit < 0x80 {
			out.WriteByte(byte(unit))
		} else {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return out.String()
}
