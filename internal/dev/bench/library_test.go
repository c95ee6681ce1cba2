//go:build linux

package bench

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// rocsparse returns Debian's library, from where it is installed or from SPILLSTAT_BENCH_ROCSPARSE.
func rocsparse(b *testing.B) string {
	b.Helper()
	if path := os.Getenv("SPILLSTAT_BENCH_ROCSPARSE"); path != "" {
		return path
	}
	return testenv.Library(b, "librocsparse.so.0.1", "librocsparse0", false)
}

// llvmWay is the usual way: extract every code object, then print their notes.
// llvm-objdump writes beside its input, so it gets a link in an empty folder.
const llvmWay = `set -e; cd "$(mktemp -d "$1/run.XXXXXX")"; ln -s "$2" lib
"$3" --offloading lib >/dev/null
"$4" --notes lib.*amdgcn* | grep -c '\.vgpr_count:'
rm -r "$PWD"`

func BenchmarkCheckLibrary(b *testing.B) {
	library := rocsparse(b)
	race(b,
		entrant{"check", []string{buildSpillstat(b), "check", library}, "PASS: 88137 of 88137 kernels"},
		entrant{"cksum", []string{testenv.Program(b, "cksum"), library}, " 1310496488 "},
		entrant{"llvm", []string{
			"sh", "-c", llvmWay, "sh", b.TempDir(), library, testenv.Program(b, "llvm-objdump-22"), testenv.Program(b, "llvm-readelf-22"),
		}, "88137\n"},
	)
}

// Each of these is held to a multiple of a plain check of the same library.
func BenchmarkWholeJob(b *testing.B) {
	library, spillstat, dir := rocsparse(b), buildSpillstat(b), b.TempDir()
	check := entrant{"check", []string{spillstat, "check", library}, "PASS: 88137 of 88137 kernels"}
	for _, name := range []string{"report.json", "report.json.zst"} {
		stored := filepath.Join(dir, name)
		store := entrant{"store", []string{spillstat, "scan", library, "--top", "1", "-o", stored}, "1 of 88137 kernels"}
		b.Run("store/"+name, func(b *testing.B) {
			race(b, store, check)
			info, err := os.Stat(stored)
			if err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(info.Size())/1e6, "file-MB")
		})
		b.Run("baseline/"+name, func(b *testing.B) {
			store.run(b)
			race(b, entrant{"baseline", []string{spillstat, "check", library, "--baseline", stored}, check.want}, check)
		})
	}
	b.Run("table", func(b *testing.B) {
		race(b, entrant{"table", []string{spillstat, "scan", library}, "\n88137 kernels\n"}, check)
	})
}

// worsened returns a copy of a library in whose metadata every tenth kernel has more
// registers, and every fiftieth spills.
func worsened(b *testing.B, library string) string {
	b.Helper()
	data, err := os.ReadFile(library)
	for key, every := range map[string]int{".vgpr_count": 10, ".vgpr_spill_count": 50} {
		for i, rest := range bytes.SplitAfter(data, []byte(key))[1:] {
			if i%every == 0 && rest[0] < 100 { // a one-byte number of MessagePack
				rest[0] += 8
			}
		}
	}
	path := filepath.Join(b.TempDir(), "head.so")
	if err == nil {
		err = os.WriteFile(path, data, 0o600)
	}
	if err != nil {
		b.Fatal(err)
	}
	return path
}

func BenchmarkDiffLibraries(b *testing.B) {
	library, spillstat := rocsparse(b), buildSpillstat(b)
	race(b,
		entrant{"diff", []string{spillstat, "diff", library, worsened(b, library)}, "kernels regressed"},
		entrant{"scan", []string{spillstat, "scan", "--top", "1", library}, "1 of 88137 kernels"},
	)
}
