package files

import (
	"os"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestCopyStandsInForALink(t *testing.T) {
	from, err := os.Open(oldFile(t, 0o600))
	if err != nil {
		t.Fatal(err)
	}
	defer from.Close()
	temp := tempName(t.TempDir())
	if err := stageCopy(temp, from); err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(temp); testenv.ReadFile(t, temp) != "old" || info.Mode().Perm() != 0o600 {
		t.Errorf("got %v, want the same content and mode", info)
	}
}
