package remark

import (
	"fmt"

	"github.com/spillstat/spillstat/internal/ascii"
	"github.com/spillstat/spillstat/internal/decoration"
	"github.com/spillstat/spillstat/internal/words"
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
	if !ascii.HasSuffix(s, " ") {
		return false
	}
	s = ascii.TrimEnd(s)
	return ascii.HasSuffix(s, "ptxas info") || ascii.HasSuffix(s, "nvlink info") || ascii.HasSuffix(s, "ptxas warning") || ascii.HasSuffix(s, "nvlink warning")
}

// addNVIDIA keeps the line s from the given offset, unless it is quoted code.
func (t *tokenizer) addNVIDIA(s []byte, from int) {
	if !isSourceText(decoration.TrimPrefixes(s)) {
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
			a.gaps.input, words.Count(n, "device {function spills|functions spill}")))
	}
}
