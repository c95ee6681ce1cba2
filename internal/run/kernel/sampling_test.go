package kernel

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/spillstat/spillstat/report"
)

func TestSampling(t *testing.T) {
	for name, c := range map[string]struct {
		cycle []float64
		want  *report.Timing
	}{
		"steady":     {[]float64{0.25}, &report.Timing{Median: 0.25, Samples: 10, Converged: true}},
		"quick":      {[]float64{1.0 / 64}, &report.Timing{Median: 1.0 / 64, Samples: 32, Converged: true}},
		"very quick": {[]float64{1e-6}, &report.Timing{Median: 1e-6, Samples: 2000, Converged: true}},
		"noisy":      {[]float64{1, 3}, &report.Timing{Median: 2, Spread: 2, Deviation: 0.5, Samples: 2000}},
		"no clock":   {[]float64{0}, nil},
	} {
		launches, s := 0, DefaultSampling()
		s.MaxTime = time.Hour
		got, err := s.measure(func() (float64, error) {
			if launches++; launches <= warmUps {
				return 100, nil
			}
			return c.cycle[launches%len(c.cycle)], nil
		}, 0)
		if d := cmp.Diff(c.want, got, cmpopts.EquateApprox(1e-3, 0)); d != "" || err != nil {
			t.Errorf("%s: %v\n%s", name, err, d)
		}
	}
}

func TestOneSampleHasNoSpread(t *testing.T) {
	if got, _ := (Sampling{MaxTime: -1}).measure(func() (float64, error) { return 9, nil }, -1); got.Samples != 1 || got.Spread >= 0 || got.Converged {
		t.Errorf("%+v", got)
	}
}
