package attachments

import (
	"fmt"
	"image"
	"io"

	"github.com/disintegration/imaging"
)

const (
	maxPixels   = 100_000_000
	maxEdge     = 2048
	jpegQuality = 85
)

// isPhoto picks the images that can be written again in their own format with
// nothing lost but metadata. Any other image is just a file.
func isPhoto(mediaType string) bool { return mediaType == "image/jpeg" || mediaType == "image/png" }

// checkPhoto reads the size first, so that a huge picture is refused undecoded.
func checkPhoto(data part) error {
	size, _, err := image.DecodeConfig(data.open())
	if err == nil {
		if int64(size.Width)*int64(size.Height) > maxPixels {
			return fmt.Errorf("at %d × %d it is over the limit of 100 megapixels for a photo; scale it down", size.Width, size.Height)
		}
		_, _, err = image.Decode(data.open())
	}
	if err != nil {
		return fmt.Errorf("the image is broken (%w); export it again", err)
	}
	return nil
}

// processPhoto writes the photo upright, without metadata and within maxEdge.
func processPhoto(w io.Writer, data part, mediaType string) error {
	photo, err := imaging.Decode(data.open(), imaging.AutoOrientation(true))
	if err != nil {
		return err
	}
	if size := photo.Bounds().Size(); max(size.X, size.Y) > maxEdge {
		// Resize works out the edge that is 0, and keeps it at least a pixel.
		width, height := maxEdge, 0
		if size.Y > size.X {
			width, height = 0, maxEdge
		}
		photo = imaging.Resize(photo, width, height, imaging.Linear)
	}
	if mediaType == "image/png" {
		return imaging.Encode(w, photo, imaging.PNG)
	}
	return imaging.Encode(w, photo, imaging.JPEG, imaging.JPEGQuality(jpegQuality))
}
