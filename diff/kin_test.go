package diff

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/demangle"
)

func TestAKernelPairsWithItsOldSelf(t *testing.T) {
	gemm := func(tile, stages int) string { return fmt.Sprintf("_Z4gemmILi%dELi%dEEvPf", tile, stages) }
	nested := func(tile, stages int) string { return fmt.Sprintf("_Z3runI4PlanILi%dELi%dEEEvv", tile, stages) }
	warp := func(name, hash string) string { return name + "_" + hash + "_cuda_kernel_forward" }
	inductor := func(letter string) string { return "triton_poi_fused_add_c" + strings.Repeat(letter+"3", 20) + "_0" }
	for name, c := range map[string]struct{ base, head, want []string }{
		"one argument": {[]string{gemm(64, 3)}, []string{gemm(64, 7)}, []string{"gemm<64, 3> gemm<64, 7>"}},
		"in every instance": {
			[]string{gemm(64, 3), gemm(32, 3)}, []string{gemm(32, 7), gemm(64, 7)}, []string{"gemm<32, 3> gemm<32, 7>", "gemm<64, 3> gemm<64, 7>"},
		},
		"inside an argument": {
			[]string{nested(64, 3), nested(32, 3)}, []string{nested(64, 7)}, []string{"run<Plan<64, 3> > run<Plan<64, 7> >"},
		},
		"too far apart":     {[]string{"_Z1kIiiiEvv", "_Z1kIiEvv"}, []string{"_Z1kIfffEvv", "_Z1kIccEvv"}, nil},
		"a type and a size": {[]string{"_Z1kIiLi4EEvv", "_Z1kIiEvv"}, []string{"_Z1kIfLi8EEvv", "_Z1kIcccEvv"}, nil},
		"two heirs":         {[]string{gemm(64, 3)}, []string{gemm(64, 5), gemm(64, 7)}, nil},
		"two ancestors":     {[]string{gemm(64, 3), gemm(64, 5)}, []string{gemm(64, 7)}, nil},
		"it is still there": {[]string{gemm(64, 3)}, []string{gemm(64, 3), gemm(64, 7)}, nil},
		"another function":  {[]string{gemm(64, 3)}, []string{nested(64, 3)}, nil},
		"Warp": {
			[]string{warp("a", "11239872"), warp("b", "392fcbce")}, []string{warp("a", "6cb6802a"), warp("c", "392fcbce")},
			[]string{warp("a", "11239872") + " " + warp("a", "6cb6802a")},
		},
		"Warp's overloads":  {[]string{warp("a", "11239872"), warp("a", "392fcbce")}, []string{warp("a", "6cb6802a"), warp("a", "f469802a")}, nil},
		"Inductor":          {[]string{inductor("a")}, []string{inductor("b")}, []string{inductor("a") + " " + inductor("b")}},
		"a size is no hash": {[]string{"sum_1024"}, []string{"sum_2048"}, nil},
	} {
		var got []string
		for _, change := range Compare(build(strings.Join(c.base, ",")), build(strings.Join(c.head, ","))).Changes {
			if change.Renamed() {
				got = append(got, demangle.Short(change.Base.Name)+" "+demangle.Short(change.Head.Name))
			}
		}
		slices.Sort(got)
		if diff := cmp.Diff(c.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
