package attachments

import (
	"errors"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

const (
	plainText = "text/plain"
	anyBytes  = "application/octet-stream"
)

// textFormat is a kind of text that is known by its extension, because content
// cannot tell a semicolon CSV from prose. The first type is the one we give.
type textFormat struct{ extensions, types []string }

var textFormats = []textFormat{
	{[]string{".txt", ".log"}, []string{plainText}},
	{[]string{".csv"}, []string{"text/csv", "application/csv", "application/vnd.ms-excel"}},
	{[]string{".tsv"}, []string{"text/tab-separated-values"}},
	{[]string{".md"}, []string{"text/markdown"}},
	{[]string{".html", ".htm"}, []string{"text/html"}},
	{[]string{".json"}, []string{"application/json"}},
	{[]string{".xml"}, []string{"application/xml", "text/xml"}},
	{[]string{".yaml", ".yml"}, []string{"application/yaml", "text/yaml"}},
}

var imageExtensions = []string{".jpg", ".jpeg", ".png", ".gif", ".webp"}

func typeOf(name string, data part) (string, error) {
	sniffed, err := mimetype.DetectReader(data.open())
	if err != nil {
		return "", err
	}
	mediaType, extension := essence(sniffed.String()), strings.ToLower(filepath.Ext(name))
	if slices.Contains(imageExtensions, extension) && major(mediaType) != "image" {
		return "", errors.New("it is named as an image but does not hold one; export it again")
	}
	for _, format := range textFormats {
		if slices.Contains(format.extensions, extension) && !isPhoto(mediaType) {
			return format.types[0], nil
		}
	}
	return mediaType, nil
}

// essence is a media type without its parameters.
func essence(mediaType string) string {
	mediaType, _, _ = strings.Cut(mediaType, ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

func major(mediaType string) string {
	name, _, _ := strings.Cut(mediaType, "/")
	return name
}

// formatOf returns the position of a type in textFormats, or -1.
func formatOf(mediaType string) int {
	return slices.IndexFunc(textFormats, func(f textFormat) bool { return slices.Contains(f.types, mediaType) })
}

// isKindOf reports whether a type is another, or built on it, as .docx is on zip.
func isKindOf(mediaType, other string) bool {
	for m := mimetype.Lookup(mediaType); m != nil; m = m.Parent() {
		if m.Is(other) {
			return true
		}
	}
	return mediaType == other
}

func isText(mediaType string) bool {
	ours := func(f textFormat) bool { return f.types[0] == mediaType }
	return major(mediaType) == "text" || slices.ContainsFunc(textFormats, ours) || isKindOf(mediaType, plainText)
}

// fits reports whether a file of type have may be what a contentMediaType asks
// for. Only a clear mismatch is refused; the server judges the rest.
func fits(have, wanted string) bool {
	return slices.ContainsFunc(strings.Split(wanted, ","), func(want string) bool {
		want = strings.Replace(essence(want), "image/jpg", "image/jpeg", 1)
		switch {
		case want == "" || want == "*/*" || want == anyBytes || have == anyBytes || isKindOf(have, want):
			return true
		case strings.HasSuffix(want, "/*"):
			return major(have) == major(want) || want == "text/*" && isText(have)
		case formatOf(have) > 0 && formatOf(want) > 0:
			return formatOf(have) == formatOf(want)
		case isText(want):
			return isText(have)
		default: // a type that nothing here knows may be anything but a picture
			return mimetype.Lookup(want) == nil && (major(have) == "image") == (major(want) == "image")
		}
	})
}
