package code

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics"
)

func TestAProfileIsTheSameAloneAndAmongOthers(t *testing.T) {
	s := specimenOf(t, "code/loops.co")
	o, err := measure(section(s.data), s.kernels, metrics.DecodeScratch)
	must(t, err)
	var kernels []*metrics.Kernel
	for i := range s.kernels {
		kernels = append(kernels, &s.kernels[i])
	}
	together, err := o.Profiles(kernels, traffic.Values)
	must(t, err)
	if len(kernels) < 2 {
		t.Fatal("the sample must have several kernels")
	}
	for i, k := range kernels {
		alone, err := o.profile(k)
		must(t, err)
		if diff := cmp.Diff(together[i], alone); diff != "" || alone.Start.Line == 0 {
			t.Errorf("%s, at %v (-together +alone):\n%s", k.Name, alone.Start, diff)
		}
	}
}
