// Package harm compares two mixes of instructions, and finds the slowdowns that spill nothing.
//
// Counts alone would make false alarms: unrolling multiplies them, and a tail loop adds narrow
// accesses. So each test asks whether one kind of work has taken the place of another.
package harm

import (
	"strings"

	"github.com/spillstat/spillstat/internal/model/mix"
	"github.com/spillstat/spillstat/metrics"
)

// A Name is a harm as --fail-on spells it.
type Name string

// The harms.
const (
	Matrix     Name = "matrix"
	Serialized Name = "serialized"
	FP64       Name = "fp64"
	Narrow     Name = "narrow"
	Generic    Name = "generic"
	Copies     Name = "copies"
)

// A Harm is one that was done.
type Harm struct {
	Name   Name
	Metric metrics.Metric // measures it
	Region int            // where it is, among those of the head's mix; -1 if that is not known
	// Was and Is are the kinds of instruction before and after, as far as the harm has such.
	Was, Is mix.Kind
	// Before and After count the instructions in question: for Copies in the loop, and else in the kernel.
	Before, After int
	Of            int // for Copies, all instructions of the loop
}

// tests has a row for each harm, the gravest first. A test leaves Name and Metric to its row.
var tests = []struct {
	Name
	metrics.Metric
	find func(*pair) (Harm, bool)
}{
	{Matrix, metrics.MatrixOps, (*pair).matrix},
	{Serialized, metrics.Serialized, (*pair).serialized},
	{FP64, metrics.FP64Ops, (*pair).doubles},
	{Narrow, metrics.NarrowOps, (*pair).narrow},
	{Generic, metrics.GenericOps, (*pair).generic},
	{Copies, metrics.LoopCopyOps, (*pair).copies},
}

// A Comparison is the mixes of one kernel, before and after.
type Comparison struct {
	Base, Head *mix.Kernel // both are nil unless both sides have one

	noted     bool // ptxas says that it serializes the head and not the base
	notedBack bool // or the other way round
	sameTypes bool // both have one symbol, which spells out the types of the parameters
}

// Compare reads the mixes of two kernels.
func Compare(base, head *metrics.Kernel) Comparison {
	c := Comparison{noted: isNoted(base, head), notedBack: isNoted(head, base)}
	c.sameTypes = base.Name == head.Name && strings.HasPrefix(head.Name, "_Z")
	if base.Mix() == "" || head.Mix() == "" {
		return c
	}
	baseMix, baseErr := mix.Parse(base.Mix())
	headMix, headErr := mix.Parse(head.Mix())
	if baseErr == nil && headErr == nil {
		c.Base, c.Head = baseMix, headMix
	}
	return c
}

func isNoted(base, head *metrics.Kernel) bool {
	before, known := base.Get(metrics.Serialized)
	after, _ := head.Get(metrics.Serialized)
	return known && before == 0 && after == 1 && head.Mix() == ""
}

// Reversed returns the comparison of the head with the base, whose harms are the gains of this one.
func (c Comparison) Reversed() Comparison {
	return Comparison{Base: c.Head, Head: c.Base, noted: c.notedBack, notedBack: c.noted, sameTypes: c.sameTypes}
}

// HasUnknowns reports whether the head has gained instructions whose opcodes are not known. They
// may do any harm, or be what seems lost.
func (c Comparison) HasUnknowns() bool {
	return c.Head != nil && c.Head.Sum(0).Count(mix.Is(mix.Unknown)) > c.Base.Sum(0).Count(mix.Is(mix.Unknown))
}

// Harms returns the harms, the gravest first.
func (c Comparison) Harms() (harms []Harm) {
	if c.noted {
		return []Harm{{Name: Serialized, Metric: metrics.Serialized, Region: -1}}
	}
	if c.Head == nil {
		return nil
	}
	p := &pair{Comparison: c, base: c.Base.Sum(0), head: c.Head.Sum(0), baseLoops: c.Base.Sum(1), headLoops: c.Head.Sum(1)}
	hasStub := isStubOf(c.Base, c.Head) || isStubOf(c.Head, c.Base)
	for _, test := range tests {
		if test.Name != Matrix && hasStub {
			continue
		}
		if h, done := test.find(p); done {
			h.Name, h.Metric = test.Name, test.Metric
			harms = append(harms, h)
		}
	}
	return harms
}

// isStubOf reports whether k does no work of its own where other does, as when a guard leaves only a
// message and a trap. No work has then taken the place of any other.
func isStubOf(k, other *mix.Kernel) bool {
	const leastRatio = 10
	stub := own(k)
	return stub.Count(mix.Kind.IsData) == 0 && own(other).Instructions >= leastRatio*stub.Instructions
}

// own returns the mix of a kernel without its callees.
func own(k *mix.Kernel) (sum mix.Mix) {
	for i, r := range k.Regions {
		if i > 0 && !r.IsLoop {
			break
		}
		sum.Add(r.Mix)
	}
	return sum
}

// A pair is a comparison with the sums that every test needs.
type pair struct {
	Comparison
	base, head           mix.Mix
	baseLoops, headLoops mix.Mix
	partners             []int   // filled on first use
	places               []place // likewise
}

func (p *pair) counts(test func(mix.Kind) bool) Harm {
	return Harm{Before: p.base.Count(test), After: p.head.Count(test)}
}

// partner returns the base's region for one of the head's, or an empty one.
func (p *pair) partner(region int) mix.Region {
	if p.partners == nil {
		p.partners = p.Partners()
	}
	if p.partners[region] < 0 {
		return mix.Region{}
	}
	return p.Base.Regions[p.partners[region]]
}

// where returns the deepest region of the head in which some count has risen, and of those the one
// in which it has most. With none, it returns -1.
func (p *pair) where(count func(mix.Mix) int) int {
	best, depth, most := -1, -1, 0
	for i, r := range p.Head.Regions {
		rise := count(r.Mix) - count(p.partner(i).Mix)
		if rise > 0 && (r.Depth > depth || r.Depth == depth && rise > most) {
			best, depth, most = i, r.Depth, rise
		}
	}
	return best
}

// locate sets the region in which some kinds have gained, and the commonest of them there.
func (p *pair) locate(h Harm, test func(mix.Kind) bool) Harm {
	h.Region = p.where(func(m mix.Mix) int { return m.Count(test) })
	h.Is = commonest(p.head, test)
	if h.Region >= 0 {
		h.Is = commonest(p.Head.Regions[h.Region].Mix, test)
	}
	return h
}

func commonest(m mix.Mix, test func(mix.Kind) bool) (kind mix.Kind) {
	most := 0
	for _, c := range m.Counts {
		if test(c.Kind) && c.N > most {
			kind, most = c.Kind, c.N
		}
	}
	return kind
}

// loops counts the loops that hold some kinds, in those inside them too, and the loops that do not.
func loops(k *mix.Kernel, test func(mix.Kind) bool) (with, without int) {
	for i, r := range k.Regions {
		switch {
		case !r.IsLoop:
		case k.Whole(i).Count(test) > 0:
			with++
		default:
			without++
		}
	}
	return with, without
}

// All returns the name and the metric of every harm, the gravest first.
func All() (all []Harm) {
	for _, test := range tests {
		all = append(all, Harm{Name: test.Name, Metric: test.Metric})
	}
	return all
}

// IsOne reports whether a name is that of one of these harms.
func IsOne(name string) bool {
	for _, test := range tests {
		if string(test.Name) == name {
			return true
		}
	}
	return false
}
