package rule

import (
	"slices"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// By default, neither a kernel nor its callees may spill a vector register, and no loop may touch scratch.

const defaultName = "default"

var (
	noSpill       = Rule{Sum: Sum{metrics.VGPRSpill}}
	noSpillBytes  = Rule{Sum: Sum{metrics.SpillBytes}}
	noCalleeSpill = Rule{Sum: Sum{metrics.CalleeSpills}}
	noLoopTraffic = Rule{Sum: Sum{metrics.LoopScratchOps}}
	// smallFrame spares the few bytes that a call of printf or of a library's function takes.
	smallFrame = Rule{Sum: Sum{metrics.Scratch}, Limit: 64, StandsIn: true}

	amdRules       = []Rule{noSpill, noCalleeSpill, noLoopTraffic}
	amdLogRules    = []Rule{noSpill, smallFrame}
	nvidiaRules    = []Rule{noSpillBytes, noLoopTraffic}
	nvidiaLogRules = []Rule{noSpillBytes, smallFrame}
)

// Script is the rule of llama.cpp's script.
var Script = Rule{Sum: Sum{metrics.VGPR, metrics.VGPRSpill}, Limit: 256, Vendor: target.AMD}

// Launches is the rule that a kernel can launch. It holds beside any others.
var Launches = Rule{Sum: Sum{metrics.CannotLaunch}}

// Defaults returns all the rules that a kernel can get by default.
func Defaults() []Rule {
	return []Rule{noSpill, noSpillBytes, noCalleeSpill, noLoopTraffic, smallFrame, Launches}
}

// IsDefault reports whether r stands for the default rules. It has no sum then.
func (r Rule) IsDefault() bool { return r.Sum == nil }

// defaultFor returns a kernel's default rules. Where the input cannot decide one on the instructions,
// a limit on scratch stands in for it. The result must not be changed.
func defaultFor(k *metrics.Kernel) []Rule {
	rules, ofLogs := amdRules, amdLogRules
	if k.IsNVIDIA() {
		rules, ofLogs = nvidiaRules, nvidiaLogRules
	}
	if k.Launch.WaveSize == 0 && k.Lacks(metrics.ScratchOps) {
		return ofLogs
	}
	isOpen := func(r Rule) bool {
		least, most := r.Bounds(k)
		return r.Sum[0].Info().Decoded && least != most && !r.Sum.Undecoded(k)
	}
	if !slices.ContainsFunc(rules, isOpen) {
		return rules
	}
	decided := slices.DeleteFunc(slices.Clone(rules), func(r Rule) bool { return isOpen(r) && r.Judge(k) != Fail })
	return append(decided, smallFrame)
}
