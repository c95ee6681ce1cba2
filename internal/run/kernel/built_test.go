//go:build linux

package kernel

import (
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestRunnable(t *testing.T) {
	built := testenv.Kernels("k gfx90a:xnack+", "k gfx1100", "k gfx11-generic", "k gfx9-4-generic", "k sm_80", "k sm_90a")
	for device, want := range map[string]string{
		"gfx90a:sramecc+:xnack+": "k gfx90a:xnack+", "gfx90a:xnack-": "", "gfx1100": "k gfx1100", "gfx1102": "k gfx11-generic", "gfx942": "k gfx9-4-generic",
		"gfx1030": "", "sm_86": "k sm_80", "sm_90": "k sm_90a", "sm_75": "", "sm_100": "",
	} {
		if got := strings.Join(testenv.DescribeAll(runnable(built, device)), ","); got != want {
			t.Errorf("%s: got %q, want %q", device, got, want)
		}
	}
}
