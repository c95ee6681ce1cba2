package lines

import (
	"debug/dwarf"
	"debug/elf"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/internal/model/traffic"
)

func sectionsOf(tb testing.TB, path string) (*elf.File, []byte, []byte) {
	tb.Helper()
	f, err := elf.Open(path)
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() { _ = f.Close() })
	info, _ := f.Section(".debug_info").Data()
	abbreviations, _ := f.Section(".debug_abbrev").Data()
	return f, info, abbreviations
}

func TestEntriesAndRowsAreTheLibrarys(t *testing.T) {
	for _, version := range []string{"-gdwarf-3", "-gdwarf-4", "-gdwarf-5"} {
		t.Run(version, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "k.co")
			compile := exec.CommandContext(t.Context(), testenv.Program(t, "clang-22"), "--cuda-device-only", "-nogpulib", "-nogpuinc", "-O1", "-g", version,
				"-DTAPS=4", "-DCALLEE_TAPS=4", "-DFACTOR=2", "--offload-arch=gfx90a", "--no-gpu-bundle-output", "-c", filepath.Join(testenv.Root(t), "testdata/src/loops.hip"), "-o", path)
			if out, err := compile.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			f, info, abbreviations := sectionsOf(t, path)
			data, err := f.DWARF()
			if err != nil {
				t.Fatal(err)
			}
			var got, want []dwarf.Offset
			entries := data.Reader()
			for e, _ := entries.Next(); e != nil; e, _ = entries.Next() {
				hasCode := e.Val(dwarf.AttrLowpc) != nil || e.Val(dwarf.AttrRanges) != nil
				if e.Tag == dwarf.TagCompileUnit || hasCode && (e.Tag == dwarf.TagSubprogram || e.Tag == dwarf.TagInlinedSubroutine) {
					want = append(want, e.Offset)
				}
			}
			err = skim(info, abbreviations, func(entry dwarf.Offset, _ int) (bool, error) {
				got = append(got, entry)
				return true, nil
			})
			if d := cmp.Diff(want, got); d != "" || err != nil || len(want) < 10 {
				t.Errorf("%d entries: %v\n%s", len(want), err, d)
			}
			compareRows(t, f, data)
		})
	}
}

// compareRows runs the line program of a file's first unit in both ways.
func compareRows(t *testing.T, f *elf.File, data *dwarf.Data) {
	t.Helper()
	unit, _ := data.Reader().Next()
	program, err := data.LineReader(unit)
	if err != nil {
		t.Fatal(err)
	}
	var want []Row
	for e := new(dwarf.LineEntry); program.Next(e) == nil; {
		row := Row{Address: e.Address, End: e.EndSequence}
		if e.Line > 0 && !row.End {
			row.Place = traffic.Place{File: filepath.Clean(e.File.Name), Line: e.Line}
		}
		want = append(want, row)
	}
	programs, _ := f.Section(".debug_line").Data()
	m := rowMaker{checksums: map[string]traffic.Checksum{}}
	err = m.read(programs, data, unit)
	if d := cmp.Diff(want, m.rows); d != "" || err != nil || len(want) < 100 {
		t.Errorf("%d rows: %v\n%s", len(want), err, d)
	}
}

func FuzzProgram(f *testing.F) {
	file, _, _ := sectionsOf(f, filepath.Join(testenv.Root(f), "testdata/code/loops.co"))
	program, _ := file.Section(".debug_line").Data()
	f.Add(program, uint64(0))
	f.Fuzz(func(t *testing.T, program []byte, start uint64) {
		all, some := rowMaker{known: map[uint64]string{}}, rowMaker{scope: Scope{{start, start | 255}}}
		allErr, someErr := all.run(headerOf(program), nil), some.run(headerOf(program), nil)
		if len(some.rows) > len(all.rows) || len(all.rows) > len(program) || (allErr == nil) != (someErr == nil) {
			t.Errorf("%d bytes give %d rows and %v, and in a scope %d and %v", len(program), len(all.rows), allErr, len(some.rows), someErr)
		}
	})
}

func FuzzSkim(f *testing.F) {
	_, info, abbreviations := sectionsOf(f, filepath.Join(testenv.Root(f), "testdata/code/loops.co"))
	f.Add(info, abbreviations)
	f.Fuzz(func(t *testing.T, info, abbreviations []byte) {
		last := -1
		_ = skim(info, abbreviations, func(entry dwarf.Offset, depth int) (bool, error) {
			if int(entry) <= last || int(entry) >= len(info) {
				t.Fatalf("entry %d follows %d, in %d bytes", entry, last, len(info))
			}
			last = int(entry)
			return depth%3 != 2, nil
		})
	})
}
