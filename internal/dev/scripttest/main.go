package scripttest

import (
	"errors"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spillstat/spillstat/internal/cli"
	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// Program turns a program's Main into an entry for [Main].
func Program(main func(args []string, s cli.Streams) int) func() {
	return func() { os.Exit(main(os.Args[1:], cli.Streams{In: os.Stdin, Out: os.Stdout, Err: os.Stderr})) }
}

// Main runs a package's tests with the programs on PATH. It builds the real ones, because the
// scripts start thousands of processes and a test binary takes twice as long to start. Under
// -cover or -race the test binary stands in for them, since only it is instrumented.
func Main(m *testing.M, programs map[string]func()) {
	if isInstrumented() {
		testscript.Main(m, programs)
		return
	}
	dir, err := os.MkdirTemp("", "programs")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	buildErr := testenv.Build(dir, slices.Sorted(maps.Keys(programs))...)
	pathErr := os.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	if err := errors.Join(buildErr, pathErr); err != nil {
		panic(err)
	}
	m.Run()
}

func isInstrumented() bool {
	info, ok := debug.ReadBuildInfo()
	hasRaceDetector := ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
	return hasRaceDetector || testing.CoverMode() != ""
}
