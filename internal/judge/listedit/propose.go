package listedit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/demangle"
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
	Line     string // or two: one for the rules, and one for the harms of a diff
	Replaces string // "list:line" of the entry that the kernel has outgrown or outlived, if any
}

// Lines returns the proposal's line or lines.
func (p Proposal) Lines() []string {
	return strings.FieldsFunc(p.Line, func(r rune) bool { return r == '\n' })
}

// Join returns a proposal with the lines of both.
func (p Proposal) Join(other Proposal) Proposal {
	replaced := slices.DeleteFunc([]string{p.Replaces, other.Replaces}, func(place string) bool { return place == "" })
	return Proposal{strings.Join(slices.Concat(p.Lines(), other.Lines()), "\n"), strings.Join(replaced, " and ")}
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
	k, key := f.Kernel, namesakesOf(f.Kernel)
	entry := blankEntry(p.List, k.Name, p.background.Enums)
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

// blankEntry names a kernel, and has a place for the reason.
func blankEntry(list *ignorelist.List, mangled string, enums *demangle.Enums) ignorelist.Entry {
	const reason, longestName = "REASON", 80
	entry := list.EntryFor(mangled)
	entry.Comment = reason
	if name := enums.Short(mangled); !entry.Quoted && name != mangled && len(name) <= longestName {
		entry.Comment = name + ": " + reason
	}
	return entry
}
