package remark

import (
	"bytes"

	"github.com/spillstat/spillstat/internal/base/logline"
)

// This file recognises the lines by which a log admits that it is incomplete.

// mayBeFailure is a cheap test of whether the ": " at s[colon] is worth asking
// isFailure about.
func mayBeFailure(s []byte, colon int) bool {
	before, after := s[:colon], s[colon+1:]
	return logline.HasSuffix(before, "error") || isNVIDIAError(before) || logline.HasSuffix(before, "FAILED") || logline.HasSuffix(before, "LLVM ERROR") ||
		logline.HasPrefix(after, " *** ") || logline.HasPrefix(after, " build stopped") ||
		logline.HasPrefix(after, " error ") || logline.HasPrefix(after, " fatal error ")
}

// isFailure reports whether the ": " at s[colon] belongs to an error of a
// compiler, linker or build tool, and not to text that a warning quotes.
func isFailure(s []byte, colon int) bool {
	before, after := logline.TrimPrefixes(s[:colon]), s[colon+1:]
	if isSourceText(before) || quotedByDiagnostic(before) {
		return false
	}
	switch {
	case logline.HasPrefix(after, " *** "): // make[2]: *** [k.o] Error 1
		return bytes.Contains(before, []byte("make")) || logline.HasSuffix(before, "scons")
	case logline.HasPrefix(after, " build stopped"):
		return logline.HasSuffix(before, "ninja")
	case hasErrorCode(after): // k.cpp(3): error C2065: ...
		return true
	case isNVIDIAError(before) || string(before) == "FAILED" || logline.HasSuffix(before, "LLVM ERROR"):
		return true
	}
	before, ok := logline.CutSuffix(before, "error")
	before, _ = logline.CutSuffix(before, "fatal ")
	return ok && (len(before) == 0 || logline.HasSuffix(before, ": ") || logline.HasSuffix(before, "]"))
}

// isNVIDIAError recognises the padded words of "ptxas error   : " and "nvcc fatal   : ".
func isNVIDIAError(before []byte) bool {
	return logline.HasSuffix(before, " error   ") || logline.HasSuffix(before, " fatal   ")
}

// hasErrorCode reports whether s starts like " error LNK2019:".
func hasErrorCode(s []byte) bool {
	s = bytes.TrimPrefix(s, []byte(" fatal"))
	s, ok := bytes.CutPrefix(s, []byte(" error "))
	code := bytes.TrimLeft(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	n := logline.DigitsSize(code)
	return ok && len(code) < len(s) && n > 0 && logline.HasPrefix(code[n:], ":")
}

// isSourceText reports whether s starts a line of code that clang quotes, or a
// status line of CMake.
func isSourceText(s []byte) bool {
	return logline.HasPrefix(s, "|") || logline.HasPrefix(s, "// ") || logline.HasPrefix(s, "/*") || logline.HasPrefix(s, "* ") || logline.HasPrefix(s, "-- ") ||
		bytes.IndexByte(s, '"') >= 0
}

// quotedByDiagnostic reports whether s ends inside the text of a warning or note.
func quotedByDiagnostic(s []byte) bool {
	return bytes.Contains(s, []byte(": warning: ")) || bytes.Contains(s, []byte(": note: "))
}

// gapAtLineEnd recognises the signs that hold no ": ". Each has a telling last
// byte, so other lines cost next to nothing.
func gapAtLineEnd(s []byte) (gapKind, bool) {
	if len(s) == 0 {
		return 0, false
	}
	has := func(text string) bool {
		return bytes.Contains(s, []byte(text)) && !isSourceText(logline.TrimPrefixes(s))
	}
	switch s[len(s)-1] {
	case '.':
		if has("Job's log exceeded limit of") { // GitLab
			return gapClipped, true
		}
		if bytes.Contains(s, []byte(" detected in the compilation of \"")) { // nvcc
			return gapFailed, !logline.HasPrefix(logline.TrimPrefixes(s), "|")
		}
		return gapFailed, has(" error generated") || has(" errors generated") && !has(" 0 errors") && !logline.HasPrefix(s, "0 ")
	case ']':
		if logline.HasSuffix(s, " reached]") { // Docker
			return gapClipped, has("[output clipped, log limit")
		}
		// The end of a remark whose start is elsewhere. With a ": " it may be a
		// whole one, with a label that a later clang added.
		return gapDamaged, logline.HasSuffix(s, wholeMarker[1:]) && !bytes.Contains(s, []byte(": "))
	}
	return 0, false
}
