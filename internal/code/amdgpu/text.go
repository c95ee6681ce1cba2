package amdgpu

import (
	"regexp"
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/spillstat/spillstat/internal/code/isa"
)

var (
	wholeRegisters = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:\S+ \S+, (?:[vs][\[\d]|vcc|exec|m0|ttmp|flat_scratch|xnack_mask)\S*(?: :: |$))+$`)
	})
	noLoads = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`vmcnt\(0\)|^s_wait(?:cnt|cnt_vmcnt \S+|_loadcnt) (?:0x)?0$|_dscnt 0x(?:[48c]0)?\w\w?$`)
	})
)

// Classify returns what an instruction of assembly does, on any target. The text has no label and
// no comment. The result has no Len, and its Opcode serves only for the name.
func Classify(text string) isa.Inst {
	words := strings.Fields(text)
	if len(words) == 0 {
		return isa.Inst{}
	}
	name := words[0]
	for _, suffix := range []string{"_dpp", "_sdwa", "_e32", "_e64"} {
		name = strings.TrimSuffix(name, suffix)
	}
	if i := slices.Index(words[:len(words)-1], "::"); i >= 0 {
		name += " :: " + words[i+1]
	}
	// Among the rows of one name, those that copy to LDS come last.
	row := sort.Search(len(opcodes), func(i int) bool { return opcodes[i].name >= name })
	if row == len(opcodes) || opcodes[row].name != name {
		return isa.Inst{}
	}
	op := &opcodes[row]
	in := isa.Inst{Opcode: uint16(row), Class: op.class, Space: op.space, Width: op.width, Paired: op.kind == twoAddresses}
	switch {
	case in.Class == isa.Read && slices.Contains(words, "lds"):
		in.Class = isa.AsyncCopy
	case in.Class == isa.Move && !wholeRegisters().MatchString(strings.Join(words, " ")),
		in.Class == isa.FullWait && !noLoads().MatchString(strings.Join(words, " ")):
		in.Class = isa.Plain
	}
	return in
}
