package sites

import (
	"fmt"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/metrics"
)

func allocated(spills int) string {
	return fmt.Sprintf("k.hip:3:5: remark: %[1]d spills 1e+01 total spills cost generated in loop [-Rpass-missed=regalloc]\n"+
		"k.hip:1:1: remark: %[1]d spills 1e+01 total spills cost 2 reloads 1e+00 total reloads cost generated in function [-Rpass-missed=regalloc]\n", spills)
}

func described(name string, spilled int) string {
	return fmt.Sprintf("k.hip:1:1: remark: Function Name: %s [-Rpass-analysis=kernel-resource-usage]\n"+
		"k.hip:1:1: remark:     VGPRs Spill: %d [-Rpass-analysis=kernel-resource-usage]\n", name, spilled)
}

// spillsIn returns each kernel of a log that gets remarks, with the spills of its first.
func spillsIn(log string) (found []string) {
	w := wanted{"a": {&metrics.Kernel{Name: "a"}}, "b": {&metrics.Kernel{Name: "b"}}}
	profiles, _ := Profiles(w.log(strings.NewReader(log)))
	for _, name := range []string{"a", "b"} {
		if p := profiles[w[name][0]]; p != nil && p.Allocations != nil {
			found = append(found, fmt.Sprint(name, p.Allocations[0].Spills))
		}
	}
	return found
}

func TestRemarksGoToAKernelOnlyIfThatIsCertain(t *testing.T) {
	inTurn := allocated(7) + described("a", 7) + allocated(9) + described("b", 9)
	for name, c := range map[string]struct{ log, want string }{
		"two instances in turn":    {inTurn, "a7 b9"},
		"two instances at once":    {allocated(7) + allocated(9) + described("a", 7) + described("b", 9), ""},
		"scalar and vector spills": {allocated(30) + allocated(7) + described("a", 7), "a7"},
		"only scalar spills":       {allocated(30) + described("a", 0), ""},
		"CRLF and colours":         {strings.NewReplacer("\n", "\r\n", "remark: ", "\x1b[0;1;34mremark: \x1b[0m").Replace(inTurn), "a7 b9"},
		"timestamps":               {strings.ReplaceAll(inTurn, "k.hip", "2026-01-02T03:04:05.0000000Z k.hip"), "a7 b9"},
		"--save-temps":             {strings.NewReplacer("k.hip", "remark: k.hip", "remark: ", "").Replace(inTurn), "a7 b9"},
	} {
		if got := strings.Join(spillsIn(c.log), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func FuzzLog(f *testing.F) {
	f.Add(allocated(7) + described("a", 7))
	f.Fuzz(func(t *testing.T, log string) {
		if found := spillsIn(log); found != nil && !strings.Contains(log, "regalloc") {
			t.Errorf("found %v in a log with no remark", found)
		}
	})
}
