package listedit

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// A Problem is something wrong with an entry.
type Problem struct {
	Line    int    `json:"line"`
	Kind    string `json:"kind"`
	Name    string `json:"name"`
	Message string `json:"message"`
}

// Lint returns a list's problems, by line. Without evidence, it finds only those
// that the list shows by itself.
func Lint(list *ignorelist.List, e *Evidence, now time.Time, enums *demangle.Enums) []Problem {
	var problems []Problem
	for _, w := range list.Warnings() {
		problems = append(problems, Problem{Line: w.Line, Kind: "glued", Message: w.Message})
	}
	var uses []gate.Use
	if e != nil {
		uses = e.check(list).Uses[0]
	}
	entries := list.Entries()
	first, covering := map[string]int{}, coveringIn(list, entries)
	for i := range entries {
		entry := &entries[i]
		add := func(kind, message string) {
			if message != "" {
				problems = append(problems, Problem{entry.Line, kind, entry.Name, entry.Readable(enums) + " " + message})
			}
		}
		if line, repeated := first[entry.Key()]; repeated {
			add("duplicate", fmt.Sprint("is on line ", line, " too"))
		} else {
			first[entry.Key()] = entry.Line
			add("shadowed", shadowed(entries, i, covering(i), now))
		}
		if entry.Expired(now) {
			add("expired", "expired after "+entry.Expires)
		}
		if !entry.Quoted && looksMangled.MatchString(entry.Name) && demangle.Full(entry.Name) == entry.Name {
			add("undemanglable", "cannot be demangled, so it may be cut, mistyped or two names in one")
		}
		for _, c := range entry.Ceilings {
			if c.Min != c.Sum[0].Info().LowerIsWorse {
				add("broad", "has "+c.String()+", which lets the kernel get worse without end")
			}
		}
		add("broad", boundless(entry))
		if uses == nil {
			add("broad", broadAsWritten(entry))
			continue
		}
		add("broad", cmp.Or(broadInUse(&uses[i], enums), broadAsWritten(entry)))
		staleness := uses[i].Staleness()
		if (staleness == gate.Absent || staleness == gate.WithinLimit) && e.Policy.Sees(entry) {
			add("stale", uses[i].WhyStale(enums))
		}
	}
	slices.SortStableFunc(problems, func(a, b Problem) int { return cmp.Compare(a.Line, b.Line) })
	return problems
}

// boundless tells of an entry for harms that sets no figure for one of them.
func boundless(e *ignorelist.Entry) string {
	for _, h := range e.Accepts {
		measures := h.Metrics()
		isLimited := slices.ContainsFunc(e.Ceilings, func(c rule.Rule) bool {
			return slices.ContainsFunc(measures, func(m metrics.Metric) bool { return gate.Limits(c, m) })
		})
		switch {
		case len(e.Ceilings) == 0:
			return fmt.Sprintf("accepts %s without end; give it a ceiling on %s", h, measures[0])
		case !isLimited:
			return fmt.Sprintf("never accepts %s, since it has ceilings and none on %s", h, measures[0])
		}
	}
	return ""
}

// looksMangled takes in a name that lost its first character in a paste.
var looksMangled = regexp.MustCompile(`^(_Z|Z[LN]?\d)`)

// coveringIn returns a function that gives the entries whose name and variant take in those of one.
// It takes the list's entries too, since each call of Entries copies them all.
func coveringIn(list *ignorelist.List, entries []ignorelist.Entry) func(i int) []int {
	byName := map[string]variant.Index{}
	return func(i int) []int {
		name := entries[i].NameKey()
		if _, known := byName[name]; !known {
			byName[name] = variant.NewIndex(list.Covering(i), func(j int) string { return entries[j].Variant })
		}
		return byName[name].Covering(entries[i].Variant)
	}
}

func shadowed(entries []ignorelist.Entry, i int, covering []int, now time.Time) string {
	for _, j := range covering {
		if other := &entries[j]; other.Key() != entries[i].Key() && !other.Expired(now) && noStricter(other, &entries[i]) {
			return fmt.Sprintf("has no effect: line %d excuses all that it does", other.Line)
		}
	}
	return ""
}

// noStricter reports whether the conditions of a hold wherever those of b do.
func noStricter(a, b *ignorelist.Entry) bool {
	if a.IsForHarms() || b.IsForHarms() {
		lacksHarm := func(h diff.Harm) bool { return !slices.Contains(a.Accepts, h) }
		limitsFewer := len(a.Ceilings) > 0 && len(a.Ceilings) < len(b.Ceilings) // so it accepts the moves of fewer metrics
		if !b.IsForHarms() || slices.ContainsFunc(b.Accepts, lacksHarm) || limitsFewer {
			return false
		}
	}
	missesTarget := func(t string) bool {
		return !slices.ContainsFunc(a.Targets, func(wanted string) bool { return target.Covers(wanted, t) })
	}
	stricter := func(c rule.Rule) bool {
		return !slices.ContainsFunc(b.Ceilings, func(d rule.Rule) bool { return c.SameSubject(d) && c.Allows(d.Limit) && (c.Open || !d.Open) })
	}
	return (len(a.Targets) == 0 || len(b.Targets) > 0 && !slices.ContainsFunc(b.Targets, missesTarget)) && variant.Covers(a.Variant, b.Variant) &&
		(a.Expires == "" || b.Expires != "" && b.Expires <= a.Expires) && !slices.ContainsFunc(a.Ceilings, stricter)
}

var (
	starAtNumber = regexp.MustCompile(`[<,)]\s*\d+\*|[<,)]\s*\*\d+\s*[,>]`)
	pointerStar  = regexp.MustCompile(`(?:float|double|int|long|short|char|bool|void|half|const|\w_t)\s*\*\s*[,)>]`)
)

func broadAsWritten(e *ignorelist.Entry) string {
	if !e.HasWildcard() {
		return ""
	}
	switch name := strings.ReplaceAll(e.Name, `\*`, "\x00"); {
	case strings.Trim(name, "*<>(), ") == "":
		return "covers kernels of every name"
	case strings.HasPrefix(name, "*"):
		return "starts with *, so it covers any function whose name ends that way"
	case starAtNumber.MatchString(name):
		return "has a * beside a number, so 12* also covers 128 and any arguments after it"
	case pointerStar.MatchString(name):
		return `has a * after a type, which is any text; a pointer is \*`
	case !strings.ContainsAny(name, "<("):
		return "covers every function that starts that way, with any arguments"
	case strings.Contains(name[:strings.IndexAny(name, "<(")], "*"):
		return "has a * in the function's name, so it covers other functions too"
	}
	return ""
}

func broadInUse(u *gate.Use, enums *demangle.Enums) string {
	if !u.HasWildcard() || len(u.Matched) == 0 {
		return ""
	}
	_, written := symbol.Split(strings.TrimSpace(u.Name))
	first, _ := symbol.Split(enums.Short(u.Matched[0].Name))
	for _, k := range u.Matched {
		name := enums.Short(k.Name)
		switch function, arguments := symbol.Split(name); {
		case function != first:
			return fmt.Sprintf("covers different functions, such as %s and %s", first, function)
		case len(written) > 1 && len(arguments) > len(written) && written[len(written)-1] != "*":
			return "has a * that spans several template arguments, as in " + name
		}
	}
	if spare := len(u.Matched) - len(u.Needing); spare > 0 && len(u.Needing) > 0 && len(u.Ceilings) == 0 {
		return fmt.Sprintf("covers %d kernels, and only %d of them would fail; with no ceiling, the others can spill unseen", len(u.Matched), len(u.Needing))
	}
	return ""
}
