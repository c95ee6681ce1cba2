package buildlog

import (
	"bytes"
	"path"
	"strings"

	"github.com/spillstat/spillstat/internal/base/logline"
)

// unknownLocation is where the linker places every remark.
const unknownLocation = "<unknown>:0"

// A locator finds the location in the text that precedes a label. It hands out
// the same string for the same location, so that lines cost no allocation.
type locator struct {
	known   map[string]string
	scratch []byte
}

// locate returns "file:line" and its offset, or "" if head does not end in a
// location.
func (l *locator) locate(head []byte) (location string, offset int) {
	file, line := splitLocation(head)
	if len(file) == 0 {
		return "", 0
	}
	l.scratch = append(append(append(l.scratch[:0], file...), ':'), line...)
	location, ok := l.known[string(l.scratch)]
	if !ok {
		const most = 1 << 14
		if l.known == nil || len(l.known) == most {
			l.known = map[string]string{}
		}
		location = string(l.scratch)
		l.known[location] = location
	}
	return location, cap(head) - cap(file)
}

// splitLocation understands "f:1:2:", "f:1:", "f(1,2):" and "f +1:2:", each
// perhaps followed by "remark:". It drops the column, which depends on flags.
func splitLocation(head []byte) (file, line []byte) {
	s, _ := logline.CutSuffix(head, " remark:")
	s, ok := logline.CutSuffix(s, ":")
	if !ok {
		return nil, nil
	}
	beforeLine, beforeColumn := ":", ":"
	s, ok = logline.CutSuffix(s, ")")
	if ok {
		beforeLine, beforeColumn = "(", ","
	}
	s, line = logline.CutDigits(s)
	if len(line) == 0 {
		return nil, nil
	}
	if rest, ok := logline.CutSuffix(s, beforeColumn); ok {
		rest, digits := logline.CutDigits(rest)
		if len(digits) > 0 && (logline.HasSuffix(rest, beforeLine) || logline.HasSuffix(rest, " +")) {
			s, line = rest, digits
		}
	}
	s, ok = logline.CutSuffix(s, beforeLine)
	if !ok {
		s, ok = logline.CutSuffix(s, " +")
	}
	if !ok {
		return nil, nil
	}
	return trimToFile(s), line
}

// trimToFile removes what precedes the file name that s ends with. The name
// itself may hold spaces and a drive letter.
func trimToFile(s []byte) []byte {
	if i := logline.LastIndex(s, ": ", 0); i >= 0 { // "remark: ", "ld.lld: "
		s = s[i+2:]
	}
	if i := logline.LastIndex(s, " [-", 1); i >= 0 { // another compiler's "... [-Wflag]"
		s = s[i+1:]
	}
	if bytes.IndexByte(s, '>') >= 0 { // MSBuild's "2>", behind any prefix
		_, _, streamEnd := logline.StreamOf(s)
		s = s[streamEnd:]
	}
	return logline.TrimPrefixes(s)
}

// sameLocation reports whether two locations are equal but for text in front of
// one, which is what another compiler's output can do to a line.
func sameLocation(a, b string) bool {
	return a != "" && b != "" && (strings.HasSuffix(a, b) || strings.HasSuffix(b, a))
}

// clearlyDiffer reports whether a and b both look like real locations, and not
// the same one behind different prefixes.
func clearlyDiffer(a, b string) bool {
	a, b = a[strings.LastIndexAny(a, `/\ `)+1:], b[strings.LastIndexAny(b, `/\ `)+1:]
	return path.Ext(a) != "" && path.Ext(b) != "" && !sameLocation(a, b)
}

// lineOf returns the line number of a location with the last letter of its file
// name: the part that text in front of the location cannot change.
func lineOf(location string) string {
	return location[max(strings.LastIndexByte(location, ':')-1, 0):]
}
