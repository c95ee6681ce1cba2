package remark

import "bytes"

// This file recognises the lines by which a log admits that it is incomplete.

// mayBeFailure is a cheap test of whether the ": " at s[colon] is worth asking
// isFailure about.
func mayBeFailure(s []byte, colon int) bool {
	before, after := s[:colon], s[colon+1:]
	return hasSuffix(before, "error") || isNVIDIAError(before) || hasSuffix(before, "FAILED") || hasSuffix(before, "LLVM ERROR") ||
		hasPrefix(after, " *** ") || hasPrefix(after, " build stopped") ||
		hasPrefix(after, " error ") || hasPrefix(after, " fatal error ")
}

// isFailure reports whether the ": " at s[colon] belongs to an error of a
// compiler, linker or build tool, and not to text that a warning quotes.
func isFailure(s []byte, colon int) bool {
	before, after := trimPrefixes(s[:colon]), s[colon+1:]
	if isSourceText(before) || quotedByDiagnostic(before) {
		return false
	}
	switch {
	case hasPrefix(after, " *** "): // make[2]: *** [k.o] Error 1
		return bytes.Contains(before, []byte("make")) || hasSuffix(before, "scons")
	case hasPrefix(after, " build stopped"):
		return hasSuffix(before, "ninja")
	case hasErrorCode(after): // k.cpp(3): error C2065: ...
		return true
	case isNVIDIAError(before) || string(before) == "FAILED" || hasSuffix(before, "LLVM ERROR"):
		return true
	}
	before, ok := cutSuffix(before, "error")
	before, _ = cutSuffix(before, "fatal ")
	return ok && (len(before) == 0 || hasSuffix(before, ": ") || hasSuffix(before, "]"))
}

// isNVIDIAError recognises the padded words of "ptxas error   : " and "nvcc fatal   : ".
func isNVIDIAError(before []byte) bool {
	return hasSuffix(before, " error   ") || hasSuffix(before, " fatal   ")
}

// hasErrorCode reports whether s starts like " error LNK2019:".
func hasErrorCode(s []byte) bool {
	s = bytes.TrimPrefix(s, []byte(" fatal"))
	s, ok := bytes.CutPrefix(s, []byte(" error "))
	code := bytes.TrimLeft(s, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	n := digitsSize(code)
	return ok && len(code) < len(s) && n > 0 && hasPrefix(code[n:], ":")
}

// isSourceText reports whether s starts a line of code that clang quotes, or a
// status line of CMake.
func isSourceText(s []byte) bool {
	return hasPrefix(s, "|") || hasPrefix(s, "// ") || hasPrefix(s, "/*") || hasPrefix(s, "* ") || hasPrefix(s, "-- ") ||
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
	has := func(text string) bool { return bytes.Contains(s, []byte(text)) && !isSourceText(trimPrefixes(s)) }
	switch s[len(s)-1] {
	case '.':
		if has("Job's log exceeded limit of") { // GitLab
			return gapClipped, true
		}
		if bytes.Contains(s, []byte(" detected in the compilation of \"")) { // nvcc
			return gapFailed, !hasPrefix(trimPrefixes(s), "|")
		}
		return gapFailed, has(" error generated") || has(" errors generated") && !has(" 0 errors") && !hasPrefix(s, "0 ")
	case ']':
		if hasSuffix(s, " reached]") { // Docker
			return gapClipped, has("[output clipped, log limit")
		}
		// The end of a remark whose start is elsewhere. With a ": " it may be a
		// whole one, with a label that a later clang added.
		return gapDamaged, hasSuffix(s, wholeMarker[1:]) && !bytes.Contains(s, []byte(": "))
	}
	return 0, false
}
