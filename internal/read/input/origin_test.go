package input

import (
	"path/filepath"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
)

func TestOnlyTheCodeObjectOfAKernelIsOpenedAgain(t *testing.T) {
	path := filepath.Join(testenv.Root(t), "testdata", "amd", "libboth.a")
	kernels := (&scan.Scanner{Origins: true}).File(path).Kernels
	if len(kernels) == 0 || kernels[0].Origin.Part == kernels[len(kernels)-1].Origin.Part {
		t.Fatal("the sample must have kernels in several parts")
	}
	for i := range kernels {
		wanted := []*metrics.Kernel{&kernels[i]}
		var opened []string
		walker := walk.Each(func(item walk.Item) {
			if item.Kind == walk.CodeObject {
				opened = append(opened, item.Name)
			}
		})
		walker.Enter = leadsTo(wanted)
		walker.Path(path)
		if len(opened) != 1 || opened[0] != kernels[i].Origin.Part {
			t.Errorf("for %s, opened %q", kernels[i].Origin.Part, opened)
		}
		if found, _ := ProfilesAtOrigins(wanted); found[wanted[0]] == nil {
			t.Errorf("%s has no profile", kernels[i].Name)
		}
	}
}
