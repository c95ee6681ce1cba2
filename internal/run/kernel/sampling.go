package kernel

import (
	"math"
	"slices"
	"time"

	"github.com/spillstat/spillstat/report"
)

// Sampling says for how long a kernel is timed. The zero value times nothing.
type Sampling struct {
	MinTime  time.Duration // on the device, before the noise is trusted
	MaxTime  time.Duration // on the wall, after which sampling gives up
	MaxNoise float64       // the standard deviation over the mean that counts as low
}

// DefaultSampling returns half a second to five seconds, and 0.5% of noise.
func DefaultSampling() Sampling { return Sampling{500 * time.Millisecond, 5 * time.Second, 0.005} }

const (
	warmUps = 3
	// Noise is trusted from fewSamples, and at manySamples however short the kernel is.
	fewSamples, manySamples = 10, 2000
	spreadSamples           = 3 // it takes so many to speak of a spread
)

// measure launches until the noise is low or the time is up. A slow kernel may go on for
// spare, to get enough samples for a spread. The result is nil if the device's clock is too coarse.
func (s Sampling) measure(launch func() (seconds float64, err error), spare time.Duration) (*report.Timing, error) {
	began := time.Now()
	for i := 0; i < warmUps && time.Since(began) < s.MaxTime/10; i++ {
		if _, err := launch(); err != nil {
			return nil, err
		}
	}
	var samples []float64
	var mean, squares float64 // as Welford updates them
	t := &report.Timing{Spread: -1, Deviation: -1}
	for !t.Converged && len(samples) < manySamples {
		seconds, err := launch()
		if err != nil {
			return nil, err
		}
		samples = append(samples, seconds)
		n, step := float64(len(samples)), seconds-mean
		mean += step / n
		squares += step * (seconds - mean)
		if len(samples) >= spreadSamples && mean > 0 {
			t.Deviation = math.Sqrt(squares/(n-1)) / mean
		}
		t.Converged = (len(samples) >= fewSamples && n*mean >= s.MinTime.Seconds() || len(samples) == manySamples) && t.Deviation <= s.MaxNoise
		if spent := time.Since(began); spent > s.MaxTime && (len(samples) >= spreadSamples || spent > spare) {
			break
		}
	}

	slices.Sort(samples)
	t.Samples, t.Median = len(samples), quantile(samples, 0.5)
	if t.Median <= 0 {
		return nil, nil
	}
	if len(samples) >= spreadSamples {
		t.Spread = quantile(samples, 0.75) - quantile(samples, 0.25)
	}
	return t, nil
}

func quantile(sorted []float64, share float64) float64 {
	at, between := math.Modf(share * float64(len(sorted)-1))
	low, high := sorted[int(at)], sorted[min(int(at)+1, len(sorted)-1)]
	return low + between*(high-low)
}
