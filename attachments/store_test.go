package attachments

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"mime"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/disintegration/imaging"
)

func TestAServerReceivesTheFileByteForByte(t *testing.T) {
	s := newStore(t, Options{Personal: true})
	for _, c := range []struct{ name, content, mediaType string }{
		{"bom.csv", "\uFEFFsku,qty\nR-1,2\n", "text/csv"},
		{"crlf.csv", "sku,qty\r\nR-1,2\r\n", "text/csv"},
		{"latin1.csv", "name\nRivi\xe8re\n", "text/csv"},
		{"semicolon.CSV", "sku;price\nR-1;1,50\n", "text/csv"},
		{"utf16.csv", "\xff\xfea\x00,\x00b\x00", "text/csv"},
		{"empty.csv", "", "text/csv"},
		{"livraison été n° 2; 100%.csv", "a,b\n", "text/csv"},
		{"odd.é #1", "some words", "text/plain"},
		{"invoice", "%PDF-1.7\n\x00\x01", "application/pdf"},
		{"moving.gif", "GIF89a\x01\x00\x01\x00\x00\x00\x00;", "image/gif"},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := attach(t, s, c.name, c.content)
			if want := (File{f.ID, c.name, c.mediaType, int64(len(c.content))}); f != want {
				t.Errorf("picked %+v, want %+v", f, want)
			}
			if got := string(inlined(t, s, f)); got != c.content {
				t.Errorf("by base64: %q", got)
			}
			got := get(t, swapped(t, s, "link", f))
			_, params, _ := mime.ParseMediaType(got.header.Get("Content-Disposition"))
			if got.body != c.content || got.header.Get("Content-Type") != c.mediaType || params["filename"] != c.name {
				t.Errorf("by link: %+v", got)
			}
		})
	}
}

func TestAFileStaysAsItWasPicked(t *testing.T) {
	s := newStore(t, Options{Personal: true})
	path := write(t, "a.txt", []byte("first"))
	first := must(s.Add(path))
	if err := os.WriteFile(path, []byte("second"), 0o600); err != nil {
		t.Fatal(err)
	}
	second := must(s.Add(path))
	if err := os.Remove(path); err != nil {
		t.Fatal(err)
	}
	for f, want := range map[File]string{first: "first", second: "second"} {
		if link, data := get(t, swapped(t, s, "link", f)).body, string(inlined(t, s, f)); link != want || data != want {
			t.Errorf("got %q by link and %q by base64, want %q", link, data, want)
		}
	}
}

func TestCloseLeavesNoCopy(t *testing.T) {
	path, temp := write(t, "a.txt", []byte("a")), t.TempDir()
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	s := New(Options{})
	f := must(s.Add(path))
	if err := s.Close(); err != nil {
		t.Fatal(err)
	}
	if left := must(os.ReadDir(temp)); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	_, _, err := s.Swap("import", arg("link", f.ID), bothRoutes(""))
	wantError(t, err, "the chat has ended")
}

func picture(width, height int, format imaging.Format) []byte {
	img := imaging.New(width, height, color.White)
	img = imaging.Paste(img, imaging.New(width/2, height, color.Black), image.Point{})
	var b bytes.Buffer
	if err := imaging.Encode(&b, img, format); err != nil {
		panic(err)
	}
	return b.Bytes()
}

func TestBadFilesSayWhichAndWhy(t *testing.T) {
	huge := picture(2, 2, imaging.PNG)
	binary.BigEndian.PutUint32(huge[16:], 10_001)
	binary.BigEndian.PutUint32(huge[20:], 10_000)
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	jpeg := picture(400, 400, imaging.JPEG)
	for path, why := range map[string]string{
		filepath.Join(t.TempDir(), "gone.csv"):        "does not exist",
		t.TempDir():                                   "a folder",
		zeros(t, maxFile+1):                           "100 MiB",
		write(t, "page.jpg", []byte("<html>404")):     "does not hold one",
		write(t, "empty.png", nil):                    "does not hold one",
		write(t, "cut.jpg", jpeg[:len(jpeg)*3/4]):     "the image is broken",
		write(t, "header.png", huge[:20]):             "the image is broken",
		write(t, "hundred-and-one-million.png", huge): "100 megapixels",
	} {
		_, err := newStore(t, Options{}).Add(path)
		wantError(t, err, path, why)
	}
}

