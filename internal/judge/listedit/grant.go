package listedit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// A subject is all that a build and a list have under the name of one entry.
type subject struct {
	entry    ignorelist.Entry             // with no conditions yet
	accepted map[string][]*metrics.Kernel // by target
	built    []*metrics.Kernel            // accepted or not
	uses     []*gate.Use
}

// A grant is the kernels that share one entry.
type grant struct {
	targets []string // empty for every target
	kernels []*metrics.Kernel
}

// grants puts together only the targets whose ceilings are equal, so that none gets the room of
// a worse one. wanted are the targets of --target.
func (s *subject) grants(rules []rule.Rule, wanted []string) (grants []grant) {
	byCeilings := map[string]int{}
	for _, name := range slices.Sorted(maps.Keys(s.accepted)) {
		kernels := s.accepted[name]
		key := fmt.Sprint(ceilingsFor(kernels, nil, rules))
		if _, seen := byCeilings[key]; !seen {
			byCeilings[key] = len(grants)
			grants = append(grants, grant{})
		}
		g := &grants[byCeilings[key]]
		g.targets = append(g.targets, s.spelling(name))
		g.kernels = append(g.kernels, kernels...)
	}

	allAccepted := !slices.ContainsFunc(s.built, func(k *metrics.Kernel) bool { return s.accepted[k.Target] == nil })
	listedByTarget := slices.ContainsFunc(s.uses, func(u *gate.Use) bool { return len(u.Targets) > 0 })
	for i := range grants {
		g := &grants[i]
		alike := len(grants) == 1 && allAccepted && (!listedByTarget || len(wanted) > 0)
		if alike || slices.ContainsFunc(g.targets, func(name string) bool { return target.CheckName(name) != nil || !target.IsNamed(name) }) {
			g.targets = wanted
		}
	}
	return joinEqualTargets(grants)
}

// joinEqualTargets joins the grants that could not be told apart by target.
func joinEqualTargets(grants []grant) (joined []grant) {
	for _, g := range grants {
		if i := slices.IndexFunc(joined, func(other grant) bool { return slices.Equal(other.targets, g.targets) }); i >= 0 {
			joined[i].kernels = append(joined[i].kernels, g.kernels...)
		} else {
			joined = append(joined, g)
		}
	}
	return joined
}

// spelling leaves out a target's features, which a log's --target seldom has, unless they are all
// that tells it from another.
func (s *subject) spelling(name string) string {
	processor, _, _ := strings.Cut(name, ":")
	if slices.ContainsFunc(s.built, func(k *metrics.Kernel) bool { return k.Target != name && target.Covers(processor, k.Target) }) {
		return name
	}
	return processor
}

// hidesCopies reports whether a grant also covers a namesake that needs less room, because the
// input names no target for them.
func (s *subject) hidesCopies(g grant, rules []rule.Rule) bool {
	granted := fmt.Sprint(ceilingsFor(g.kernels, nil, rules))
	return !target.IsNamed(g.kernels[0].Target) && slices.ContainsFunc(s.built, func(k *metrics.Kernel) bool {
		return !k.Ambiguous() && !g.kernels[0].Ambiguous() && fmt.Sprint(ceilingsFor([]*metrics.Kernel{k}, nil, rules)) != granted
	})
}

// earlier returns the entry whose terms a grant's entry takes over, or nil: the one for the same
// targets, or else one that the grant's kernels have outgrown.
func (s *subject) earlier(entry *ignorelist.Entry, g grant) *gate.Use {
	var outgrown *gate.Use
	for _, u := range s.uses {
		if u.Key() == entry.Key() {
			return u
		}
		if outgrown == nil && slices.ContainsFunc(u.Needing, func(k *metrics.Kernel) bool { return metrics.Compare(k, g.kernels[0]) == 0 }) {
			outgrown = u
		}
	}
	return outgrown
}
