package gate

import (
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

// A log of ptxas lacks the shared memory that a launch gives, so it would pass the kernel.
func TestUnknownSharedMemoryIsNotCuredWithALog(t *testing.T) {
	build := &report.Report{Kernels: testenv.Kernels("k sm_80 vgpr_count=32")}
	build.Kernels[0].SetRange(metrics.LDS, 16, metrics.Unbounded)
	res := Check(build, Policy{Rules: []rule.Rule{{Sum: rule.Sum{metrics.LDS}, Limit: 1024}}})
	if res.Verdict != rule.Unknown || len(res.Gaps) != 1 || !strings.Contains(res.Gaps[0].Cure, "whole folder") {
		t.Errorf("got %v, with the gaps %v", res.Verdict, res.Gaps)
	}
}
