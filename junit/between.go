package junit

import (
	"bytes"
	"regexp"

	"github.com/spillstat/spillstat/internal/base/xmltok"
)

var documentStart = regexp.MustCompile(`\A<(?:\?xml\s|(?:[\w.-]+:)?test(?:suites?|case)[\s/>])`)

// skipToDocument passes over the log lines around documents, taking any result rows.
func (w *walker) skipToDocument() error {
	const lookahead = 80
	t := w.tokens
	for {
		rest := t.Rest()
		end := bytes.IndexAny(rest, "<\n")
		if (end < 0 || rest[end] == '<' && len(rest) < end+lookahead) && t.More() {
			continue
		}
		rest = t.Rest()
		if end < 0 {
			end = len(rest)
		}
		switch {
		case len(rest) == 0:
			return t.Err()
		case bytes.Contains(rest[:end], w.marker):
			for bytes.IndexByte(t.Rest(), '\n') < 0 && t.More() {
				continue
			}
			line, _, _ := bytes.Cut(t.Rest(), []byte("\n"))
			w.row(string(line))
			t.Skip(len(line))
		case bytes.HasPrefix(rest[end:], []byte("<!--")):
			t.Skip(end)
			for !bytes.Contains(t.Rest(), []byte("-->")) && t.More() {
				continue
			}
			t.Skip(max(bytes.Index(t.Rest(), []byte("-->")), 1))
		case documentStart.Match(rest[end:min(end+lookahead, len(rest))]):
			t.Skip(end)
			return nil
		case len(rest) > end+1 && (isStartOf(rest[end:], "<testsuites") || isStartOf(rest[end:], "<?xml")):
			return xmltok.ErrCut
		default:
			t.Skip(min(end+1, len(rest)))
		}
	}
}

func isStartOf(part []byte, whole string) bool {
	return len(part) <= len(whole) && string(part) == whole[:len(part)]
}
