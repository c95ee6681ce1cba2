package architecture

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// mayImport gives, for each group, the other groups that it may import.
var mayImport = map[string]string{
	"base":   "",
	"model":  "base",
	"repo":   "base model",
	"code":   "base model",
	"read":   "base model repo code",
	"judge":  "base model repo",
	"render": "base model repo code judge",
	"run":    "base model repo code read judge render",
	"cli":    "base model repo code read judge render run",
	"dev":    "base model repo code read judge render run cli",
}

// groupsOutside gives the group of each package outside internal/, whose path does not show it.
var groupsOutside = map[string]string{
	"metrics": "model", "demangle": "model", "report": "model", "junit": "model",
	"metrics/scan": "read", "metrics/remark": "read", "metrics/amdgpu": "read", "metrics/nvidia": "read",
	"diff": "judge", "ignorelist": "judge",
	"cmd/spillstat": "cli", "cmd/spillrun": "cli",
}

// groupOf returns the group of one of the module's packages, or "" for any other.
func groupOf(path string) string {
	below, isInternal := strings.CutPrefix(path, "internal/")
	if !isInternal {
		return groupsOutside[path]
	}
	group, _, _ := strings.Cut(below, "/")
	return group
}

func TestImportsRunOneWay(t *testing.T) {
	all := list(t, "./...")
	for path, p := range all {
		if !p.own {
			continue
		}
		group := groupOf(path)
		allowed, known := mayImport[group]
		if !known {
			t.Errorf("%s is in no group", path)
		}
		for _, imported := range p.Imports {
			other := groupOf(imported)
			if all[imported] != nil && all[imported].own && other != group && !slices.Contains(strings.Fields(allowed), other) {
				t.Errorf("%s imports %s, but the group %s may not import %s", path, imported, group, other)
			}
		}
	}
}

// within returns the module's packages that are named, or are in a group that is named.
func within(t *testing.T, all map[string]*pkg, names string) (paths []string) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		before := len(paths)
		for path, p := range all {
			if path == name || p.own && groupOf(path) == name {
				paths = append(paths, path)
			}
		}
		if len(paths) == before {
			t.Fatalf("there is no package or group %s", name)
		}
	}
	return paths
}

func TestWhatTheGroupsAllowAndWeDoNot(t *testing.T) {
	all := list(t, "./...")
	for _, rule := range []struct{ why, from, not string }{
		{"kernels know nothing of the documents that hold them", "metrics demangle internal/model/target", "report junit"},
		{"readers know no limits", "read report junit", "internal/model/rule"},
		{"only commands and the runner read the configuration", "repo read judge render", "internal/model/config"},
		{"the runner does not go through spillstat's commands", "cmd/spillrun", "internal/cli/spillstat"},
		{"no binary holds test code", "cmd/spillstat cmd/spillrun", "dev testing"},
	} {
		banned := within(t, all, rule.not)
		for _, from := range within(t, all, rule.from) {
			for _, dep := range all[from].Deps {
				if slices.Contains(banned, dep) {
					t.Errorf("%s reaches %s, but %s", from, dep, rule.why)
				}
			}
		}
	}
}

// Some packages hold both data and the code that reads or judges it, so there the
// imports alone say too little.
func TestEachSideUsesOnlyTheOthersData(t *testing.T) {
	all := list(t, "./...")
	for _, rule := range []struct {
		why, from string
		not       string // packages, and names in packages
	}{
		{"the gate and diff know no file formats", "internal/judge/gate internal/judge/pairing diff", `os io json xml csv toml jsondoc xmltok textenc report.Read ignorelist.Parse ignorelist.Options
			junit.Read junit.Reader junit.Write junit.Merge junit.Converter`},
		{"renderers decide nothing", "render", `os exec git gate.Check gate.Policy gate.JudgeDiff diff.Compare diff.Options diff.Defaults
			report.Read junit.Read ignorelist.Parse ignorelist.Sync listedit.Begin listedit.Lint`},
	} {
		banned := strings.Fields(rule.not)
		for _, from := range within(t, all, rule.from) {
			for _, name := range all[from].GoFiles {
				positions := token.NewFileSet()
				file, err := parser.ParseFile(positions, filepath.Join(all[from].Dir, name), nil, 0)
				if err != nil {
					t.Fatal(err)
				}
				for node := range ast.Preorder(file) {
					if s, ok := node.(*ast.SelectorExpr); ok {
						// A name that the file itself declares has an object.
						if x, ok := s.X.(*ast.Ident); ok && x.Obj == nil && (slices.Contains(banned, x.Name) || slices.Contains(banned, x.Name+"."+s.Sel.Name)) {
							t.Errorf("%s uses %s.%s, but %s", positions.Position(s.Pos()), x.Name, s.Sel.Name, rule.why)
						}
					}
				}
			}
		}
	}
}

func TestSpillstatIsStaticAndOffline(t *testing.T) {
	t.Setenv("CGO_ENABLED", "0")
	for _, system := range []string{"linux", "darwin", "windows"} {
		t.Setenv("GOOS", system)
		for path, p := range list(t, "./cmd/spillstat") {
			if p.own && groupOf(path) == "run" || path == "internal/cli/spillrun" || strings.Contains(path, "purego") || path == "plugin" {
				t.Errorf("%s: spillstat reaches %s", system, path)
			}
			// These two use package net for its types of address, in parts that spillstat never calls.
			if slices.Contains(p.Imports, "net") && path != "github.com/spf13/pflag" && path != "golang.org/x/sys/windows" {
				t.Errorf("%s: spillstat reaches net through %s", system, path)
			}
		}
	}
}
