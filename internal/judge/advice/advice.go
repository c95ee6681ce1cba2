// Package advice says what to do about a kernel that spills, keeps arrays in scratch or has got slower.
// Each piece rests on the kernel's own facts, and names them. The tests apply each piece and compile again.
package advice

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

// A Kind names a piece of advice in JSON.
type Kind string

// The kinds.
const (
	OutsideLoops  Kind = "outside-loops"
	OnlyAGPRs     Kind = "only-agprs"
	Callee        Kind = "callee"
	Array         Kind = "array"
	LaunchBounds  Kind = "launch-bounds"
	RegisterLimit Kind = "register-limit"
	LiveValues    Kind = "live-values"
	Indirect      Kind = "indirect"
	LocalVariable Kind = "local-variable"
	Copies        Kind = "copies"
	ScalarSpills  Kind = "scalar-spills"
)

// An Advice is a fact about a kernel and what follows from it, each in whole sentences.
type Advice struct {
	Kind   Kind   `json:"kind"`
	Fact   string `json:"fact"`
	Action string `json:"action"`
	// Threads is, for LaunchBounds, the bound that is expected to end the spills.
	Threads int `json:"threads,omitzero"`
}

func (a Advice) String() string { return a.Fact + " " + a.Action }

// facts is what advice is drawn from.
type facts struct {
	*metrics.Kernel
	*traffic.Profile
}

// For returns the advice for a kernel, the most relevant first. Without a profile, it rests on the figures alone.
func For(k *metrics.Kernel, p *traffic.Profile) (all []Advice) {
	if p == nil {
		p = &traffic.Profile{}
	}
	p = withoutBuiltIns(*p)
	// Each of these returns the zero value if it does not apply.
	// Lifting a limit takes one line, so it comes before any cure that rewrites the kernel.
	sources := []func(facts) Advice{callee, registers, array, holders}
	if len(p.Sites) > 0 && p.Sites[0].Cause != traffic.Private {
		sources = []func(facts) Advice{callee, registers, holders, array}
	}
	sources = append(sources, onlyAGPRs, copies, scalars, outsideLoops, indirect)
	for _, source := range sources {
		if a := source(facts{k, p}); a.Kind != "" {
			all = append(all, a)
		}
	}
	return all
}

// at returns " at file:line", or "" if the place is unknown.
func at(place traffic.Place) string {
	if place.Line == 0 {
		return ""
	}
	return " at " + place.Base().String()
}

// least returns what the kernel certainly uses of m.
func (f facts) least(m metrics.Metric) int {
	least, _ := f.Bounds(m)
	return least
}

// accesses returns the number of accesses at the sites that pass a test.
func (f facts) accesses(test func(traffic.Site) bool) (n int) {
	for _, s := range f.Sites {
		if test(s) {
			n += s.Ops()
		}
	}
	return n
}

func outsideLoops(f facts) Advice {
	all := f.accesses(func(traffic.Site) bool { return true })
	if all == 0 || len(f.Doubts) > 0 || f.Sites[0].Depth > 0 || f.sharesLocals() && f.calledInLoop() != nil {
		return Advice{}
	}
	if f.MayHaveDynamicStack() && len(f.Callees) > 0 { // recursion repeats them as a loop does
		return Advice{}
	}
	action := "Time it before you change it: each thread pays for them only once, unless the compiler has unrolled a loop whole. "
	if len(f.Loops) == 0 {
		action = "The kernel has no loop, so they may still be much of its work: time it. "
	}
	return Advice{
		Kind: OutsideLoops, Fact: fmt.Sprintf("Its %s outside every loop.", phrase.Count(all, "{scratch access lies|scratch accesses all lie}")),
		Action: action + "To accept them and still catch any that move into a loop, give its entry the ceiling loop_scratch_ops<=0.",
	}
}

