package cli

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics/scan"
)

// This file keeps -o from replacing what a command reads.

// RefuseOverwrite refuses to write over one of the inputs, or over evidence in a folder among them.
func RefuseOverwrite(output string, inputs []string) error {
	for _, input := range inputs {
		if samePath(output, input) || isUnder(output, input) && isEvidenceIn(output, input) {
			return replacesInput(output)
		}
	}
	return nil
}

func replacesInput(output string) error { return Usagef("-o %s would replace an input", output) }

// refuseClashes is for the inputs that are no arguments: the files that flags name, standard
// input, and the project's ignore lists, which matter even to a command that does not read them.
func refuseClashes(flags *pflag.FlagSet, f *config.File, s Streams) error {
	var outputs, inputs []string
	flags.VisitAll(func(flag *pflag.Flag) {
		switch placeholder, _ := pflag.UnquoteUsage(flag); {
		case flag.Name == "output":
			outputs = valuesOf(flag)
		case slices.Contains(pathPlaceholders, placeholder):
			inputs = append(inputs, valuesOf(flag)...)
		}
	})
	if f != nil {
		inputs = append(inputs, f.Name)
		lists, _ := f.Values("check", "ignore") // check itself reports a bad value
		for _, list := range lists {
			if !filepath.IsAbs(list) {
				list = filepath.Join(f.Dir, list)
			}
			inputs = append(inputs, list)
		}
	}
	for _, output := range outputs {
		if isOpenAs(output, s.In) || slices.ContainsFunc(inputs, func(input string) bool { return samePath(output, input) }) {
			return replacesInput(output)
		}
	}
	return nil
}

func valuesOf(flag *pflag.Flag) []string {
	if list, ok := flag.Value.(interface{ GetSlice() []string }); ok {
		return list.GetSlice()
	}
	return []string{flag.Value.String()}
}

// samePath reports whether a and b are one file, or will be once it is created.
func samePath(a, b string) bool {
	if a == "" || b == "" || a == "-" {
		return false
	}
	return sameFile(a, b) || filepath.Base(a) == filepath.Base(b) && sameFile(filepath.Dir(a), filepath.Dir(b))
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// isOpenAs reports whether stream reads the regular file at path.
func isOpenAs(path string, stream any) bool {
	f, ok := stream.(*os.File)
	if !ok {
		return false
	}
	open, openErr := f.Stat()
	named, namedErr := os.Stat(path)
	return openErr == nil && namedErr == nil && open.Mode().IsRegular() && os.SameFile(open, named)
}

// isUnder reports whether path is a regular file somewhere below the folder.
func isUnder(path, folder string) bool {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	for dir := filepath.Dir(path); !sameFile(dir, folder); dir += "/.." {
		if _, err := os.Stat(dir + "/.."); err != nil || sameFile(dir, dir+"/..") {
			return false
		}
	}
	return true
}

// isEvidenceIn reports whether reading the folder takes results from the file at path. An earlier
// verdict does not count, so that a command which writes into its input folder can run again.
func isEvidenceIn(path, folder string) bool {
	held := scan.File(path)
	if len(held.Kernels) == 0 {
		return len(held.Timings) > 0 || slices.ContainsFunc(held.Tests, func(t junit.Test) bool { return !strings.HasPrefix(t.Suite, "spillstat ") })
	}
	if !isJSON(path) {
		return true
	}
	// A stored report is passed over where the build itself lies beside it.
	others := files.Under(folder)
	return !slices.ContainsFunc(others, func(f files.File) bool { return !isJSON(f.Path) && len(scan.File(f.Path).Kernels) > 0 })
}

func isJSON(path string) bool { return strings.Contains(strings.ToLower(filepath.Base(path)), ".json") }
