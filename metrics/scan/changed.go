package scan

import (
	"slices"

	"github.com/spillstat/spillstat/internal/read/revisit"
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
		side.Gaps = append(side.Gaps, revisit.Each(kernels, decode)...)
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

// decode reads some kernels at one origin, as the first reading would have.
func decode(origin *metrics.Origin, kernels []*metrics.Kernel) error {
	if origin.Decode == nil {
		return nil
	}
	copies := make([]*metrics.Kernel, len(kernels))
	for i, k := range kernels {
		copies[i] = new(*k)
	}
	err := origin.Decode(copies)
	for i, k := range kernels {
		if k.Mix() == "" && k.Digest() == "" {
			*k = *copies[i]
		} else {
			joinCode(k, copies[i])
		}
	}
	return err
}
