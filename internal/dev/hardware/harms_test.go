//go:build linux

package main

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/spillstat/spillstat/diff"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/scan"
	"github.com/spillstat/spillstat/report"
)

func TestEachPairDoesItsHarmAndNoOther(t *testing.T) {
	libraries := backend.Libraries{Paths: testenv.RuntimeCompilers(t)}
	for target, name := range map[string]backend.Name{"gfx942": backend.HIP, "gfx1100": backend.HIP, "gfx1201": backend.HIP, "sm_80": backend.CUDA, "sm_90": backend.CUDA} {
		q := question{Backend: name, Libraries: libraries, Dir: t.TempDir()}
		read := func(file string) *report.Report {
			image, err := os.ReadFile(filepath.Join(q.Dir, file))
			if err != nil {
				t.Fatal(err)
			}
			return (&scan.Scanner{Decode: metrics.DecodeDigests}).Read(bytes.NewReader(image), file)
		}
		for _, p := range harmPairsFor(target) {
			if err := p.compile(q, target); err != nil {
				t.Fatalf("%s: %v", target, err)
			}
			sound, harmed := p.files()
			var got []diff.Harm
			for _, c := range diff.Compare(read(sound), read(harmed)).Changes {
				for _, e := range c.Effects {
					if e.Worse && e.Metric.Info().Mixed {
						got = append(got, e.Harm)
					}
				}
			}
			if !slices.Equal(got, []diff.Harm{p.harm}) {
				t.Errorf("on %s, the pair for %s has the harms %v", target, p.harm, got)
			}
		}
	}
}
