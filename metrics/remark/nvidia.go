package remark

import (
	"fmt"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/base/phrase"
)

// This file passes the lines of ptxas and nvlink to their own parser. One build
// can compile for both vendors.

type nvidiaLine struct {
	line int
	text string
}

// isNVIDIAInfo reports whether s is what precedes the colon in "ptxas info    : " or
// "nvlink warning : ".
func isNVIDIAInfo(s []byte) bool {
	if !logline.HasSuffix(s, " ") {
		return false
	}
	s = logline.TrimEnd(s)
	return logline.HasSuffix(s, "ptxas info") || logline.HasSuffix(s, "nvlink info") || logline.HasSuffix(s, "ptxas warning") || logline.HasSuffix(s, "nvlink warning")
}

// addNVIDIA keeps the line s from the given offset, unless it is quoted code.
func (t *tokenizer) addNVIDIA(s []byte, from int) {
	if !isSourceText(logline.TrimPrefixes(s)) {
		t.nvidia = append(t.nvidia, nvidiaLine{t.line, string(s[from:])})
	}
}

// finishNVIDIA adds the kernels of ptxas to log, and its faults to the gaps.
func (a *assembler) finishNVIDIA(log *Log) {
	nvidia := a.ptxas.Finish()
	log.Kernels = append(log.Kernels, nvidia.Kernels...)
	for _, fault := range nvidia.Faults {
		a.gaps.add(gapCutShort, fault.Line, fault.Cause)
	}
	if n := nvidia.SpillingFunctions; n > 0 {
		log.Warnings = append(log.Warnings, fmt.Sprintf("%s: %s, and no kernel's spill_bytes includes that",
			a.gaps.input, phrase.Count(n, "device {function spills|functions spill}")))
	}
}
