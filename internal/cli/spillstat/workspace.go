package spillstat

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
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
			known[name] = locate(os.DirFS(root), filepath.ToSlash(working), name)
		}
		return known[name]
	}
}

// locate tries name from the working folder, and then its ever shorter ends from the root:
// the compiler ran in a build folder, and perhaps on another machine. A name that it cannot
// find stays as it is.
func locate(root fs.FS, working, name string) string {
	exists := func(name string) bool {
		info, err := fs.Stat(root, name)
		return err == nil && !info.IsDir()
	}
	clean := path.Clean(strings.ReplaceAll(name, `\`, "/"))
	if joined := path.Join(working, clean); !path.IsAbs(clean) && exists(joined) {
		return joined
	}
	for end, more := clean, true; more; _, end, more = strings.Cut(end, "/") {
		if exists(end) {
			return end
		}
	}
	return clean
}
