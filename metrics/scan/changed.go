package scan

import (
	"errors"
	"slices"

	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// DecodeChanged gives the kernels whose bytes differ between two builds what [metrics.DecodeDigests]
// would have, so that a diff can compare their instructions. It decodes no others. A build that is no
// stored report must have been read with [metrics.DecodeBytes] and [Scanner.Origins].
func DecodeChanged(base, head *report.Report) {
	if !slices.ContainsFunc(base.Kernels, hasCode) || !slices.ContainsFunc(head.Kernels, hasCode) {
		return
	}
	changed := changedNames(base.Kernels, head.Kernels)
	for _, side := range []*report.Report{base, head} {
		var kernels []*metrics.Kernel
		for i := range side.Kernels {
			if k := &side.Kernels[i]; changed[nameKey{k.Name, k.Target}] {
				kernels = append(kernels, k)
			}
		}
		side.Gaps = append(side.Gaps, decode(kernels)...)
	}
}

func hasCode(k metrics.Kernel) bool { return k.Code != nil || k.Origin != nil && k.Origin.HasCode }

type nameKey struct{ name, target string }

// changedNames returns the names under which the sides hold other code. All kernels of such a name
// count, since any two of them may pair.
func changedNames(base, head []metrics.Kernel) map[nameKey]bool {
	type twin struct {
		nameKey
		variant, bytes string
	}
	changed, balance := map[nameKey]bool{}, make(map[twin]int, len(base))
	for side, kernels := range [][]metrics.Kernel{base, head} {
		for i := range kernels {
			k := &kernels[i]
			key := nameKey{k.Name, k.Target}
			balance[twin{key, k.Variant, k.Bytes()}] += 2*side - 1
		}
	}
	for t, count := range balance {
		if count != 0 || t.bytes == "" {
			changed[t.nameKey] = true
		}
	}
	return changed
}

// decode reads each kernel at each of its origins, as the first reading would have.
func decode(kernels []*metrics.Kernel) (gaps []metrics.Gap) {
	type job struct {
		decode       func([]*metrics.Kernel) error
		copies, into []*metrics.Kernel
	}
	origins := make([]*metrics.Origin, len(kernels))
	for i, k := range kernels {
		origins[i] = k.Origin
	}
	for more := true; more; {
		var jobs []*job
		byOrigin := map[*metrics.Origin]*job{}
		more = false
		for i, origin := range origins {
			if origin == nil {
				continue
			}
			origins[i], more = origin.Next, true
			if origin.Decode == nil {
				continue
			}
			if byOrigin[origin] == nil {
				byOrigin[origin] = &job{decode: origin.Decode}
				jobs = append(jobs, byOrigin[origin])
			}
			j := byOrigin[origin]
			j.copies, j.into = append(j.copies, new(*kernels[i])), append(j.into, kernels[i])
		}
		for i, err := range parallel.Map(len(jobs), func(i int) error { return jobs[i].decode(jobs[i].copies) }) {
			if gap, ok := errors.AsType[metrics.Gap](err); ok {
				gaps = append(gaps, gap)
			}
			for n, k := range jobs[i].into {
				if k.Mix() == "" && k.Digest() == "" {
					*k = *jobs[i].copies[n]
				} else {
					joinCode(k, jobs[i].copies[n])
				}
			}
		}
	}
	return gaps
}
