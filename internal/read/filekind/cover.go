package filekind

import (
	"hash/maphash"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

// This file tells whether a report that does not count is covered by the evidence beside it.

// ReadTests remembers the tests that were read, in 16 bytes each. The zero value is ready.
type ReadTests struct {
	names  []uint64
	sorted bool
	failed bool
}

var seed = maphash.MakeSeed()

// hashOf takes a name with its class as it takes the two joined by a dot.
func hashOf(parts ...string) uint64 {
	var h maphash.Hash
	h.SetSeed(seed)
	for _, part := range parts {
		_, _ = h.WriteString(part) // it never fails
	}
	return h.Sum64()
}

// Add takes in a test.
func (r *ReadTests) Add(class, name string, failed bool) {
	r.names = append(r.names, hashOf(name), hashOf(class, ".", name))
	r.sorted = false
	r.failed = r.failed || failed
}

// Has reports whether a test of that name was read. The name may start with its class and a dot.
func (r *ReadTests) Has(name string) bool {
	if !r.sorted {
		slices.Sort(r.names)
		r.sorted = true
	}
	_, found := slices.BinarySearch(r.names, hashOf(strings.TrimSpace(name)))
	return found
}

// Cover reports whether the tests are of the same run: they include all of its, and show a failure
// if it does.
func (r *ReadTests) Cover(run *UnreadRun) bool {
	return len(run.Names) > 0 && (r.failed || !run.Failed) && !slices.ContainsFunc(run.Names, func(name string) bool { return !r.Has(name) })
}

// AreThoseOf reports whether the tests are a later run of those of a stored report. Since then a few
// may have been removed, but none that failed.
func (r *ReadTests) AreThoseOf(stored []junit.Test) bool {
	lacking := 0
	for i := range stored {
		if t := &stored[i]; !r.Has(t.Class + "." + t.Name) {
			lacking++
			if t.Outcome.IsRed() {
				return false
			}
		}
	}
	return IsEarlierRun(lacking, len(stored))
}

// IsEarlierRun reports whether a stored report may be of an earlier run of an input that lacks so
// many of its kernels or tests.
func IsEarlierRun(lacking, stored int) bool {
	return lacking == 0 || lacking < stored && lacking <= max(stored/10, 1)
}

// OtherRun returns the gap for a stored report that is of no earlier run of the files beside it.
func OtherRun(name, what string) metrics.Gap {
	return metrics.Gap{
		Input: name, Cause: "this stored report has " + what + " that the files beside it lack, so it may be another job's",
		Cure: "move it out of the input; to have it judged, then name it as an input of its own",
	}
}

// EmptyShard returns the gap for a whole test report that holds no test, among others.
func EmptyShard(name string) metrics.Gap {
	return metrics.Gap{Input: name, Cause: "this shard ran no test", Cure: "check its runner's filter; if it is meant to be empty, leave it out"}
}
