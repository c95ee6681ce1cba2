package rule

import (
	"slices"

	"github.com/spillstat/spillstat/internal/model/trait"
	"github.com/spillstat/spillstat/metrics"
)

// Decoding returns how much of a binary's instructions must be read for an exact sum.
func (s Sum) Decoding() metrics.Decoding {
	if slices.ContainsFunc(s, func(m metrics.Metric) bool { return trait.Of(m).Decoded || m == metrics.SpillBytes }) {
		return metrics.DecodeFigures
	}
	return metrics.DecodeNothing
}

// Decoding returns how much of a binary's instructions must be read to judge by r. Whether a
// cubin spills at all takes none.
func (r Rule) Decoding() metrics.Decoding {
	if len(r.Sum) == 1 && r.Sum[0] == metrics.SpillBytes && r.Limit == 0 {
		return metrics.DecodeNothing
	}
	return r.Sum.Decoding()
}

// DecodingLike returns how much must be read of one build to compare it with the kernels of another.
func DecodingLike(kernels []metrics.Kernel) metrics.Decoding {
	for i := range kernels {
		_, decoded := kernels[i].Get(metrics.ScratchOps)
		spilled, _ := kernels[i].Get(metrics.SpillBytes)
		if decoded || spilled > 0 || kernels[i].HasRange(metrics.ScratchOps) {
			return metrics.DecodeFigures
		}
	}
	return metrics.DecodeNothing
}
