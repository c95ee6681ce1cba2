package architecture

import (
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func goPage(t *testing.T) string {
	t.Helper()
	return strings.ReplaceAll(testenv.ReadFile(t, "../../../docs/develop/go.md"), "\r", "")
}

var (
	// shownName matches `Read`, `Scanner.Decode` and `metrics.All()`.
	shownName  = regexp.MustCompile("`(?:([a-z]+)\\.)?([A-Z]\\w*(?:\\.[A-Z]\\w*)?)(?:\\(\\))?`")
	packageRow = regexp.MustCompile("^\\| `([a-z/]+)` \\|")
)

// A name in a package's row must be of that package, and so must one that has it in front.
func TestTheManualsNamesExist(t *testing.T) {
	public := publicPackages(t)
	rows, names := 0, 0
	for line := range strings.Lines(goPage(t)) {
		row := packageRow.FindStringSubmatch(line)
		if row != nil {
			rows++
		}
		for _, shown := range shownName.FindAllStringSubmatch(line, -1) {
			names++
			found := slices.ContainsFunc(public, func(p *types.Package) bool {
				switch {
				case shown[1] != "":
					return p.Name() == shown[1] && declares(p, shown[2])
				case row != nil:
					return p.Path() == module+row[1] && declares(p, shown[2])
				}
				return declares(p, shown[2]) || hasMember(p, shown[2])
			})
			if !found {
				t.Errorf("docs/develop/go.md shows %s, which does not exist", shown[0])
			}
		}
	}
	if rows != len(public) || names < rows {
		t.Errorf("docs/develop/go.md has %d rows and %d names for %d public packages", rows, names, len(public))
	}
}

// declares reports whether p has a name such as Read or Scanner.Decode.
func declares(p *types.Package, name string) bool {
	name, member, isMember := strings.Cut(name, ".")
	object := p.Scope().Lookup(name)
	if object != nil && isMember {
		object, _, _ = types.LookupFieldOrMethod(object.Type(), true, p, member)
	}
	return object != nil
}

// hasMember reports whether an exported type of p has such a field or method.
func hasMember(p *types.Package, member string) bool {
	return slices.ContainsFunc(p.Scope().Names(), func(name string) bool {
		return token.IsExported(name) && declares(p, name+"."+member)
	})
}

// publicPackages compiles the packages that users can import.
func publicPackages(t *testing.T) (public []*types.Package) {
	t.Helper()
	var paths []string
	for path, p := range list(t, "./...") {
		if p.isPublic() {
			paths = append(paths, module+path)
		}
	}
	built := list(t, append([]string{"-export"}, paths...)...)
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(built[strings.TrimPrefix(path, module)].Export)
	})
	for _, path := range paths {
		p, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		public = append(public, p)
	}
	return public
}

func TestPublicPackagesHaveARunnableExample(t *testing.T) {
	output := regexp.MustCompile(`// (Unordered o|O)utput:`)
	for path, p := range list(t, "./...") {
		if p.isPublic() && !slices.ContainsFunc(p.XTestGoFiles, func(file string) bool {
			return output.MatchString(testenv.ReadFile(t, filepath.Join(p.Dir, file)))
		}) {
			t.Errorf("%s has none", path)
		}
	}
}
