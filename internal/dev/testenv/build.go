package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Build builds the named programs of the module's cmd folder into dir. The calling test should
// import the packages behind them, so that a change to one voids its cached result.
func Build(dir string, programs ...string) error {
	root, err := findRoot()
	if err != nil {
		return err
	}
	// Linking is quicker without symbols and debugging information, which a panic does not need.
	args := []string{"build", "-buildvcs=false", "-ldflags=-s -w", "-o", dir}
	for _, program := range programs {
		source := filepath.Join(root, "cmd", program)
		args = append(args, source)
		// The cache of test results sees only the folders that this process opens.
		_, _ = os.ReadDir(source)
	}
	out, err := exec.Command("go", args...).CombinedOutput()
	if err != nil {
		return fmt.Errorf("cannot build %v: %w\n%s", programs, err, out)
	}
	return nil
}
