package manifest

import (
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/tomlfile"
	"github.com/spillstat/spillstat/internal/run/backend"
	"github.com/spillstat/spillstat/internal/run/tensor"
)

func inSamples(tb testing.TB) {
	tb.Helper()
	tb.Chdir(filepath.Join(testenv.Root(tb), "testdata/run"))
}

const sweep = `version = 1
[defaults]
source = "faults.cl"
block = [64, 2]
atol = 0.5

[[case]]
kernel = "k<{type}>"
name = "k"
options = ["-DN={n}"]
sweep = { n = [100, 129], type = "i8" }
threads = "n"
reference = { kernel = "plain", grid = 1 }
args = [{ type = "{type}", value = "-(n + 1) / 2 % 7" }, { type = "u8", fill = [1, 2], expect = 3, rtol = 1 }, { local = "n * 4" }]
`

func TestSweep(t *testing.T) {
	inSamples(t)
	options := []string{"-DN=129"}
	want := Case{
		Name: "k[n=129]", Variant: "k,n=129", Backends: []backend.Name{backend.OpenCL}, Timeout: 2 * time.Minute,
		Launch:    Launch{Source: "faults.cl", Options: options, Kernel: "k<i8>", Shape: backend.Shape{Grid: [3]int{3, 1, 1}, Block: [3]int{64, 2, 1}, Dimensions: 2}},
		Reference: &Launch{Source: "faults.cl", Options: options, Kernel: "plain", Shape: backend.Shape{Grid: [3]int{1, 1, 1}, Block: [3]int{64, 2, 1}, Dimensions: 2}},
		Args: []Arg{
			{Name: "arg0", Type: "i8", Value: []byte{0xfe}},
			{Name: "arg1", Type: "u8", Count: 2, Start: &Data{Pattern: []byte{1, 2}}, Expect: &Data{Pattern: []byte{3}}, Tolerance: tensor.Tolerance{Absolute: 0.5, Relative: 1}},
			{Name: "arg2", Local: 516},
		},
	}
	windows := strings.ReplaceAll(sweep, "\n", "\r\n")
	for _, text := range []string{sweep, "\ufeff" + windows, string(textenc.Sniff([]byte("\xff\xfe")).Encode(windows))} {
		cases, err := read(strings.NewReader(text), "m.toml")
		if err != nil || len(cases) != 2 {
			t.Fatal(cases, err)
		}
		if d := cmp.Diff(want, cases[1]); d != "" {
			t.Error(d)
		}
	}
}

func TestMistakes(t *testing.T) {
	inSamples(t)
	const start = "[[case]]\nsource = 'faults.cl'\nkernel = 'k'\n"
	arg := func(text string) string { return start + "args = [\n{ local = 1 },\n{ " + text + " },\n]" }
	for text, want := range map[string]string{
		"":                                             "m.toml: the manifest has no [[case]]",
		"version = '1'":                                "m.toml:1: the version must be a whole number, not the string",
		"version = 2\nlater = 1":                       "m.toml:1: this release reads version 1",
		start + "blokc = 1":                            `m.toml:4: unknown key "blokc"; did you mean block?`,
		start + "options = [1]":                        "m.toml:4: expected a list, with each item a string, for case.options",
		start + "args = [{kernel = 1}]":                `m.toml:4: unknown key "kernel"`,
		start + "args = [{name = 1}]":                  "m.toml:4: expected a list, with each item a table whose values have the right types, for case.args",
		start + "options = '-O2'":                      "m.toml:4: expected a list",
		start + "grid = ":                              "m.toml:4:",
		start + start:                                  `m.toml:4: another case is named "k"`,
		start + "block = 0":                            "m.toml:4: block must be a whole number from 1",
		start + "grid = 'n'":                           `m.toml:4: "n": undefined: n; an expression has`,
		start + "grid = '1 << 2'":                      "an expression has",
		start + "grid = 'int8(2)'":                     "an expression has",
		start + "grid = 'true'":                        "an expression has",
		start + "grid = '2 +'":                         "an expression has",
		start + "grid = '1.0/0'":                       "division by zero",
		start + "grid = '1/0'":                         "division by zero",
		start + "grid = 'f(1)'":                        "an expression has",
		start + "options = ['{n}']":                    "m.toml:4: {n} is no variable",
		start + "timeout = '5'":                        "m.toml:4: timeout must be a duration",
		start + "backend = 'metal'":                    "m.toml:4: give backend",
		start + "reference = {}":                       "m.toml:4: the reference is the case's own launch",
		start + "[case.requires]\ntargets = ['mi300']": `m.toml:5: "mi300" is not a target`,
		start + "[case.sweep]\nn = []":                 "m.toml:5: n must be",
		start + "sweep = { a = [" + strings.Repeat("1,", 101) + "], b = [" + strings.Repeat("1,", 100) + "] }": "limit of 10000 cases",
		"[[case]]\nkernel = 'k'\nsource = 'no.cl'":                                                             "m.toml:3: no.cl is no file",
		arg("type = 'float', value = 1"):                                                                       "m.toml:6: the type of arg1 must be one of f16, bf16",
		arg("type = 'i32', value = 1.5"):                                                                       "m.toml:6: 1.5 is no i32",
		arg("type = 'i32', value = 1, count = 1"):                                                              "m.toml:6: arg1 must be a scalar",
		arg("type = 'f32', fill = 1"):                                                                          "m.toml:6: arg1 needs a count",
		arg("type = 'f32', count = 1, random = [2, 1]"):                                                        "m.toml:6: random must be [least, most]",
		arg("type = 'f32', count = 1, atol = nan"):                                                             "must be finite",
		arg("type = 'f64', count = 60_000_000_000"):                                                            "limit of 64 GiB",
		arg("file = 'x.npy', count = 5"):                                                                       "m.toml:6: arg1 has 5 elements, and this gives 4",
		arg("file = 'x.npy', type = 'i32'"):                                                                    "x.npy: it holds f32, not i32",
		arg("file = 'x.npy', expect = [1, 2]"):                                                                 "has 4 elements, and this gives 2",
		arg("type = 'f32', count = 1, expect = []"):                                                            "this gives 0",
		strings.Repeat("#\n", 600_000):                                                                         "limit of 1 MiB",
	} {
		if _, err := read(strings.NewReader(text), "m.toml"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.200s\n got %v\nwant %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sweep)
	f.Add(testenv.Sample(f, "run/faults.toml"))
	name := filepath.Join(testenv.Root(f), "testdata/run/m.toml")
	f.Fuzz(func(t *testing.T, text string) {
		cases, err := read(strings.NewReader(text), name)
		if err != nil && !strings.HasPrefix(err.Error(), name) {
			t.Errorf("the error lacks the file: %v", err)
		}
		for _, c := range cases {
			for _, a := range c.Args {
				for _, d := range []*Data{a.Start, a.Expect} {
					if a.Count > 0 && a.Count < 1000 {
						if data, err := a.Bytes(d); err != nil || len(data) != a.Count*a.Type.Size() {
							t.Errorf("%+v gives %d bytes, %v", a, len(data), err)
						}
					}
				}
			}
		}
	})
}

// read is like Load. Paths are relative to the folder of name.
func read(r io.Reader, name string) ([]Case, error) {
	var doc document
	f, err := tomlfile.Read(r, name, &doc)
	if err != nil {
		return nil, err
	}
	return doc.expand(f)
}
