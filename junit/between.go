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
		case w.results > maxResults:
			return errTooMany
		case len(rest) == 0:
			return t.Err()
		case bytes.Contains(rest[:end], w.marker):
			for bytes.IndexByte(t.Rest(), '\n') < 0 && t.More() {
				continue
			}
			line, _, _ := bytes.Cut(t.Rest(), []byte("\n"))
			w.row(string(line))
			w.isLog = true
			t.Skip(len(line))
		case bytes.HasPrefix(rest[end:], []byte("<!--")):
			w.pass(end)
			w.passComment()
		case documentStart.Match(rest[end:min(end+lookahead, len(rest))]):
			w.pass(end)
			return nil
		case len(rest) > end+1 && (isStartOf(rest[end:], "<testsuites") || isStartOf(rest[end:], "<?xml")):
			return xmltok.ErrCut
		default:
			w.pass(min(end+1, len(rest)))
		}
	}
}

func isStartOf(part []byte, whole string) bool {
	return len(part) <= len(whole) && string(part) == whole[:len(part)]
}

// textFollows reports whether log text, and no markup, comes after a declaration.
func (w *walker) textFollows() bool {
	rest := bytes.TrimLeft(w.tokens.Rest(), " \t\r\n")
	return len(rest) > 0 && rest[0] != '<'
}

// pass consumes n bytes that belong to no document. An error of w.around is its owner's to see.
func (w *walker) pass(n int) {
	text := w.tokens.Rest()[:n]
	w.isLog = w.isLog || len(bytes.TrimSpace(text)) > 0
	if w.around != nil && w.isLog {
		missed := w.tokens.Line() - 1 - w.passed
		_, _ = w.around.Write(bytes.Repeat([]byte("\n"), missed))
		_, _ = w.around.Write(text)
		w.passed += missed + bytes.Count(text, []byte("\n"))
	}
	w.tokens.Skip(n)
}

var (
	resultInComment = regexp.MustCompile(`<(?:[\w.-]+:)?test(?:case|suites?\s+\w+=)`)
	afterComment    = regexp.MustCompile(`\A[ \t]*(?:[\r\n<]|\z)`)
)

// passComment is called at a "<!--" outside any document. In a log those are just characters,
// and what lies between them and some later "-->" must not be lost. So a comment hides results
// only in a file that is all XML.
func (w *walker) passComment() {
	longest := 1 << 20
	if w.isLog {
		longest = 1 << 10
	}
	t := w.tokens
	for len(t.Rest()) < longest && !bytes.Contains(t.Rest(), []byte("-->")) && t.More() {
		continue
	}
	comment, after, closed := bytes.Cut(t.Rest()[:min(longest, len(t.Rest()))], []byte("-->"))
	switch {
	case !closed || bytes.Contains(comment, w.marker):
		w.pass(1)
	case !w.isLog && afterComment.Match(after):
		t.Skip(len(comment) + len("-->"))
	case resultInComment.Match(comment):
		w.pass(1)
	default:
		w.pass(len(comment))
	}
}
