package provenance

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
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
