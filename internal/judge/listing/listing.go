// Package listing chooses and orders the kernels that scan shows.
package listing

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/judge/gate"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A Query says which kernels to list, and in what order.
type Query struct {
	Filters []string
	Order   Order
	Top     int // 0 for all
}

// A Listing is the answer to a query.
type Listing struct {
	report.Report // the kernels that match the filters
	Query         Query
	Shown         []metrics.Kernel // the top of them, in order
	Total         int              // before the filters
}

// New answers q. It takes over r.
func New(r *report.Report, q Query) *Listing {
	l := &Listing{Report: *r, Query: q, Total: len(r.Kernels)}
	if len(q.Filters) > 0 && l.Total > 0 {
		l.Kernels = Filter(l.Kernels, q.Filters, l.Enums)
		if len(l.Kernels) == 0 {
			l.Gaps = append(l.Gaps, metrics.Gap{Cause: fmt.Sprintf("none of the %d kernels matches %s", l.Total, l.filters())})
		}
	}
	l.Shown = q.Order.sort(l.Kernels, q.Top, l.Enums)

	ambiguous := 0
	for i := range l.Kernels {
		if l.Kernels[i].Ambiguous() {
			ambiguous++
		}
	}
	warning := phrase.Count(ambiguous, "{kernel is|kernels are} ambiguous; ") + gate.CleanLogCure
	if ambiguous > 0 && !slices.Contains(l.Warnings, warning) {
		l.Warnings = append(l.Warnings, warning)
	}
	return l
}

// IsEmpty reports whether there is nothing to show or store.
func (l *Listing) IsEmpty() bool { return len(l.Kernels)+len(l.Tests)+len(l.Timings) == 0 }

func (l *Listing) filters() string { return "--filter " + strings.Join(l.Query.Filters, " --filter ") }

// Stored returns the report for a file. It is sorted by name, so that it changes
// only where a kernel did, and has every kernel that matches the filters.
func (l *Listing) Stored() *report.Report { return l.reportOf(l.Kernels).Sorted() }

// Printed returns the report of the kernels shown. If those are only the top, it
// has a gap, so that no check of it can pass.
func (l *Listing) Printed() *report.Report {
	r := l.reportOf(l.Shown)
	if len(l.Shown) < len(l.Kernels) {
		r.Gaps = append(r.Gaps, metrics.Gap{
			Cause: fmt.Sprintf("--top kept %d of %d kernels", len(l.Shown), len(l.Kernels)),
			Cure:  "store the whole report with -o FILE.json",
		})
	}
	return r
}

func (l *Listing) reportOf(kernels []metrics.Kernel) *report.Report {
	r := new(l.Report)
	r.Kernels, r.Gaps, r.Warnings = kernels, slices.Clone(l.Gaps), slices.Clone(l.Warnings)
	if len(l.Kernels) < l.Total {
		r.Warnings = append(r.Warnings, "the report holds only the kernels that match "+l.filters())
	}
	return r
}
