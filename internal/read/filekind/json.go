package filekind

import (
	"bytes"
	"encoding/json"
	"slices"
)

// A JSON says how much a text looks like a stored report.
type JSON uint8

// The degrees, weakest first.
const (
	NoJSON      JSON = iota
	OtherJSON        // an object that another program wrote
	Result           // the result of one of our commands
	MaybeReport      // it has only a report's keys so far, and its schema is not in sight
	Report
)

var reportKeys = []string{"schema", "provenance", "kernels", "tests", "timings", "gaps", "warnings"}

// OfJSON judges decoded text by the keys of its outermost object. The words inside their values
// are the user's, and say nothing.
func OfJSON(head []byte) JSON {
	if !isJSON(head) {
		return NoJSON
	}
	keys, ours := outerKeys(head)
	has := func(key string) bool { return slices.Contains(keys, key) }
	onlyAReports := !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(reportKeys, key) })
	switch {
	case ours && (onlyAReports || has("kernels") || has("provenance")):
		return Report
	case ours:
		return Result
	case onlyAReports && has("gaps") && has("kernels"): // a tool that sorts keys moves "schema" out of sight
		return Report
	case onlyAReports || has("kernels"):
		return MaybeReport
	}
	return OtherJSON
}

// outerKeys returns the keys that head shows, and whether "schema" is one of spillstat's.
func outerKeys(head []byte) (keys []string, ours bool) {
	decoder := json.NewDecoder(bytes.NewReader(head))
	_, err := decoder.Token()
	for err == nil {
		token, _ := decoder.Token()
		key, isKey := token.(string)
		if !isKey {
			break
		}
		var value json.RawMessage
		err = decoder.Decode(&value)
		keys = append(keys, key)
		ours = ours || key == "schema" && bytes.HasPrefix(value, []byte(`"spillstat/v`))
	}
	return keys, ours
}

// isJSON reports whether head starts a JSON object, and not a log whose first line happens to
// be one.
func isJSON(head []byte) bool {
	head = bytes.TrimSpace(head)
	inside, ok := bytes.CutPrefix(head, []byte("{"))
	inside = bytes.TrimSpace(inside)
	if !ok || len(inside) > 0 && inside[0] != '"' && inside[0] != '}' {
		return false
	}
	line, _, more := bytes.Cut(head, []byte("\n"))
	return !more || !json.Valid(line) || bytes.Contains(line, []byte(`"spillstat/`))
}

// WasToBeAReport reports whether a file is named like JSON, and ends before it could show that it
// is a stored report.
func WasToBeAReport(name string, head []byte) bool {
	written := bytes.Join(bytes.Fields(bytes.TrimRight(head, "\x00")), nil)
	opening := []byte(`{"schema":"spillstat/v1"`)
	return PromiseOf(name) == Data && bytes.HasPrefix(opening, written)
}
