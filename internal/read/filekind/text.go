// Package filekind tells what a file holds that is no container, by its first bytes and its name.
package filekind

import (
	"bytes"
	"regexp"
)

// These match the start of decoded text.
var (
	assemblyHead = regexp.MustCompile(`(?m)^\s*\.amdgcn_target\s|^# __CLANG_OFFLOAD_BUNDLE____START__ `)
	recordsHead  = regexp.MustCompile(`\A\s*--- !\w+\s*\nPass:`)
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
