package rule

import (
	"slices"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// This file answers questions from the table of metrics, so that no caller keeps a list of
// its own that a new metric would be missing from.

// Preferring returns every metric: the given ones, and then the rest in the table's order.
func Preferring(first ...metrics.Metric) []metrics.Metric {
	rest := slices.DeleteFunc(metrics.All(), func(m metrics.Metric) bool { return slices.Contains(first, m) })
	return slices.Concat(first, rest)
}

var spillMetrics = func() map[string]metrics.Metric {
	byVendor := map[string]metrics.Metric{}
	for _, m := range metrics.All() {
		if vendor := m.Info().SpillOf; vendor != "" {
			byVendor[vendor] = m
		}
	}
	return byVendor
}()

// VendorOf returns the vendor of k's target, as users spell it.
func VendorOf(k *metrics.Kernel) string {
	if k.IsNVIDIA() {
		return target.NVIDIA
	}
	return target.AMD
}

// SpillMetric returns the metric in which k's vendor counts vector spills.
func SpillMetric(k *metrics.Kernel) metrics.Metric { return spillMetrics[VendorOf(k)] }

// Spills reports whether k certainly spills vector registers.
func Spills(k *metrics.Kernel) bool { return k.Spills() }

// MaySpill reports whether the input leaves it possible that k spills vector registers.
func MaySpill(k *metrics.Kernel) bool {
	_, most := k.Bounds(SpillMetric(k))
	return most > 0
}
