package architecture

import (
	"flag"
	"fmt"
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

var update = flag.Bool("update", false, "record additions to the public API")

const apiFile = "testdata/api.txt"

func TestPublicAPIOnlyGrows(t *testing.T) {
	now := publicAPI(t)
	recorded := strings.FieldsFunc(testenv.ReadFile(t, apiFile), func(r rune) bool { return r == '\n' || r == '\r' })
	for _, line := range recorded {
		if !slices.Contains(now, line) {
			t.Errorf("removed or changed, which breaks users' programs: %s", line)
		}
	}
	for _, line := range now {
		if strings.Contains(line, "internal/") || strings.Contains(line, "github.com/") || strings.Contains(line, hidden) {
			t.Errorf("mentions a type that is internal, unexported or another module's: %s", line)
		} else if !*update && !slices.Contains(recorded, line) {
			t.Errorf("new; if it is to stay for ever, record it with -update: %s", line)
		}
	}
	if *update && !t.Failed() {
		if err := os.WriteFile(apiFile, []byte(strings.Join(now, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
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

// publicAPI returns a sorted line for each declaration, field and method.
func publicAPI(t *testing.T) (lines []string) {
	t.Helper()
	var public []string
	for path, p := range list(t, "./...") {
		if p.isPublic() {
			public = append(public, module+path)
		}
	}
	built := list(t, append([]string{"-export"}, public...)...)
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(built[strings.TrimPrefix(path, module)].Export)
	})
	for _, path := range public {
		p, err := compiled.Import(path)
		if err != nil {
			t.Fatal(err)
		}
		a := api{pkg: p}
		for _, name := range p.Scope().Names() {
			if token.IsExported(name) {
				a.declare(p.Scope().Lookup(name))
			}
		}
		lines = append(lines, a.lines...)
	}
	slices.Sort(lines)
	return lines
}

// An api describes one package.
type api struct {
	pkg   *types.Package
	lines []string
}

func (a *api) add(format string, args ...any) {
	a.lines = append(a.lines, strings.TrimPrefix(a.pkg.Path(), module)+": "+fmt.Sprintf(format, args...))
}

func (a *api) declare(o types.Object) {
	switch o := o.(type) {
	case *types.Const:
		a.add("const %s %s = %s", o.Name(), a.spell(o.Type()), o.Val().ExactString())
	case *types.TypeName:
		a.declareType(o)
	case *types.Func:
		a.add("func %s%s", o.Name(), strings.TrimPrefix(a.spell(o.Type()), "func"))
	default:
		a.add("var %s %s", o.Name(), a.spell(o.Type()))
	}
}

func (a *api) declareType(o *types.TypeName) {
	if s, ok := o.Type().Underlying().(*types.Struct); ok {
		a.add("type %s struct", o.Name())
		for i := range s.NumFields() {
			if f := s.Field(i); f.Embedded() && f.Exported() {
				a.add("type %s embeds %s", o.Name(), a.spell(f.Type()))
			} else if f.Exported() {
				a.add("type %s field %s", o.Name(), strings.TrimSpace(f.Name()+" "+a.spell(f.Type())+" "+s.Tag(i)))
			}
		}
	} else {
		a.add("type %s %s", o.Name(), a.spell(o.Type().Underlying()))
	}
	onValue := types.NewMethodSet(o.Type())
	for method := range types.NewMethodSet(types.NewPointer(o.Type())).Methods() {
		m, receiver := method.Obj(), o.Name()
		if onValue.Lookup(a.pkg, m.Name()) == nil {
			receiver = "*" + receiver
		}
		if m.Exported() {
			a.add("type %s method (%s) %s%s", o.Name(), receiver, m.Name(), strings.TrimPrefix(a.spell(m.Type()), "func"))
		}
	}
}

// hidden marks a type that users cannot name.
const hidden = "(unexported)"

// spell leaves out the names of parameters, which can change freely.
func (a *api) spell(t types.Type) string {
	switch t := t.(type) {
	case *types.Signature:
		text := "func(" + a.spellAll(t.Params(), t.Variadic()) + ")"
		if results := a.spellAll(t.Results(), false); t.Results().Len() > 1 {
			text += " (" + results + ")"
		} else if results != "" {
			text += " " + results
		}
		return text
	case *types.Pointer:
		return "*" + a.spell(t.Elem())
	case *types.Slice:
		return "[]" + a.spell(t.Elem())
	case *types.Map:
		return "map[" + a.spell(t.Key()) + "]" + a.spell(t.Elem())
	case *types.Named:
		if o := t.Obj(); o.Pkg() != nil && !o.Exported() {
			return o.Name() + hidden
		}
	}
	return types.TypeString(t, func(p *types.Package) string {
		if p == a.pkg {
			return ""
		}
		return strings.TrimPrefix(p.Path(), module)
	})
}

func (a *api) spellAll(tuple *types.Tuple, variadic bool) string {
	var all []string
	for v := range tuple.Variables() {
		all = append(all, a.spell(v.Type()))
	}
	if last := len(all) - 1; variadic {
		all[last] = "..." + strings.TrimPrefix(all[last], "[]")
	}
	return strings.Join(all, ", ")
}
