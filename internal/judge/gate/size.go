package gate

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// This file tells a partial build by the number of its kernels.

// Floors has the fewest kernels that a whole build has for each target. The key "" is for all together.
type Floors map[string]int

// Add takes in "N" or "N@TARGET".
func (f *Floors) Add(text string) error {
	number, name, isScoped := strings.Cut(text, "@")
	least, err := strconv.Atoi(number)
	if err != nil || least < 0 {
		return errors.New("must be a whole number of at least 0, or one such as 90@gfx90a")
	}
	if err := target.CheckName(name); isScoped && err != nil {
		return err
	}
	if *f == nil {
		*f = Floors{}
	}
	if least > 0 {
		(*f)[name] = least
	} else {
		delete(*f, name)
	}
	return nil
}

// InputGaps returns the signs that kernels are missing from r.
func InputGaps(r *report.Report, p Policy) []metrics.Gap {
	gaps := slices.Concat(r.Gaps, p.shortfalls(r.Kernels))
	if len(r.Kernels) == 0 && len(gaps) == 0 {
		gaps = append(gaps, metrics.Gap{Cause: "no kernels found", Cure: "give a build log or a binary; test results are for spillstat junit summary"})
	}
	return gaps
}

// shortfalls returns a gap for each floor that the kernels miss. One for a target holds unless the build
// was limited to others. Kernels that name no target must make up for all such floors together.
func (p *Policy) shortfalls(kernels []metrics.Kernel) (gaps []metrics.Gap) {
	const cure = "give the whole build; up-to-date files print nothing in a log, so rebuild from clean"
	floors, byTarget, sum := Floors{"": p.MinKernels[""]}, map[string]int{}, 0
	for name, least := range p.MinKernels {
		if name != "" && (len(p.Targets) == 0 || slices.ContainsFunc(p.Targets, func(t string) bool { return target.Fits(t, name) })) {
			floors[name] = least
			sum += least
		}
	}
	for i := range kernels {
		byTarget[kernels[i].Target]++
	}
	if byTarget[""] > 0 {
		floors = Floors{"": max(floors[""], sum)}
	}
	for _, name := range slices.Sorted(maps.Keys(floors)) {
		found := 0
		for built, n := range byTarget {
			if name == "" || target.Fits(name, built) {
				found += n
			}
		}
		if found >= floors[name] {
			continue
		}
		gap := metrics.Gap{Cause: fmt.Sprintf("found %s, and --min-kernels asks for %d", phrase.Count(found, "kernel"), floors[name]), Cure: cure}
		if name != "" {
			gap.Cause += " on " + name
		}
		if name != "" && found == 0 {
			gap.Cure = "give the build for " + name + " too, or name the targets to check with --target"
		}
		gaps = append(gaps, gap)
	}
	return gaps
}
