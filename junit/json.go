package junit

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"

	"github.com/spillstat/spillstat/internal/model/jsondoc"
)

type testJSON struct {
	Suite    string   `json:"suite"`
	Class    string   `json:"classname"`
	Name     string   `json:"name"`
	Device   *string  `json:"device"`
	Outcome  *Outcome `json:"outcome"`
	Flaky    bool     `json:"flaky"`
	Message  *string  `json:"message"`
	Seconds  *float64 `json:"seconds"`
	Count    int      `json:"count"`
	Tier     Tier     `json:"tier"`
	Evidence []string `json:"evidence"`
	Kernels  []string `json:"kernels"`
}

// MarshalJSON writes a test as spillstat's documents hold it: with null for what is
// unknown, and "unmeasured" for no tier.
func (t Test) MarshalJSON() ([]byte, error) {
	j := testJSON{
		t.Suite, t.Class, t.Name, jsondoc.OrNull(t.Device), &t.Outcome, t.Flaky, jsondoc.OrNull(t.Message),
		nil, max(t.Count, 1), cmp.Or(t.Tier, Unmeasured), append([]string{}, t.Evidence...), t.Kernels,
	}
	if t.Seconds >= 0 {
		j.Seconds = &t.Seconds
	}
	return jsondoc.Marshal(j)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (t *Test) UnmarshalJSON(data []byte) error {
	j := testJSON{Count: 1}
	switch err := json.Unmarshal(data, &j); {
	case err != nil:
		return err
	case j.Outcome == nil:
		return errors.New(`a test must have an "outcome"`)
	case j.Count < 1 || j.Count > math.MaxInt32:
		return fmt.Errorf("%d is no count of tests", j.Count)
	case j.Tier != "" && !j.Tier.Valid():
		return fmt.Errorf("%.40q is not a tier", j.Tier)
	}
	*t = Test{
		Suite: j.Suite, Class: j.Class, Name: j.Name, Device: jsondoc.OrZero(j.Device), Outcome: *j.Outcome, Flaky: j.Flaky,
		Message: jsondoc.OrZero(j.Message), Seconds: -1, Count: j.Count, Tier: j.Tier,
		Evidence: union(nil, j.Evidence), Kernels: union(nil, j.Kernels),
	}
	if j.Seconds != nil && *j.Seconds >= 0 {
		t.Seconds = *j.Seconds
	}
	return nil
}
