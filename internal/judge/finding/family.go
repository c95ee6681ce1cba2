package finding

import (
	"slices"
	"strings"
	"sync"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/judge/listing"
	"github.com/spillstat/spillstat/internal/model/symbol"
)

// This file groups findings, so that a template with hundreds of instances takes a few lines.

const (
	// MostShown is how many families of a section are shown whole.
	MostShown = 10
	// leastFolded is how many instances it takes to fold them into one family.
	leastFolded = 3
)

// A Section is a run of findings of one rank. Unless they break a rule, their changes are of one kind.
// Grown spills go before the other regressions.
type Section struct {
	Rank     gate.Rank
	Findings []*Finding

	folded func() []Family // demangles every name, which only the outputs for people need
}

// A Family is the findings of a section for the instances of one template, the worst first.
type Family struct {
	Function string // without its template arguments; empty for a family of one
	Members  []*Finding
}

// Lead returns the worst member.
func (f Family) Lead() *Finding { return f.Members[0] }

// Kernels counts the kernels of some families.
func Kernels(families ...Family) (n int) {
	for _, family := range families {
		for _, f := range family.Members {
			n += f.Count
		}
	}
	return n
}

// Families returns each family where its worst member stands. With expand, each has one member.
func (s *Section) Families(expand bool) (families []Family) {
	if !expand {
		return s.folded()
	}
	for i := range s.Findings {
		families = append(families, Family{Members: s.Findings[i : i+1]})
	}
	return families
}

// Shown returns the families that are shown whole. With expand, those are all.
func (s *Section) Shown(expand bool) []Family {
	families := s.Families(expand)
	if expand {
		return families
	}
	return families[:min(len(families), MostShown)]
}

// Leads returns the most families that a page opens with, and counts the kernels of the others that
// keep the command from passing.
func (r *Result) Leads(most int) (leads []Family, more int) {
	for _, s := range r.Sections {
		if s.Rank > gate.InDoubt {
			break
		}
		families := s.Families(false)
		room := min(most-len(leads), len(families))
		leads = append(leads, families[:room]...)
		more += Kernels(families[room:]...)
	}
	return leads, more
}

func sectionsOf(findings []*Finding, enums *demangle.Enums) (sections []*Section) {
	for i, f := range findings {
		if i == 0 || f.Rank != findings[i-1].Rank || !f.Rank.IsForRule() && f.kind() != findings[i-1].kind() {
			s := &Section{Rank: f.Rank}
			s.folded = sync.OnceValue(func() []Family { return fold(s.Findings, enums) })
			sections = append(sections, s)
		}
		s := sections[len(sections)-1]
		s.Findings = append(s.Findings, f)
	}
	for _, s := range sections {
		if slices.ContainsFunc(s.Findings, (*Finding).spillsMore) {
			others := slices.DeleteFunc(slices.Clone(s.Findings), (*Finding).spillsMore)
			s.Findings = append(slices.DeleteFunc(s.Findings, func(f *Finding) bool { return !f.spillsMore() }), others...)
		}
	}
	return sections
}

func fold(findings []*Finding, enums *demangle.Enums) (families []Family) {
	names, nameOf := listing.Names(len(findings), func(i int) string { return findings[i].Kernel.Name }, enums)
	functions := parallel.Map(len(names), func(i int) string {
		function, arguments := symbol.Split(names[i].Short)
		if arguments != nil {
			function += "<…>"
		}
		return strings.ReplaceAll(function, listing.Anonymous, "")
	})
	type key struct {
		function string
		kind     diff.Kind
		harm     diff.Harm
		grown    bool
	}
	keys, members := make([]key, len(findings)), map[key][]*Finding{}
	for i, f := range findings {
		keys[i] = key{function: functions[nameOf[i]], kind: f.kind(), grown: f.spillsMore()}
		if f.Change != nil && f.Change.Effects != nil {
			keys[i].harm = f.Change.Effects[0].Harm
		}
		members[keys[i]] = append(members[keys[i]], f)
	}
	for i, k := range keys {
		if len(members[k]) < leastFolded {
			families = append(families, Family{Members: findings[i : i+1]})
		} else if findings[i] == members[k][0] {
			families = append(families, Family{k.function, members[k]})
		}
	}
	return families
}
