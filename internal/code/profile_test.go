package code_test

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/code"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/metrics/scan"
)

func TestALimitChangesNoProfile(t *testing.T) {
	data := testenv.Sample(t, "code/loops.co")
	kernels := scan.Read(strings.NewReader(data), "loops.co").Kernels
	profile := func(i int, limited bool) *traffic.Profile {
		object, err := code.Open(io.NewSectionReader(strings.NewReader(data), 0, int64(len(data))), kernels[i].Target)
		if err != nil {
			t.Fatal(err)
		}
		if limited {
			object.Limit(kernels[i : i+1])
		}
		p, err := object.Profile(&kernels[i])
		if err != nil || p.Start.Line == 0 {
			t.Fatalf("%s has no line: %v", kernels[i].Name, err)
		}
		return p
	}
	if len(kernels) < 2 {
		t.Fatal("the sample must have several kernels")
	}
	for i := range kernels {
		if diff := cmp.Diff(profile(i, false), profile(i, true)); diff != "" {
			t.Errorf("%s (-whole +limited):\n%s", kernels[i].Name, diff)
		}
	}
}
