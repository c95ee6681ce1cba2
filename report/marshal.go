package report

import (
	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/metrics"
)

// MarshalKernel returns a kernel as the JSON object that a report holds. enums may be nil.
func MarshalKernel(k *metrics.Kernel, enums *demangle.Enums) ([]byte, error) {
	return appendKernel(nil, k, enums), nil
}
