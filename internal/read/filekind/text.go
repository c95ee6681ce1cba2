// Package filekind tells what a file holds that is no container, by its first bytes.
package filekind

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/junit"
)

// These match the start of decoded text.
var (
	assemblyHead = regexp.MustCompile(`(?m)^\s*\.amdgcn_target\s|^# __CLANG_OFFLOAD_BUNDLE____START__ `)
	recordsHead  = regexp.MustCompile(`\A\s*--- !\w+\s*\nPass:`)
	reportHead   = regexp.MustCompile(`"schema"\s*:\s*"spillstat/v`)
	junitHead    = regexp.MustCompile(`(?m)^\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:\w+:)?testsuites?[\s>/]`)
	ptxHead      = regexp.MustCompile(`(?m)^\.version \d+\.\d+\s+\.target sm_`)
)

// matches spares most files the pattern, which is slow beside a search for a part of it.
func matches(pattern *regexp.Regexp, head []byte, part string) bool {
	return bytes.Contains(head, []byte(part)) && pattern.Match(head)
}

// IsAssembly recognises clang's assembly for AMD.
func IsAssembly(head []byte) bool { return matches(assemblyHead, head, "amdgcn") }

// IsRecords recognises an optimization record.
func IsRecords(head []byte) bool { return matches(recordsHead, head, "--- !") }

// IsPTX recognises NVIDIA's virtual assembly.
func IsPTX(head []byte) bool { return matches(ptxHead, head, ".target sm_") }

// IsTestReport recognises JUnit, and result rows in anything but a build log.
func IsTestReport(raw []byte) bool {
	head := textenc.DecodeBytes(raw)
	return matches(junitHead, head, "testsuite") || bytes.Contains(append([]byte("\n"), head...), []byte("\n"+junit.DefaultRowPrefix+"|")) && !bytes.Contains(head, []byte("remark"))
}

// IsBinary reports whether head has too many control characters to be text. A log
// can have a few, and any number of NULs.
func IsBinary(head []byte) bool {
	const backspace, carriageReturn, escape = 8, 13, 27
	controls := 0
	for _, c := range head {
		if c != 0 && c < ' ' && c != escape && (c < backspace || c > carriageReturn) {
			controls++
		}
	}
	return controls > len(head)/50
}

// IsDocument tells what spillstat wrote from other JSON. A tool that sorts keys moves
// "schema" out of sight.
func IsDocument(head []byte) bool {
	return matches(reportHead, head, `"spillstat/v`) || bytes.Contains(head, []byte(`"gaps": [`)) && bytes.Contains(head, []byte(`"kernels": [`))
}

// IsReport tells a stored report from other JSON and from the results of other commands.
func IsReport(head []byte) bool {
	has := func(text string) bool { return bytes.Contains(head, []byte(text)) }
	return IsDocument(head) && !has(`"findings"`) && !has(`"verdict"`) && !has(`"list"`) && !has(`"skips"`)
}

// IsJSON reports whether head starts a JSON object, and not a log whose first
// line happens to be one.
func IsJSON(head []byte) bool {
	head = bytes.TrimSpace(head)
	inside, ok := bytes.CutPrefix(head, []byte("{"))
	inside = bytes.TrimSpace(inside)
	if !ok || len(inside) > 0 && inside[0] != '"' && inside[0] != '}' {
		return false
	}
	line, _, more := bytes.Cut(head, []byte("\n"))
	return !more || !json.Valid(line) || bytes.Contains(line, []byte(`"spillstat/`))
}
