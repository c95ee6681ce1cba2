package architecture

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

const module = "github.com/spillstat/spillstat/"

// A pkg is what go list says of a package. The module's own paths lack its prefix.
type pkg struct {
	ImportPath, Dir, Export string
	GoFiles, XTestGoFiles   []string
	Imports, Deps           []string
	own                     bool
}

func (p *pkg) isPublic() bool {
	return p.own && !strings.HasPrefix(p.ImportPath, "cmd/") && !strings.HasPrefix(p.ImportPath, "internal/") && len(p.GoFiles) > 0
}

// list returns the packages that args name, and all that they import.
func list(t *testing.T, args ...string) map[string]*pkg {
	t.Helper()
	cmd := exec.Command("go", append([]string{"list", "-deps", "-json=ImportPath,Dir,Export,GoFiles,XTestGoFiles,Imports,Deps"}, args...)...)
	cmd.Dir, cmd.Stderr = testenv.Root(t), t.Output()
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	all := map[string]*pkg{}
	for decoder := json.NewDecoder(bytes.NewReader(out)); decoder.More(); {
		p := new(pkg)
		if err := decoder.Decode(p); err != nil {
			t.Fatal(err)
		}
		for _, paths := range [][]string{p.Imports, p.Deps} {
			for i := range paths {
				paths[i] = strings.TrimPrefix(paths[i], module)
			}
		}
		if p.ImportPath, p.own = strings.CutPrefix(p.ImportPath, module); p.own {
			// The cache of test results sees only the folders that this process opens.
			_, _ = os.ReadDir(p.Dir)
			_, _ = os.ReadDir(filepath.Dir(p.Dir))
		}
		all[p.ImportPath] = p
	}
	return all
}
