//go:build linux

package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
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

// cksum is the cost of reading a library once.
func cksum(b *testing.B, library string) entrant {
	b.Helper()
	return entrant{"cksum", []string{testenv.Program(b, "cksum"), library}, library}
}

func BenchmarkCheckLibrary(b *testing.B) {
	library := rocsparse(b)
	race(b,
		entrant{"check", []string{buildSpillstat(b), "check", library}, " of 88137 kernels"},
		cksum(b, library),
		entrant{"llvm", []string{
			"sh", "-c", llvmWay, "sh", b.TempDir(), library, testenv.Program(b, "llvm-objdump-22"), testenv.Program(b, "llvm-readelf-22"),
		}, "88137\n"},
	)
}

// worsened returns a copy of a library in which a tenth of the kernels have other code. In
// the metadata, every tenth has more registers, and every fiftieth spills.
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
	const end = "\x00\x00\x81\xbf" // s_endpgm, of which some kernels have two
	for i, code := range bytes.SplitAfter(data, []byte(end)) {
		if i%11 == 0 && bytes.HasSuffix(code, []byte(end)) {
			code[len(code)-len(end)] = 1 // its operand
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

const (
	newRepository = "rm -rf .git && git init -qb main && git -c user.name=n -c user.email=n@example.org commit -qm base --allow-empty"
	record        = newRepository + " && spillstat history record $lib"
)

// A job is a line of shell with the status that it must end with, and a line that prepares it.
type job struct {
	name, setup, line string
	status            int
}

func libraryJobs() []job {
	jobs := []job{
		{"baseline", "spillstat scan $lib -o base.json", "spillstat check $lib --baseline base.json", 0},
		{"against", record, "spillstat check $lib --against main", 0},
		{"store/json", "", "spillstat scan $lib --top 1 -o report.json", 0},
		{"store/zst", "", "spillstat scan $lib --top 1 -o report.json.zst", 0},
		{"record", "", record, 0},
		{"diff/against", record, "spillstat diff --against main $head", 1},
		{"init", "", "rm -f spills.txt spillstat.toml && spillstat init $lib", 0},
	}
	const verdicts = "table markdown github sarif junit html csv json"
	for _, c := range []struct {
		name, line, formats string
		status              int
	}{
		{"diff", "diff $lib $head", verdicts, 1},
		{"vgpr64", "check $lib --max vgpr=64", verdicts, 1},
		{"vgpr16", "check $lib --max vgpr=16", verdicts, 1},
		{"scan", "scan $lib", "table csv html json", 0},
		{"explain", "explain $lib", "table markdown html json", 0},
	} {
		for format := range strings.FieldsSeq(c.formats) {
			jobs = append(jobs, job{c.name + "/" + format, "", "spillstat " + c.line + " --format " + format, c.status})
		}
	}
	return jobs
}

func BenchmarkLibraryJobs(b *testing.B) {
	library := rocsparse(b)
	b.Setenv("PATH", filepath.Dir(buildSpillstat(b))+":"+os.Getenv("PATH"))
	b.Setenv("lib", library)
	b.Setenv("head", worsened(b, library))
	for _, j := range libraryJobs() {
		b.Run(j.name, func(b *testing.B) {
			b.Chdir(b.TempDir())
			shell := func(line string, status int) entrant {
				return entrant{"job", []string{"sh", "-c", line + ` >/dev/null; echo "status $?"`}, fmt.Sprintln("status", status)}
			}
			shell(j.setup, 0).run(b)
			race(b, shell(j.line, j.status), cksum(b, library))
		})
	}
}
