package scan

import (
	"io"
	"slices"

	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/internal/model/symbol"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A storedReport is the result for a stored report, and its name.
type storedReport struct {
	name    string
	result  result
	isBlank bool // it is empty, and only named like one
}

func (p place) stored(text io.Reader) result {
	stored, err := report.Read(text, p.Name)
	if err != nil {
		return p.failed(err)
	}
	r := p.nothing("the report lists none", giveAnInput)
	r.add(found(fromReport, stored.Kernels))
	for _, gap := range stored.Gaps {
		r.gaps = append(r.gaps, metrics.Gap{Input: p.Name, Cause: gap.Error(), Cure: gap.Cure})
	}
	r.tests, r.timings, r.provenance = stored.Tests, stored.Timings, stored.Provenance
	r.warnings = stored.Warnings
	return result{stored: []storedReport{{name: p.Name, result: r}}}
}

// lostReport is for a file with no content that is named like a stored report.
func (p place) lostReport(why error) result {
	return result{stored: []storedReport{{name: p.Name, result: p.failed(why), isBlank: true}}}
}

// settleStored takes in the stored reports of an input. Beside other evidence, one is passed over
// if it can be a baseline or the last run's output, and is otherwise a gap.
func (r *result) settleStored(input string) {
	stored, hasOther := r.stored, len(r.groups)+len(r.tests) > 0
	r.stored = nil
	// An empty file may be where a shell is about to put this very run's output.
	anyWritten := slices.ContainsFunc(stored, func(s storedReport) bool { return !s.isBlank })
	var beside *evidence
	if hasOther && anyWritten {
		beside = r.evidence()
	}
	for _, s := range stored {
		switch {
		case s.name == input:
			*r = s.result
		case !hasOther || s.isBlank && anyWritten:
			r.add(s.result)
		case !s.isBlank:
			r.gaps = append(r.gaps, beside.lacks(&s)...)
		}
	}
	if len(stored) > 1 {
		r.provenance.Compilers = compiler.Precise(r.provenance.Compilers)
	}
}

// An evidence is what an input holds beside its stored reports.
type evidence struct {
	targets map[string][]string // by the stable name of a kernel
	tests   *filekind.ReadTests
}

func (r *result) evidence() *evidence {
	e := &evidence{targets: map[string][]string{}, tests: r.readTests()}
	r.eachKernel(func(k *metrics.Kernel) {
		name := symbol.Stable(k.Name)
		if !slices.Contains(e.targets[name], k.Target) {
			e.targets[name] = append(e.targets[name], k.Target)
		}
	})
	return e
}

func (e *evidence) has(k *metrics.Kernel) bool {
	return slices.ContainsFunc(e.targets[symbol.Stable(k.Name)], func(target string) bool {
		return target == k.Target || target == "" || k.Target == ""
	})
}

// lacks returns the gaps of a stored report that is of no earlier run of this input. Since such a
// run, a few kernels may have been removed. One that used scratch is too much to pass over.
func (e *evidence) lacks(s *storedReport) []metrics.Gap {
	kernels, lacking, withScratch := 0, 0, false
	s.result.eachKernel(func(k *metrics.Kernel) {
		kernels++
		if !e.has(k) {
			lacking++
			spills, _ := k.Bounds(metrics.VGPRSpill) // those to AGPRs need no scratch
			withScratch = withScratch || k.MayUseScratch() || spills > 0
		}
	})
	switch {
	case withScratch || !filekind.IsEarlierRun(lacking, kernels):
		return []metrics.Gap{filekind.OtherRun(s.name, "kernels")}
	case !e.tests.AreThoseOf(s.result.tests):
		return []metrics.Gap{filekind.OtherRun(s.name, "tests")}
	case len(s.result.timings) > 0: // nothing but a report holds those
		return []metrics.Gap{filekind.OtherRun(s.name, "timings")}
	case kernels+len(s.result.tests) == 0: // all that it shows is that its job failed
		return s.result.gaps
	}
	return nil
}
