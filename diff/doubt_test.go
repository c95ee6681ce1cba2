package diff

import (
	"fmt"
	"strings"
	"testing"
)

func TestAKernelThatCannotBeComparedIsAGap(t *testing.T) {
	const whole = "a sm_90 scratch=0 spill_bytes=0 occupancy=8,"
	for _, c := range []struct{ name, base, head, gap, unshown string }{
		{"the head lacks one figure", whole + "k sm_90 scratch=8 spill_bytes=0", whole + "k sm_90 scratch=8", "spill_bytes got worse in 1 kernel, such as k", ""},
		{"the base lacks it", whole + "k sm_90 scratch=8", whole + "k sm_90 scratch=8 spill_bytes=4", "spill_bytes got worse", ""},
		{"and the head has the best", whole + "k sm_90 scratch=8", whole + "k sm_90 scratch=8 spill_bytes=0", "", ""},
		{"a bound that rose", whole + "k sm_90 spill_bytes=4..", whole + "k sm_90 spill_bytes=8..", "spill_bytes got worse", ""},
		{"a bound that fell", whole + "k sm_90 spill_bytes=8..", whole + "k sm_90 spill_bytes=4..", "", ""},
		{"an occupancy that is lost", whole + "k sm_90 occupancy=8", whole + "k sm_90", "occupancy got worse", ""},
		{"an input that never has it", whole + "k sm_90 occupancy=8", "a sm_90 scratch=0 spill_bytes=0,k sm_90", "", "[occupancy]"},
		{"two targets", "k vgpr=4 agpr=0 vgpr_spill=0 scratch=0 occupancy=8", "k vgpr=4 vgpr_spill=0 scratch=0 occupancy=8", "different targets", ""},
	} {
		r := Compare(build(c.base), build(c.head))
		if (r.Gaps == nil) != (c.gap == "") || !strings.Contains(fmt.Sprint(r.Gaps), c.gap) || r.Warnings != nil {
			t.Errorf("%s: got the gaps %v and the warnings %q", c.name, r.Gaps, r.Warnings)
		}
		if (r.Unshown == nil) != (c.unshown == "") || !strings.Contains(fmt.Sprintf("%v", r.Unshown), c.unshown) || !r.FromLogs {
			t.Errorf("%s: %v are not shown, and from logs is %v", c.name, r.Unshown, r.FromLogs)
		}
	}
}
