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

func TestResolve(t *testing.T) {
	built := testenv.Kernels("plain", "_Z1kPf", "_Z1kPi", "_Z1tILi1ELb0EEvv")
	for name, want := range map[string]string{
		"plain": "plain", "_Z1kPi": "_Z1kPi", "k(float *)": "_Z1kPf", "t<1,false>": "_Z1tILi1ELb0EEvv", "k": "k is overloaded", "t": "the code has no kernel t",
	} {
		got, err := resolve(built, name)
		if got != want && (err == nil || !strings.HasPrefix(err.Error(), want)) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
}
