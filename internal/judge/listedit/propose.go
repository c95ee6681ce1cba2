package listedit

import (
	"cmp"
	"strings"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// A Proposal is a line that an author can copy into a list, to accept a kernel as it is today.
type Proposal struct {
	Line     string
	Replaces string // "list:line" of the entry that the kernel has outgrown or outlived, if any
}

// A Proposer writes the lines for the failures of one check or diff.
type Proposer struct {
	List *ignorelist.List // where they go: the last list given, or else one with no name

	background *gate.Background
	failing    map[namesakes][]*metrics.Kernel
}

// namesakes is equal for the kernels that one line accepts.
type namesakes struct{ name, processor, variant string }

func namesakesOf(k *metrics.Kernel) namesakes {
	processor, _, _ := strings.Cut(k.Target, ":")
	if !target.IsNamed(processor) || target.CheckName(processor) != nil {
		processor = ""
	}
	return namesakes{symbol.Stable(symbol.Trim(k.Name)), processor, variant.Listed(k.Variant)}
}

// NewProposer takes all the findings, since one line must have room for every copy of its kernel.
func NewProposer(b *gate.Background, findings []*gate.Finding) *Proposer {
	p := &Proposer{List: &ignorelist.List{}, background: b, failing: map[namesakes][]*metrics.Kernel{}}
	if len(b.Lists) > 0 {
		p.List = b.Lists[len(b.Lists)-1]
	}
	for _, f := range findings {
		if f.Status == rule.Fail {
			key := namesakesOf(f.Kernel)
			p.failing[key] = append(p.failing[key], f.Kernel)
		}
	}
	return p
}

// For returns the line for a failure: its ceilings, its target, and a place for the reason.
func (p *Proposer) For(f *gate.Finding) (proposal Proposal) {
	const reason, longestName = "REASON", 80
	k, key := f.Kernel, namesakesOf(f.Kernel)
	entry := p.List.EntryFor(k.Name)
	entry.Comment = reason
	if name := p.background.Enums.Short(k.Name); !entry.Quoted && name != k.Name && len(name) <= longestName {
		entry.Comment = name + ": " + reason
	}
	if p.List.IsScript() {
		return Proposal{Line: p.List.LineFor(k.Name) + ignorelist.Entry{Comment: entry.Comment}.String()}
	}

	entry.Variant = key.variant
	entry.Targets = strings.Fields(key.processor)
	var earlier []rule.Rule
	if o := f.Obstacle; o != nil && (o.Kind == gate.OverCeiling || o.Kind == gate.HasExpired) {
		earlier = o.Use.Ceilings
		entry.Comment = cmp.Or(o.Use.Comment, entry.Comment)
		if !o.Use.Expired {
			entry.Expires = o.Use.Expires
		}
		if o.Use.Key() == entry.Key() && len(o.Use.Excused) == 0 {
			proposal.Replaces = o.Use.Where()
		}
	}
	entry.Ceilings = ceilingsFor(p.failing[key], earlier, p.background.Given)
	proposal.Line = entry.String()
	return proposal
}
