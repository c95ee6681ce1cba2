package spillstat

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestRowsCases(t *testing.T) {
	for _, path := range testenv.Shared(t, "rows-cases/*/args") {
		t.Run(filepath.Base(filepath.Dir(path)), func(t *testing.T) {
			t.Chdir(filepath.Dir(path))
			args := strings.Split(strings.TrimSuffix(testenv.ReadFile(t, "args"), "\n"), "\n")
			status, stdout, _ := run("", append([]string{"junit", "rows"}, args...)...)
			want := strings.TrimSpace(testenv.ReadFile(t, "exit")) + "\n" + testenv.ReadFile(t, "expected.txt")
			if diff := cmp.Diff(want, fmt.Sprintln(status)+stdout); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
