// Package testenv finds the data and programs that tests need, and skips a test
// that must do without.
package testenv

import (
	"encoding/csv"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Root returns the folder that holds go.mod.
func Root(tb testing.TB) string {
	tb.Helper()
	dir, err := findRoot()
	if err != nil {
		tb.Fatal(err)
	}
	return dir
}

func findRoot() (string, error) {
	dir, err := os.Getwd()
	if err != nil {
		return "", err
	}
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir, nil
		}
		if dir == filepath.Dir(dir) {
			return "", errors.New("no go.mod above the working folder")
		}
		dir = filepath.Dir(dir)
	}
}

// Sample returns the content of a file under the module's testdata folder.
func Sample(tb testing.TB, name string) string {
	tb.Helper()
	return ReadFile(tb, filepath.Join(Root(tb), "testdata", name))
}

// ReadFile returns the content of a file that must exist.
func ReadFile(tb testing.TB, path string) string {
	tb.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	return string(data)
}

// Shared returns the paths that match a pattern under ../shared, the third-party
// data beside the checkout. .ci/run cannot provide that folder, so its absence skips,
// unless .ci/run found it and said so in SPILLSTAT_TEST_SHARED.
func Shared(tb testing.TB, pattern string) []string {
	tb.Helper()
	dir := filepath.Join(Root(tb), "..", "shared")
	if _, err := os.Stat(dir); err != nil {
		if os.Getenv("SPILLSTAT_TEST_SHARED") != "" {
			tb.Fatalf(".ci/run found ../shared, and this test does not: %v", err)
		}
		tb.Skip("needs the real-world data in ../shared")
	}
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	if err != nil || len(paths) == 0 {
		tb.Fatalf("nothing in ../shared matches %s (%v)", pattern, err)
	}
	return paths
}

// Program returns the path of a program that .ci/run installs. If it is absent,
// the test fails when CI=true and skips otherwise.
func Program(tb testing.TB, name string) string {
	tb.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		missing(tb, name+" on PATH", true)
	}
	return path
}

// Library returns the path of a library from a Debian package. inCI says whether
// .ci/run installs it.
func Library(tb testing.TB, file, debianPackage string, inCI bool) string {
	tb.Helper()
	paths, _ := filepath.Glob("/usr/lib/*-linux-gnu/" + file)
	if len(paths) == 0 {
		missing(tb, "Debian 12's package "+debianPackage, inCI)
	}
	return paths[0]
}

func missing(tb testing.TB, what string, inCI bool) {
	tb.Helper()
	if inCI && os.Getenv("CI") == "true" {
		tb.Fatalf("needs %s, which .ci/run should have installed", what)
	}
	tb.Skip("needs " + what)
}

// Table returns the rows of a tab-separated file, each keyed by column name.
func Table(tb testing.TB, path string) []map[string]string {
	tb.Helper()
	f, err := os.Open(path)
	if err != nil {
		tb.Fatal(err)
	}
	defer f.Close()
	r := csv.NewReader(f)
	r.Comma = '\t'
	records, err := r.ReadAll()
	if err != nil {
		tb.Fatal(err)
	}
	var rows []map[string]string
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}
