package spillstat

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

type namedFile struct{ name, content string }

func gzipped(s string) string {
	var out bytes.Buffer
	w, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
	_, _ = io.WriteString(w, s)
	_ = w.Close()
	return out.String()
}

func tarred(files ...namedFile) string {
	var out bytes.Buffer
	w := tar.NewWriter(&out)
	for _, f := range files {
		_ = w.WriteHeader(&tar.Header{Name: f.name, Size: int64(len(f.content))})
		_, _ = io.WriteString(w, f.content)
	}
	_ = w.Close()
	return out.String()
}

func zipped(files ...namedFile) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, f := range files {
		member, _ := w.CreateHeader(&zip.FileHeader{Name: f.name})
		_, _ = io.WriteString(member, f.content)
	}
	_ = w.Close()
	return out.String()
}

// mistreat may compress or pack f, and may damage it at any step.
func mistreat(rng *rand.Rand, f namedFile) namedFile {
	damage := func() {
		switch rng.IntN(12) {
		case 0:
			f.content = ""
		case 1:
			f.content = f.content[:rng.IntN(min(len(f.content), 60)+1)]
		case 2, 3:
			f.content = f.content[:rng.IntN(len(f.content)+1)]
		case 4:
			f.content = strings.Repeat("\x00", len(f.content))
		}
	}
	// A log that lost all its remarks cannot be told from an unrelated one.
	if !strings.HasSuffix(f.name, ".log") {
		damage()
	}
	switch rng.IntN(6) {
	case 0:
		f = namedFile{f.name + ".gz", gzipped(f.content)}
	case 1:
		f = namedFile{"shard.tar", tarred(f)}
	case 2:
		f = namedFile{"shard.zip", zipped(f)}
	default:
		return f
	}
	damage()
	return f
}

var unrelatedFiles = []namedFile{
	{"pom.xml", `<?xml version="1.0"?><project><name>k</name></project>`},
	{"README", "Each <testsuite> is a shard.\n"},
	{"test_report.py", `REPORT = """` + "\n" + `<testsuite name="s"><testcase name="t"><failure/>`},
	{"presets.json", `{"version": 3, "tests": []}`},
	{"check.json", `{"schema": "spillstat/v1", "verdict": "fail", "findings": []}`},
	{"stamp", ""},
	{"logo.png", "\x89PNG\r\n\x1a\n\x00\x01\x02"},
}

// A file that may hold evidence is put beside a good one. The exit status must not depend on
// whether the two are named, or lie among unrelated files in a folder or an archive.
func TestPackingNeverChangesTheVerdict(t *testing.T) {
	const (
		passing = `<testsuite name="s" tests="1"><testcase classname="c" name="a"/></testsuite>`
		failing = `<testsuite name="t" tests="1" failures="1"><testcase classname="c" name="b"><failure message="x"/></testcase></testsuite>`
		prolog  = `<?xml version="1.0" encoding="utf-8"?>`
	)
	chatter, log := strings.Repeat("[1/9] Building k.o\n", 300), testenv.Sample(t, "metrics.log")
	stored := func(input string, args ...string) string {
		_, out, _ := run(input, append([]string{"scan", "-", "--format", "json", "--label", "suite=list"}, args...)...)
		return out
	}
	check := [][]string{{"check", "--max", "vgpr_spill=0"}}
	junit := [][]string{{"junit", "summary"}, {"junit", "merge", "--expect", "2"}}
	kinds := []struct {
		good     namedFile
		others   []namedFile
		commands [][]string
	}{
		{namedFile{"a.o", testenv.Sample(t, "amd/small.o")}, []namedFile{
			{"k.hsaco", testenv.Sample(t, "amd/model.co")}, {"libk.a", testenv.Sample(t, "amd/libboth.a")}, {"k.log", log},
			{"k.log", "{\n  \"preset\": 1\n}\n" + log}, {"k.log", passing + "\n" + chatter + log}, {"k.log", "ROCKE_RESULT|c|t|0||logic\n" + chatter + log},
		}, check},
		{namedFile{"a.xml", passing}, []namedFile{
			{"b.xml", prolog + failing}, {"b.xml", prolog + `<?xml-stylesheet href="a.xsl"?><!DOCTYPE testsuite>` + failing},
			{"b.xml", testenv.Sample(t, "junit/retry.xml")}, {"b.log", "running... " + failing}, {"b.log", chatter + failing},
			{"b.xml", "Not Found"}, {"b.xml", "<!DOCTYPE html><html><body>502</body></html>"}, {"b.xml", failing[len(failing)-30:]},
			{"b.log", chatter + "12:00:01 ROCKE_RESULT|c|b|1|x|logic\n"},
		}, junit},
		{namedFile{"a.json", stored(testenv.Sample(t, "amd/small.o"))}, []namedFile{{"b.json", stored(log)}}, check},
		{namedFile{"a.json", stored(passing)}, []namedFile{{"b.json", stored(failing)}}, junit},
	}

	rng := rand.New(rand.NewPCG(14, 1))
	statuses := map[int]bool{}
	for range 120 {
		kind := kinds[rng.IntN(7)%len(kinds)]
		other := mistreat(rng, kind.others[rng.IntN(len(kind.others))])
		all := append([]namedFile{kind.good, other}, unrelatedFiles...)
		rng.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
		dir := t.TempDir()
		write := func(f namedFile) string {
			path := filepath.Join(dir, f.name)
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(f.content), 0o644)); err != nil {
				t.Fatal(err)
			}
			return path
		}
		for _, f := range all {
			write(namedFile{"d/" + f.name, f.content})
		}
		good, folder := write(kind.good), filepath.Join(dir, "d")
		archive := write([]namedFile{{"d.tar", tarred(all...)}, {"d.zip", zipped(all...)}}[rng.IntN(2)])

		for _, command := range kind.commands {
			want, _, why := run("", append(slices.Clone(command), good, write(other))...)
			statuses[want] = true
			for _, input := range []string{folder, archive} {
				if got, _, stderr := run("", append(slices.Clone(command), input)...); got != want {
					t.Errorf("%s with %s (%d bytes: %.80q) is %d in %s, and %d when named:\n%s%s",
						command, other.name, len(other.content), other.content, got, filepath.Base(input), want, stderr, why)
				}
			}
		}

		// Each side of a diff is one input, so the file alone must be as bad as with company.
		alone, _, why := run("", "scan", write(other))
		inFolder, _, _ := run("", "diff", good, folder)
		inArchive, _, _ := run("", "diff", good, archive)
		if inFolder != inArchive || alone == 2 && inFolder == 0 {
			t.Errorf("diff with %s (%.80q) is %d in a folder and %d in an archive:\n%s", other.name, other.content, inFolder, inArchive, why)
		}
	}
	if len(statuses) != 3 {
		t.Errorf("the inputs gave only the statuses %v", statuses)
	}
}
