package shop

import "strings"

const gtinLength = 14

// gtinIn returns the 14-digit GTIN in a scan, or "". A scan is a bare EAN or
// UPC, an element string as printed, "(01)…(21)…", or one as a scanner sends
// it: "]d201…21…", with GS characters between its parts.
func gtinIn(scan string) string {
	if strings.HasPrefix(scan, "]") && len(scan) > 3 {
		scan = scan[3:] // the symbology identifier
	}
	scan = strings.TrimPrefix(scan, "\x1d")
	if _, rest, ok := strings.Cut(scan, "(01)"); ok {
		scan = "01" + rest
	}
	switch {
	case len(scan) >= 2+gtinLength && strings.HasPrefix(scan, "01"):
		scan = scan[2 : 2+gtinLength]
	case len(scan) < 8 || len(scan) > gtinLength:
		return ""
	}
	if strings.Trim(scan, "0123456789") != "" {
		return ""
	}
	return strings.Repeat("0", gtinLength-len(scan)) + scan
}

// checkDigitHolds applies GS1's weights of 3 and 1 to a 14-digit GTIN.
func checkDigitHolds(gtin string) bool {
	sum := 0
	for i, digit := range gtin {
		sum += int(digit-'0') * (3 - 2*(i%2))
	}
	return sum%10 == 0
}
