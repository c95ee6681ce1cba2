package report

import (
	"encoding/json"
	"errors"

	"github.com/spillstat/spillstat/internal/model/jsondoc"
)

// A Timing is how long one case took on one device. Name and Device identify it.
type Timing struct {
	Name    string
	Kernel  string // the symbol; empty if unknown
	Variant string // of the kernel
	Target  string // empty if unknown
	Device  string // its model, such as "AMD Instinct MI300X"
	OnCPU   bool   // the device is no GPU

	Median    float64 // seconds
	Spread    float64 // the interquartile range in seconds; negative if unknown
	Deviation float64 // the standard deviation over the mean; negative if unknown
	Samples   int
	Converged bool // sampling stopped because the noise was low
	ColdCache bool // the L2 cache was flushed before each sample
}

type timingJSON struct {
	Name      string   `json:"name"`
	Kernel    *string  `json:"kernel"`
	Variant   string   `json:"variant,omitempty"`
	Target    *string  `json:"target"`
	Device    *string  `json:"device"`
	OnCPU     bool     `json:"on_cpu"`
	Median    float64  `json:"median_seconds"`
	Spread    *float64 `json:"iqr_seconds"`
	Deviation *float64 `json:"relative_deviation"`
	Samples   *int     `json:"samples"`
	Converged bool     `json:"converged"`
	ColdCache bool     `json:"cold_cache"`
}

// MarshalJSON writes a timing as a report holds it, with null for what is unknown.
func (t Timing) MarshalJSON() ([]byte, error) {
	known := func(x float64) *float64 {
		if x >= 0 {
			return &x
		}
		return nil
	}
	return jsondoc.Marshal(timingJSON{
		t.Name, jsondoc.OrNull(t.Kernel), t.Variant, jsondoc.OrNull(t.Target), jsondoc.OrNull(t.Device), t.OnCPU,
		t.Median, known(t.Spread), known(t.Deviation), jsondoc.OrNull(t.Samples), t.Converged, t.ColdCache,
	})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (t *Timing) UnmarshalJSON(data []byte) error {
	var j timingJSON
	switch err := json.Unmarshal(data, &j); {
	case err != nil:
		return err
	case j.Name == "":
		return errors.New(`a timing must have a "name"`)
	case j.Median <= 0:
		return errors.New(`a timing must have "median_seconds" above 0`)
	}
	figure := func(x *float64) float64 {
		if x == nil || *x < 0 {
			return -1
		}
		return *x
	}
	*t = Timing{
		j.Name, jsondoc.OrZero(j.Kernel), j.Variant, jsondoc.OrZero(j.Target), jsondoc.OrZero(j.Device), j.OnCPU,
		j.Median, figure(j.Spread), figure(j.Deviation), max(jsondoc.OrZero(j.Samples), 0), j.Converged, j.ColdCache,
	}
	return nil
}
