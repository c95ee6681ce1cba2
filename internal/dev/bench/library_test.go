//go:build linux

package bench

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// llvmWay is the usual way: extract every code object, then print their notes.
// llvm-objdump writes beside its input, so it gets a link in an empty folder.
const llvmWay = `set -e; cd "$(mktemp -d "$1/run.XXXXXX")"; ln -s "$2" lib
"$3" --offloading lib >/dev/null
"$4" --notes lib.*amdgcn* | grep -c '\.vgpr_count:'
rm -r "$PWD"`

func BenchmarkCheckLibrary(b *testing.B) {
	library := testenv.Library(b, "librocsparse.so.0.1", "librocsparse0", false)
	race(b,
		entrant{"check", []string{buildSpillstat(b), "check", library}, "PASS: 88137 of 88137 kernels"},
		entrant{"cksum", []string{testenv.Program(b, "cksum"), library}, " 1310496488 "},
		entrant{"llvm", []string{
			"sh", "-c", llvmWay, "sh", b.TempDir(), library, testenv.Program(b, "llvm-objdump-22"), testenv.Program(b, "llvm-readelf-22"),
		}, "88137\n"},
	)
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
	library, spillstat := testenv.Library(b, "librocsparse.so.0.1", "librocsparse0", false), buildSpillstat(b)
	race(b,
		entrant{"diff", []string{spillstat, "diff", library, worsened(b, library)}, "kernels regressed"},
		entrant{"scan", []string{spillstat, "scan", "--top", "1", library}, "1 of 88137 kernels"},
	)
}

// unpackAndCheck is what a user would do if spillstat could not read a .conda package.
const unpackAndCheck = `set -e; cd "$(mktemp -d "$1/run.XXXXXX")"
unzip -p "$2" 'pkg-*' | zstd -dc | tar -x
"$3" check . || true
rm -r "$PWD"`

func BenchmarkCheckPackage(b *testing.B) {
	conda := os.Getenv("SPILLSTAT_BENCH_CONDA")
	if !filepath.IsAbs(conda) {
		b.Skip("needs SPILLSTAT_BENCH_CONDA, the absolute path of a .conda package")
	}
	spillstat := buildSpillstat(b)
	race(b,
		entrant{"check", []string{spillstat, "check", conda}, " kernels "},
		entrant{"unpack", []string{"sh", "-c", unpackAndCheck, "sh", b.TempDir(), conda, spillstat}, " kernels "},
	)
}
