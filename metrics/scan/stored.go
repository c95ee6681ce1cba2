package scan

import (
	"io"

	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A storedReport is the result for a stored report, and its name.
type storedReport struct {
	name   string
	result result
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
	return p.asStored(r)
}

func (p place) asStored(r result) result { return result{stored: []storedReport{{p.Name, r}}} }

// settleStored takes in the stored reports of an input. Beside other evidence, one is a baseline
// or the last run's output, and is passed over.
func (r *result) settleStored(input string) {
	stored, hasOther := r.stored, len(r.groups)+len(r.tests) > 0
	r.stored = nil
	for _, s := range stored {
		switch {
		case s.name == input:
			*r = s.result
		case hasOther:
			r.add(result{warnings: []string{s.name + ": " + filekind.StoredAside}})
		default:
			r.add(s.result)
		}
	}
	if len(stored) > 1 {
		r.provenance.Compilers = compiler.Precise(r.provenance.Compilers)
	}
}
