package spillstat

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spillstat/spillstat/internal/read/source"
)

// workspaceLocator returns a function that turns a path that a compiler printed into a path
// from the root of the CI job's checkout, which is how a CI service finds a file. Outside CI,
// the working folder is the root.
func workspaceLocator() func(string) string {
	here, _ := os.Getwd()
	root := cmp.Or(os.Getenv("GITHUB_WORKSPACE"), os.Getenv("CI_PROJECT_DIR"), here)
	working, _ := filepath.Rel(root, here)
	known := map[string]string{}
	return func(name string) string {
		if known[name] == "" {
			known[name] = source.Locate(os.DirFS(root), filepath.ToSlash(working), name)
		}
		return known[name]
	}
}
