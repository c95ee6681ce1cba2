package dialect

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// After returns what follows cue in the line. It returns false if the line lacks the cue,
// or has it only in code that a compiler quotes.
func (l Line) After(cue string) (string, bool) {
	before, after, found := bytes.Cut(l.Text, []byte(cue))
	if !found || logline.IsSourceText(logline.TrimPrefixes(before)) {
		return "", false
	}
	return string(after), true
}

// Stream returns the stream that the line's prefixes name.
func (l Line) Stream() logline.Stream {
	stream, _, _ := logline.StreamOf(l.Text)
	return stream
}

// Figure returns the number or boolean that value spells, or [metrics.Unknown].
func Figure(value string) int {
	switch {
	case strings.EqualFold(value, "true"):
		return 1
	case strings.EqualFold(value, "false"):
		return 0
	}
	n, err := strconv.ParseUint(value, 10, 31)
	if err != nil {
		return metrics.Unknown
	}
	return int(n)
}

// Fields returns the words of text that have the form KEY:VALUE.
func Fields(text string) map[string]string {
	fields := map[string]string{}
	for word := range strings.FieldsSeq(text) {
		if key, value, ok := strings.Cut(word, ":"); ok {
			fields[key] = value
		}
	}
	return fields
}

// NoteReserve records how much of the shared memory of a linked NVIDIA kernel is the driver's.
func NoteReserve(k *metrics.Kernel) {
	shared, _ := k.Get(metrics.LDS)
	k.ReservedLDS = uint16(target.LinkedReserve(k.Target, shared))
}

// List joins the first few distinct names for a message, and counts the rest.
func List(names []string) string {
	const most = 5
	var listed []string
	seen := map[string]bool{}
	for _, name := range names {
		if !seen[name] && len(listed) < most {
			listed = append(listed, Excerpt([]byte(name)))
		}
		seen[name] = true
	}
	if more := len(seen) - len(listed); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(listed, ", "), more)
	}
	return strings.Join(listed, ", ")
}
