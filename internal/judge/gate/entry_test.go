package gate

import (
	"strings"
	"testing"
	"time"

	"github.com/spillstat/spillstat/ignorelist"
	"github.com/spillstat/spillstat/internal/model/rule"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/report"
)

func TestEntryHoldsThroughItsLastDay(t *testing.T) {
	list, err := ignorelist.Parse(strings.NewReader("k expires=2027-03-01"), "list")
	if err != nil {
		t.Fatal(err)
	}
	k := metrics.Kernel{Name: "k"}
	k.Set(metrics.VGPRSpill, 300)
	for now, want := range map[string]struct {
		verdict  rule.Status
		warnings int
	}{
		"2027-02-01T00:00:00Z":      {rule.Pass, 0},
		"2027-02-20T00:00:00Z":      {rule.Pass, 1},
		"2027-03-01T23:59:59Z":      {rule.Pass, 1},
		"2027-03-01T23:00:00-02:00": {rule.Fail, 0},
	} {
		at, _ := time.Parse(time.RFC3339, now)
		res := Check(&report.Report{Kernels: []metrics.Kernel{k}}, Policy{Lists: []*ignorelist.List{list}, Now: at})
		if res.Verdict != want.verdict || len(res.Warnings) != want.warnings {
			t.Errorf("at %s: got %s with warnings %q", now, res.Verdict, res.Warnings)
		}
	}
}
