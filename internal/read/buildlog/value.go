package buildlog

import (
	"bytes"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/metrics"
)

// cutMarker returns the value that rest starts with, and the length of value
// and marker together.
func cutMarker(rest []byte) (value []byte, size int, marked bool) {
	value, size = rest, len(rest)
	if i := bytes.Index(rest, []byte(marker)); i >= 0 {
		if n := bytes.IndexByte(rest[i:], ']'); n >= 0 {
			value, size, marked = rest[:i], i+n+1, true
		}
	}
	return bytes.TrimSpace(value), size, marked
}

// parseValue returns the figure that value gives, and whether value is whole.
// Anything but a number is an assembler expression, and so unknown.
func parseValue(l label, value []byte) (figure int32, sound bool) {
	switch {
	case len(value) == 0 || bytes.Contains(value, []byte(" [-")) || logline.HasSuffix(value, " ["):
		return 0, false // the line was wrapped or clipped
	case l == labelName:
		return 0, true
	case l == labelDynamicStack && string(value) == "False":
		return 0, true
	case l == labelDynamicStack && string(value) == "True":
		return 1, true
	case l != labelDynamicStack && logline.DigitsSize(value) == len(value):
		return parseNumber(value)
	}
	return metrics.Unknown, true
}

func parseNumber(digits []byte) (int32, bool) {
	if len(digits) == 0 || len(digits) > len("2147483647") {
		return 0, false
	}
	var n int64
	for _, c := range digits {
		if !logline.IsDigit(c) {
			return 0, false
		}
		n = n*10 + int64(c-'0')
	}
	if n >= metrics.Unbounded {
		return 0, false
	}
	return int32(n), true
}

// looksPasted decides whether a label with no marker, location or "remark:" is
// part of a block, or some other program's words.
func looksPasted(lead []byte, l label, value []byte, figure int32) bool {
	head := logline.TrimPrefixes(lead)
	switch {
	case logline.IsSourceText(head):
		return false
	case l == labelName:
		return len(head) == 0 || logline.HasPrefix(value, "_Z")
	case figure == metrics.Unknown && !bytes.ContainsAny(value, ".("):
		return false
	}
	return len(head) == 0 || logline.HasSuffix(lead, "    ")
}
