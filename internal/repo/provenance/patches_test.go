package provenance

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/report"
)

func TestOnlyAWordStartsACommentInASeries(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "series"), []byte("#off.patch\r\nfix#12.patch -p1 # not -R\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	got, err := patchFiles(dir, ".")
	if d := cmp.Diff([]patchFile{{"fix#12.patch", 1}}, got, cmp.AllowUnexported(patchFile{})); d != "" || err != nil {
		t.Error(d, err)
	}
}

const smallPatch = "--- a/f\n+++ b/f\n@@ -1 +1 @@\n-a\n+b\n"

func patchesIn(t *testing.T, files map[string]string) ([]report.Patch, error) {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return readPatches(dir, nil)
}

func TestPatchesAsPeopleSaveThem(t *testing.T) {
	const series = "# carried\none\ntwo -p1\n"
	want, err := patchesIn(t, map[string]string{"series": series, "one": smallPatch, "two": smallPatch})
	if err != nil || len(want) != 2 || want[0].Files[0] != "f" {
		t.Fatal(want, err)
	}
	for name, save := range map[string]func(string) string{
		"CR":              strings.NewReplacer("\n", "\r").Replace,
		"CRLF":            strings.NewReplacer("\n", "\r\n").Replace,
		"trailing spaces": strings.NewReplacer("\n", " \n").Replace,
		"UTF-16":          func(text string) string { return string(textenc.Sniff([]byte("\xff\xfe")).Encode(text)) },
	} {
		got, err := patchesIn(t, map[string]string{"series": save(series), "one": save(smallPatch), "two": save(smallPatch)})
		if d := cmp.Diff(want, got); d != "" || err != nil {
			t.Error(name, d, err)
		}
	}
}

func TestFolderWithNoKnownPatch(t *testing.T) {
	if _, err := patchesIn(t, map[string]string{"0001-fix.txt": smallPatch}); err == nil || !strings.Contains(err.Error(), "0001-fix.txt is a patch") {
		t.Errorf("got %v, want an error that names the file", err)
	}
	for _, files := range []map[string]string{{}, {"README.md": "None.", ".gitkeep": ""}, {"series": "#old\n", "old": smallPatch}} {
		if got, err := patchesIn(t, files); got != nil || err != nil {
			t.Errorf("%v: got %v and %v, want no patch and no error", files, got, err)
		}
	}
}
