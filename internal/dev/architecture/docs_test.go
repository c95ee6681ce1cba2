package architecture

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func TestThePageNamesEveryPackage(t *testing.T) {
	page := testenv.ReadFile(t, "../../../docs/develop/architecture.md")
	for path, p := range list(t, "./...") {
		name, isInternal := strings.CutPrefix(path, "internal/")
		if isInternal && p.own && !strings.Contains(page, "`"+name+"`") || p.isPublic() && !strings.Contains(page, "**"+name+"**") {
			t.Errorf("docs/develop/architecture.md lacks %s", path)
		}
	}
}

func TestTheManualsProgramRuns(t *testing.T) {
	shown := regexp.MustCompile("(?s)```go\n(.*?)```\\s+For `(.*?)`.*?```text\n(.*?)```").FindStringSubmatch(goPage(t))
	if shown == nil {
		t.Fatal("docs/develop/go.md shows no program with its input and output")
	}
	program := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(program, []byte(shown[1]), 0o600); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command("go", "run", program, shown[2])
	cmd.Dir, cmd.Stderr = testenv.Root(t), t.Output()
	if out, err := cmd.Output(); err != nil || string(out) != shown[3] {
		t.Errorf("error %v; it prints:\n%s", err, out)
	}
}
