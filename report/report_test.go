package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

var sameKernel = cmp.Comparer(func(a, b metrics.Kernel) bool { return metrics.Compare(&a, &b) == 0 })

func randomReport(seed uint64) *Report {
	rng := rand.New(rand.NewPCG(seed, 0))
	r := &Report{
		Gaps: []metrics.Gap{{Cause: "few kernels"}, {Input: "a.log", Line: 3, Cause: "failed", Cure: "fix it"}},
		Tests: []junit.Test{
			{Suite: "s", Name: "t<1>", Seconds: -1, Count: 1, Tier: junit.Unmeasured},
			{Class: "c", Device: "gfx908", Outcome: junit.Failed, Flaky: true, Message: "a\nb", Seconds: 0.5, Count: 2, Tier: junit.Compiler, Evidence: []string{"launch"}, Kernels: []string{"k"}},
		},
		Warnings: []string{`a "quoted" <warning>`},
	}
	for i := range 1 + rng.IntN(5) {
		k := metrics.Kernel{Name: fmt.Sprintf("_Z1kILi%dEEvv", i), Target: []string{"", "gfx90a"}[rng.IntN(2)], Source: `C:\é\"k".hip:3`}
		for _, m := range metrics.All() {
			most := 1000
			if m.Info().Boolean {
				most = 3
			}
			k.SetCandidates(m, []int{rng.IntN(most) - 1, rng.IntN(3) - 1}[:1+rng.IntN(20)/19])
		}
		if rng.IntN(2) == 0 {
			k.SetRange(metrics.VGPR, 5, 8)
			k.SetRange(metrics.SpillBytes, 1, metrics.Unbounded)
			k.Launch, k.OccupancyEstimated = metrics.Launch{WaveSize: 64, MinWorkgroup: 1, MaxWorkgroup: 256}, true
		}
		r.Kernels = append(r.Kernels, k)
	}
	return r
}

func encode(tb testing.TB, r *Report) string {
	tb.Helper()
	var out strings.Builder
	if err := r.Write(&out); err != nil {
		tb.Fatal(err)
	}
	return out.String()
}

func TestRoundTrip(t *testing.T) {
	for seed := range uint64(200) {
		want := randomReport(seed)
		text := encode(t, want)
		if err := testenv.SchemaError(t, "scan", text); err != nil {
			t.Fatalf("%v in:\n%s", err, text)
		}

		// Other tools indent a report and sort its keys.
		var tree any
		if err := json.Unmarshal([]byte(text), &tree); err != nil {
			t.Fatal(err)
		}
		reformatted, _ := json.MarshalIndent(tree, "", "\t")
		for _, text := range []string{text, string(reformatted)} {
			got, err := Read(strings.NewReader(text), "r.json")
			if diff := cmp.Diff(want, got, sameKernel); diff != "" {
				t.Fatalf("seed %d: error %v; (-written +read):\n%s", seed, err, diff)
			}
		}
	}
}

// The stored sample must open in every release. Never regenerate it.
func TestStoredV1Opens(t *testing.T) {
	stored := testenv.Sample(t, "stored/report-v1.json")
	r, err := Read(strings.NewReader(stored), "r.json")
	if err != nil {
		t.Fatal(err)
	}
	spill, _ := r.Kernels[1].Get(metrics.VGPRSpill)
	_, known := r.Kernels[1].Get(metrics.SpillBytes)
	if k := r.Kernels[1]; len(r.Kernels) != 6 || k.Name != "_Z10recurrenceILi16EEvPfi" || k.Target != "gfx908" || spill != 0 || known {
		t.Errorf("got %d kernels, the second being %+v", len(r.Kernels), k)
	}
}

func TestUnknownFieldsAreIgnoredAndAbsentOnesUnknown(t *testing.T) {
	r, err := Read(strings.NewReader(`{"later":[{}],"schema":"spillstat/v1","kernels":[{"name":"k","vgpr":64.0,"later":{}}]}`), "r.json")
	want := metrics.Kernel{Name: "k"}
	want.Set(metrics.VGPR, 64)
	if diff := cmp.Diff(&Report{Kernels: []metrics.Kernel{want}}, r, sameKernel); diff != "" {
		t.Errorf("error %v; (-want +got):\n%s", err, diff)
	}
}

