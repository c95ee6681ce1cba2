//go:build linux

package bench

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// given returns the path in a variable of the environment, for a file that is too large to fetch.
func given(b *testing.B, variable, what string) string {
	b.Helper()
	path := os.Getenv(variable)
	if !filepath.IsAbs(path) {
		b.Skipf("needs %s, the absolute path of %s", variable, what)
	}
	return path
}

func BenchmarkCheckCUDA(b *testing.B) {
	for _, test := range []struct{ library, variable string }{
		{"libtorch_cuda.so", "SPILLSTAT_BENCH_TORCH"},
		{"libggml-cuda.so", "SPILLSTAT_BENCH_GGML"},
	} {
		b.Run(test.library, func(b *testing.B) {
			library := given(b, test.variable, test.library)
			race(b,
				entrant{"check", []string{buildSpillstat(b), "check", library}, " kernels "},
				entrant{"cuobjdump", []string{testenv.Program(b, "cuobjdump"), "-res-usage", library}, " REG:"},
			)
		})
	}
}

// unpackAndCheck is what a user would do if spillstat could not read a .conda package.
const unpackAndCheck = `set -e; cd "$(mktemp -d "$1/run.XXXXXX")"
unzip -p "$2" 'pkg-*' | zstd -dc | tar -x
"$3" check . || true
rm -r "$PWD"`

func BenchmarkCheckPackage(b *testing.B) {
	conda, spillstat := given(b, "SPILLSTAT_BENCH_CONDA", "a .conda package"), buildSpillstat(b)
	race(b,
		entrant{"check", []string{spillstat, "check", conda}, " kernels "},
		entrant{"unpack", []string{"sh", "-c", unpackAndCheck, "sh", b.TempDir(), conda, spillstat}, " kernels "},
	)
}
