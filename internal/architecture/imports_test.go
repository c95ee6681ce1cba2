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

// The groups of docs/develop/architecture.md.
var (
	model     = strings.Fields("metrics demangle internal/target")
	documents = strings.Fields("report junit") // a model, and its format too
	readers   = strings.Fields("metrics/remark metrics/amdgpu metrics/nvidia metrics/scan internal/input internal/container internal/ptxas internal/filekind")
	core      = strings.Fields("internal/gate diff internal/pairing")
	judges    = slices.Concat(core, strings.Fields("ignorelist internal/sum internal/listing internal/triage internal/upkeep internal/provenance"))
	renderers = strings.Fields("internal/render internal/page")
	commands  = strings.Fields("internal/cli internal/command internal/config")
	runner    = strings.Fields(`internal/runcli internal/runner internal/manifest internal/tensor internal/backend internal/rocm internal/gpu
		internal/gpuview internal/telemetry internal/job internal/supervise internal/lane internal/validate internal/probe internal/toolchain`)
	forTests = strings.Fields("internal/testenv internal/scripttest internal/logsim internal/gpusim testing")
)

func TestImportsRunOneWay(t *testing.T) {
	all := list(t, "./...")
	for _, rule := range []struct {
		why       string
		from, not []string
	}{
		{"the model depends on nothing above it", model, slices.Concat(documents, readers, judges, renderers, commands, runner)},
		{"a document picks no reader", documents, readers},
		{"readers know no limits", slices.Concat(documents, readers), slices.Concat(judges, renderers, commands, runner)},
		{"judges know no file formats or renderers", judges, slices.Concat(readers, renderers, commands, runner)},
		{"renderers only print what they are given", renderers, slices.Concat(readers, commands, runner)},
		{"the runner does not go through spillstat's commands", runner, []string{"internal/cli"}},
		{"no binary holds test code", []string{"cmd/spillstat", "cmd/spillrun"}, forTests},
	} {
		for _, path := range slices.Concat(rule.from, rule.not) {
			if all[path] == nil {
				t.Fatalf("there is no package %s", path)
			}
		}
		for _, from := range rule.from {
			for _, dep := range all[from].Deps {
				if slices.Contains(rule.not, dep) {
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
		why  string
		from []string
		not  string // packages, and names in packages
	}{
		{"the gate and diff know no file formats", core, `os io json xml csv toml jsondoc xmltok textenc report.Read ignorelist.Parse ignorelist.Options
			junit.Read junit.Reader junit.Write junit.Merge junit.Converter`},
		{"renderers decide nothing", renderers, `os exec git gate.Check gate.Policy gate.JudgeDiff diff.Compare diff.Options diff.Defaults
			report.Read junit.Read ignorelist.Parse ignorelist.Sync upkeep.Begin upkeep.Lint`},
	} {
		banned := strings.Fields(rule.not)
		for _, from := range rule.from {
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
			if slices.Contains(runner, path) || strings.Contains(path, "purego") || path == "plugin" {
				t.Errorf("%s: spillstat reaches %s", system, path)
			}
			// These two use package net for its types of address, in parts that spillstat never calls.
			if slices.Contains(p.Imports, "net") && path != "github.com/spf13/pflag" && path != "golang.org/x/sys/windows" {
				t.Errorf("%s: spillstat reaches net through %s", system, path)
			}
		}
	}
}
