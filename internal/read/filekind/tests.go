package filekind

import (
	"bytes"
	"io"
	"regexp"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/base/textenc"
)

var (
	suiteAtLineStart = regexp.MustCompile(`(?m)^\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:\w+:)?testsuites?[\s>/]`)
	xmlProlog        = regexp.MustCompile(`\A(?s:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\]\s*)?>)*`)
	testRoot         = regexp.MustCompile(`\A<(?:[\w.-]+:)?test(?:suites?|case)[\s/>]`)
	// Unlike a mention in prose, a real tag has an attribute, or another tag after it.
	testTag       = regexp.MustCompile(`\A<(?:[\w.-]+:)?test(?:suites?|case)(?:\s+[\w:.-]+\s*=|>\s*<)`)
	errorPage     = regexp.MustCompile(`\A(?:(?i:<html)[\s>]|<Error>\s*<Code>)`) // the latter is an object store's
	cutBeforeRoot = regexp.MustCompile(`\A(?s:<[\w.:-]*|<[?!].*)?\z`)
)

// StartsTests reports whether the decoded start of a file makes it a test report: it has a suite
// or a result row, or it is named like XML and ends before its first element.
func StartsTests(name string, head []byte, rowPrefix string) bool {
	promise := PromiseOf(name)
	body := head[len(xmlProlog.Find(head)):]
	switch {
	case testRoot.Match(body):
		return true
	case promise == XML && (IsBlank(head) || len(head) < textenc.HeadSize/2 && cutBeforeRoot.Match(bytes.TrimRight(body, "\x00\ufffd"))):
		return true
	case promise == Source:
		return false
	}
	row := []byte("\n" + rowPrefix + "|")
	return matches(suiteAtLineStart, head, "testsuite") || bytes.Contains(head, row) || bytes.HasPrefix(head, row[1:])
}

// SpoiltCure says what to do about a file that [SpoiltShard] names.
const SpoiltCure = "a failed download leaves such a file; fetch it again, or move it out of the input"

// SpoiltShard says why a file that is named like XML and gave no test may have been meant to, or
// returns "". Sound XML of another kind is unrelated.
func SpoiltShard(name string, head []byte) string {
	body := head[len(xmlProlog.Find(head)):]
	switch {
	case PromiseOf(name) != XML || len(body) == 0:
		return ""
	case body[0] != '<' || bytes.HasPrefix(body, []byte("</")):
		return "the file is named like XML and does not start like it, so it may be a damaged test report"
	case errorPage.Match(body):
		return "the file is named like XML and holds a server's page, so a test report may be missing"
	}
	return ""
}

// TapTests returns a tap that calls read if a test report starts anywhere in a file's decoded
// text. It never does in a file that is named like source code.
func TapTests(name, rowPrefix string, read func(io.Reader)) *Tap {
	marker := rowPrefix + "|" // it is sought by its bar, which is far rarer in a log than any letter
	isSource := PromiseOf(name) == Source
	return NewTap(read, func(text []byte) bool {
		return !isSource && (hasTestTag(text) || logline.LastIndex(text, marker, len(rowPrefix)) >= 0)
	})
}

func hasTestTag(text []byte) bool {
	const longest = 80
	for {
		at := bytes.IndexByte(text, '<')
		if at < 0 {
			return false
		}
		tag := text[at:min(at+longest, len(text))]
		end := 1
		for end < len(tag) && isInName(tag[end]) {
			end++
		}
		if bytes.Contains(tag[:end], []byte("test")) && testTag.Match(tag) {
			return true
		}
		text = text[at+end:]
	}
}

func isInName(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= ':' || c == '_' || c == '.' || c == '-'
}