func TestErrors(t *testing.T) {
	const head = "{\"schema\":\"spillstat/v1\",\n\"kernels\":[\n{\"name\":\"a\"},\n"
	for _, test := range []struct{ text, want string }{
		{`{"kernels":[7],"schema":"spillstat/v2"}`, `r.json: the report's schema is "spillstat/v2"`},
		{`{"kernels":[]}`, "r.json: this JSON is not a report"},
		{`{"schema":"spillstat/v1","verdict":"pass"}`, "r.json: this is the result of a check"},
		{`{"schema":"spillstat/v1"}`, `r.json: the report has no "kernels" field`},
		{`{"schema":"spillstat/v1","kernels":7}`, `r.json:1: "kernels" must be an array`},
		{`[]`, "r.json:1: a report must be a JSON object"},
		{head + `{"name":"b","vgpr":-1}]}`, `r.json:4: a kernel's "vgpr" must be null or a whole number`},
		{head + `{"name":"b","vgpr":"64"}]}`, `r.json:4: a kernel's "vgpr" must be`},
		{head + `{"name":"b","vgpr":1e999}]}`, `r.json:4: a kernel holds a number that is out of range`},
		{head + `{"name":"b","dynamic_stack":1}]}`, `r.json:4: a kernel's "dynamic_stack" must be true, false or null`},
		{head + `{"name":"b","ranges":{"vgpr":[9,1]}}]}`, `r.json:4: a kernel's range for "vgpr" must be`},
		{head + `{"name":"b"}],"tests":[{"name":"t"}]}`, `r.json:4: a test is not valid: a test must have an "outcome"`},
		{head + `{"vgpr":1}]}`, `r.json:4: a kernel must be an object with a "name"`},
		{head + "{\"name\":oops}\n]}\n", "r.json:4: cannot read the report: invalid character 'o'"},
		{head + `{"name":"b"`, "r.json:4: the report is cut short"},
		{head + "{\"name\":\"b\"}]}\n{}", "r.json:5: more follows the end of the report"},
		{head + `{"name":"b"}],"gaps":["x"]}`, `r.json:4: "gaps" must be an array of objects`},
		{head + `{"name":"` + strings.Repeat("x", maxValueSize+4<<20), "r.json:4: cannot read the report: a value is longer than the limit of 64 MiB"},
	} {
		if _, err := Read(strings.NewReader(test.text), "r.json"); err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("%.120s:\n got %v\nwant %s", test.text, err, test.want)
		}
	}
}

func TestEveryTruncationIsAnError(t *testing.T) {
	text := strings.TrimSpace(encode(t, randomReport(1)))
	for size := range len(text) {
		if _, err := Read(strings.NewReader(text[:size]), "r.json"); err == nil {
			t.Fatalf("the first %d of %d bytes are accepted", size, len(text))
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(encode(f, randomReport(2))))
	f.Add([]byte(`{"schema":"spillstat/v1","kernels":[{"name":"k","candidates":{"vgpr":[1,null]}}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		first, err := Read(bytes.NewReader(data), "r.json")
		if err != nil {
			return
		}
		second, err := Read(strings.NewReader(encode(t, first)), "r.json")
		if err != nil || encode(t, first) != encode(t, second) {
			t.Errorf("an accepted report does not survive being stored again: %v", err)
		}
	})
}

func TestALineHoldsTheWholeReport(t *testing.T) {
	for seed := range uint64(20) {
		want := randomReport(seed)
		line, lineErr := want.Line()
		got, readErr := Read(bytes.NewReader(line), "line")
		if err := errors.Join(lineErr, readErr); err != nil {
			t.Fatal(err)
		}
		if d := cmp.Diff(encode(t, want), encode(t, got)); d != "" {
			t.Error(d)
		}
		if bytes.Count(line, []byte("\t")) != len(want.Kernels)+1 || regexp.MustCompile(`\n|"(demangled|vgpr":null|wave_size":null)`).Match(line) {
			t.Errorf("the line is not terse: %s", line)
		}
	}
}

func TestAnOlderReportShowsThatAKernelCannotLaunch(t *testing.T) {
	r, err := Read(strings.NewReader(`{"schema":"spillstat/v1","kernels":[{"name":"k","target":"gfx942","lds":98304}]}`), "old.json")
	if err != nil {
		t.Fatal(err)
	}
	if figure, _ := r.Kernels[0].Get(metrics.CannotLaunch); figure != 1 {
		t.Errorf("cannot_launch is %d", figure)
	}
}
