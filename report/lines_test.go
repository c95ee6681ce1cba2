package report

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/metrics"
)

// kernelsStart is how Write opens the array of kernels.
const kernelsStart = `"kernels": [`

// usualReport has n kernels with each of the fields that a library's kernels have.
func usualReport(n int) *Report {
	kinds := testenv.Kernels("k gfx90a vgpr_count=130 agpr=8 sgpr=100 lds=40000 dynamic_stack=0", "k sm_90 vgpr_count=96 lds=2048 spill_bytes=0", "k gfx1030 dynamic_stack=1")
	kinds[0].Launch, kinds[0].OccupancyModel = metrics.Launch{WaveSize: 64, MinWorkgroup: 1, MaxWorkgroup: 256}, 23
	kinds[0].Code = &metrics.Code{Digest: "0f", Callee: "f", CalleeLoopOps: 2}
	kinds[1].ReservedLDS, kinds[1].Variant, kinds[1].Source = 1024, "tile=8", "k.cu:3"
	kinds[1].SetRange(metrics.Scratch, 8, metrics.Unbounded)
	kinds[1].SetRange(metrics.ScratchOps, 0, 10)
	kinds[2].Code = &metrics.Code{Callee: "g", CalleeLoopOps: 1}
	r := &Report{}
	for i := range n {
		k := kinds[i%len(kinds)]
		k.Name = fmt.Sprintf("_Z9attentionILi%dEEvPKfPfi", i/2)
		k.Derive()
		r.Kernels = append(r.Kernels, k)
	}
	return r
}

// forDecoder changes a report so that all of it goes through encoding/json, on the same lines.
func forDecoder(text string) string { return strings.ReplaceAll(text, kernelsStart, `"kernels" :[`) }

func checkAgainstDecoder(t *testing.T, text string) {
	t.Helper()
	got, gotErr := Read(strings.NewReader(text), "r.json")
	want, wantErr := Read(strings.NewReader(forDecoder(text)), "r.json")
	if fmt.Sprint(gotErr) != fmt.Sprint(wantErr) {
		t.Fatalf("%s\n got %v\nwant %v", text, gotErr, wantErr)
	}
	if gotErr == nil && !cmp.Equal(want.Kernels, got.Kernels, sameKernel) {
		t.Fatalf("%s\nis read as\n%s", text, encode(t, got))
	}
}

func TestTheScannerTakesEveryUsualKernel(t *testing.T) {
	var scanner lineScanner
	for _, want := range usualReport(6).Kernels {
		line := AppendKernel(nil, &want, nil)
		if got, ok := scanner.kernel(line); !ok || metrics.Compare(&got, &want) != 0 {
			t.Errorf("%s\ngives %v,\n%s", line, ok, AppendKernel(nil, &got, nil))
		}
	}
}

func TestDamagedLinesReadAsInTheDecoder(t *testing.T) {
	text, rng := encode(t, usualReport(4)), rand.New(rand.NewPCG(1, 1))
	pieces := []string{"", "0", "9", "99999", "-", ".5", ",", `"`, `\`, "\n", " ", "]", "}", "\xff", "null"}
	for at := strings.Index(text, kernelsStart) + len(kernelsStart); at < len(text); at++ {
		checkAgainstDecoder(t, text[:at]+pieces[rng.IntN(len(pieces))]+text[at+rng.IntN(2):])
	}
	for _, at := range []int{len(text) / 3, len(text) / 2} {
		checkAgainstDecoder(t, text[:at])
	}
	checkAgainstDecoder(t, strings.Replace(text, "}\n  ],", "},\n  ],", 1))
}

func TestALongReportKeepsItsOrder(t *testing.T) {
	want := usualReport(9000)
	want.Kernels[5000].Name = strings.Repeat("é", 200_000) // longer than the buffer
	text := encode(t, want)
	for _, text := range []string{text, strings.ReplaceAll(text, "\n", "\r\n")} {
		got, err := Read(iotest.HalfReader(strings.NewReader(text)), "r.json")
		if err != nil || !cmp.Equal(want.Kernels, got.Kernels, sameKernel) {
			t.Errorf("the kernels differ: %v", err)
		}
	}
}

func TestAFailedReadIsNotLostAmongTheKernels(t *testing.T) {
	text := encode(t, usualReport(9))
	_, err := Read(io.MultiReader(strings.NewReader(text[:len(text)/2]), iotest.ErrReader(errors.New("bad disk"))), "r.json")
	if err == nil || !strings.Contains(err.Error(), "cannot read the report: bad disk") {
		t.Error(err)
	}
}

func FuzzLines(f *testing.F) {
	f.Add(encode(f, usualReport(4)))
	f.Fuzz(func(t *testing.T, text string) {
		if strings.Count(text, kernelsStart) == 1 && strings.Contains(text, "\n  "+kernelsStart) {
			checkAgainstDecoder(t, text)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	text := encode(b, usualReport(20_000))
	for _, test := range [][2]string{{"lines", text}, {"encoding-json", forDecoder(text)}} {
		b.Run(test[0], func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if _, err := Read(strings.NewReader(test[1]), "r.json"); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