// isBuiltIn reports whether a function is the compiler's own, such as the slow path of a division.
// Nobody can inline it, and it spills because its caller has taken the registers.
func isBuiltIn(function string) bool {
	return slices.ContainsFunc([]string{"__cuda_", "__internal_", "__nv_", "__ocml_", "__ockl_"}, func(prefix string) bool {
		return strings.HasPrefix(function, prefix)
	})
}

// withoutBuiltIns returns a copy of p that has only the callees that the user wrote.
func withoutBuiltIns(p traffic.Profile) *traffic.Profile {
	p.Callees = slices.DeleteFunc(slices.Clone(p.Callees), func(c traffic.Callee) bool { return isBuiltIn(c.Function) })
	return &p
}

// inlining says how to have a function inlined, in the kernel's language.
func (f facts) inlining() string {
	if f.isTriton() {
		return "by removing noinline=True"
	}
	return "with __forceinline__"
}

func callee(f facts) Advice {
	if len(f.Callees) == 0 || f.Callees[0].Ops == 0 {
		return sharedLocals(f)
	}
	c := f.Callees[0]
	fact := fmt.Sprintf("Its callee %s makes %s, %d of them in loops", demangle.Short(c.Function), phrase.Count(c.Ops, "{scratch access|scratch accesses}"), c.LoopOps)
	if c.Depth > 0 {
		fact += ", since it is called from one"
	}
	if !f.IsNVIDIA() {
		fact += "; vgpr_spill leaves callees out"
	}
	action := "Inline it " + f.inlining() + ": a call saves registers and passes large values through scratch."
	switch {
	case f.MayHaveDynamicStack() && len(f.Doubts) == 0:
		action = "Replace any recursion with a loop, and inline the function with __forceinline__."
	case f.accesses(func(s traffic.Site) bool { return s.Function == c.Function && s.Indexed }) > 0:
		action = "Inlining it helps only if its indexes then become constants."
	case c.LoopOps > 0 && c.Depth == 0:
		action = "Inline it " + f.inlining() + ", so that it saves no registers and counts as the kernel's own. Its loops also need more registers, or fewer live values."
	}
	return Advice{Kind: Callee, Fact: fact + ".", Action: action}
}

// sharesLocals reports whether the kernel seems to keep variables in scratch only to pass their
// addresses to a callee.
func (f facts) sharesLocals() bool {
	isLocal := func(s traffic.Site) bool { return f.isOwnPrivate(s) || s.Function == f.Name && !rule.Spills(f.Kernel) }
	return len(f.Callees) > 0 && f.accesses(isLocal) > 0 && f.accesses(func(s traffic.Site) bool { return s.Indexed }) == 0
}

func (f facts) isOwnPrivate(s traffic.Site) bool {
	return s.Function == f.Name && s.Cause == traffic.Private
}

func (f facts) calledInLoop() *traffic.Callee {
	if i := slices.IndexFunc(f.Callees, func(c traffic.Callee) bool { return c.Depth > 0 }); i >= 0 {
		return &f.Callees[i]
	}
	return nil
}

func sharedLocals(f facts) Advice {
	if !f.sharesLocals() {
		return Advice{}
	}
	c := cmp.Or(f.calledInLoop(), &f.Callees[0])
	return Advice{
		Kind: Callee, Fact: fmt.Sprintf("It keeps local variables in scratch, as it must if its callee %s is given their address.", demangle.Short(c.Function)),
		Action: "Inline the callee with __forceinline__, so that they can live in registers.",
	}
}

func indirect(f facts) Advice {
	if len(f.Doubts) == 0 {
		return Advice{}
	}
	if f.Doubts[0] == traffic.ThroughPointers {
		return Advice{
			Kind: Indirect, Fact: fmt.Sprintf("There may be more traffic than this, because %s.", f.Doubts[0]),
			Action: "Inline the functions that are given the address of a local variable, and make none volatile.",
		}
	}
	return Advice{
		Kind: Indirect, Fact: fmt.Sprintf("There may be more traffic than this, because %s.", f.Doubts[0]),
		Action: "For exact figures, call functions by name, and give the file into which they are linked.",
	}
}