func TestAPhotoIsProcessedForBase64Only(t *testing.T) {
	// EXIF orientation 6: the left edge of the pixels is the top of the photo.
	exif := "Exif\x00\x00MM\x00\x2a\x00\x00\x00\x08\x00\x01\x01\x12\x00\x03\x00\x00\x00\x01\x00\x06\x00\x00\x00\x00\x00\x00GPS 48.85N"
	original := "\xff\xd8\xff\xe1\x00" + string(rune(len(exif)+2)) + exif + string(picture(4096, 64, imaging.JPEG)[2:])
	s := newStore(t, Options{Personal: true})
	f := attach(t, s, "ring.jpg", original)

	sent := inlined(t, s, f)
	photo := must(imaging.Decode(bytes.NewReader(sent)))
	top, _, _, _ := photo.At(16, 10).RGBA()
	bottom, _, _, _ := photo.At(16, 2040).RGBA()
	if size := photo.Bounds().Size(); size != image.Pt(32, 2048) || top > 0x1000 || bottom < 0xf000 {
		t.Errorf("sent %v with top %x and bottom %x, want 32×2048, black above white", size, top, bottom)
	}
	if bytes.Contains(sent, []byte("GPS")) {
		t.Error("the metadata was sent")
	}
	if get(t, swapped(t, s, "link", f)).body != original {
		t.Error("the link does not serve the photo as picked")
	}
}

func TestAPhotoKeepsItsFormatAndIsNeverEnlarged(t *testing.T) {
	s := newStore(t, Options{Personal: true})
	for picked, want := range map[image.Point]image.Point{{30, 20}: {30, 20}, {9000, 1}: {2048, 1}} {
		f := attach(t, s, "misnamed.jpg", string(picture(picked.X, picked.Y, imaging.PNG)))
		size, format, err := image.DecodeConfig(bytes.NewReader(inlined(t, s, f)))
		if err != nil || format != "png" || f.Type != "image/png" || image.Pt(size.Width, size.Height) != want {
			t.Errorf("%v became %s %d×%d (%v), want png %v", picked, format, size.Width, size.Height, err, want)
		}
	}
}

func TestTheModelGetsTextOnlyWithToModel(t *testing.T) {
	s := newStore(t, Options{})
	f := attach(t, s, "é.csv", "a,b")
	if got, want := s.ModelText(f), "Attached "+f.ID+`: "é.csv", text/csv, 3 bytes.`; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	s = newStore(t, Options{ToModel: true})
	for content, want := range map[string]string{
		"\uFEFFcard,4111111111111111":                                "Its text:\ncard,[redacted]",
		"\xff\xfe\xe9\x00,\x00b\x00":                                 "Its text:\né,b",
		strings.Repeat("x", maxModelText-12) + "4111 1111 1111 1111": "xxx",
	} {
		if got := s.ModelText(attach(t, s, "a.csv", content)); !strings.HasSuffix(got, want) {
			t.Errorf("got …%q, want …%q", got[max(0, len(got)-40):], want)
		}
	}
	if got := s.ModelText(attach(t, s, "a.pdf", "%PDF-1.7 words")); strings.Contains(got, "words") {
		t.Errorf("a PDF's bytes reached the model: %q", got)
	}
}

func TestRedact(t *testing.T) {
	for text, want := range map[string]string{
		"4111 1111 1111 1111 12 27":      "[redacted] 12 27",
		"qty 2 5555-5555-5555-4444;":     "qty 2 [redacted];",
		"2002 4111 1111 1111 1111":       "[redacted]",
		"amex 3782 822463 10005":         "amex [redacted]",
		"x078-05-1120,078 05 1120":       "x[redacted],[redacted]",
		"name,SSN\nAna,078051120":        "name,SSN\nAna,[redacted]",
		"order 078051120 on 2027-01-02":  "",
		"4111111111111112, 555-010-1234": "",
		"GTIN 09520000204174":            "",
	} {
		if want == "" {
			want = text
		}
		if got := redact(text); got != want {
			t.Errorf("redact(%q) = %q, want %q", text, got, want)
		}
	}
}
