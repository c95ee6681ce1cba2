package input

import (
	"bytes"
	"fmt"
	"io"
	"os"

	"github.com/spillstat/spillstat/internal/base/binfile"
	"github.com/spillstat/spillstat/internal/model/traffic"
	"github.com/spillstat/spillstat/internal/read/sites"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/metrics"
)

// Profiles reads paths again after [Load], and decodes only the given kernels. A kernel has no
// profile if the inputs hold none of its instructions, as with a stored report. stdin is a copy of
// standard input, or nil if none was kept. The gaps are for damaged code and line tables.
func Profiles(paths []string, stdin *io.SectionReader, kernels []*metrics.Kernel) (map[*metrics.Kernel]*traffic.Profile, []metrics.Gap) {
	return profiles(paths, stdin, kernels, nil)
}

// profiles opens only the GPU code that enter allows, or all if it is nil.
func profiles(paths []string, stdin *io.SectionReader, kernels []*metrics.Kernel, enter func(walk.Place) bool) (map[*metrics.Kernel]*traffic.Profile, []metrics.Gap) {
	if len(kernels) == 0 {
		return nil, nil
	}
	walker := sites.Walker(kernels)
	walker.Enter = enter
	var matches []sites.Match
	for _, path := range paths {
		ref, file, inGit := git.InGit(path)
		switch {
		case path == Stdin && stdin != nil:
			matches = append(matches, walker.Section(stdin, stdinName)...)
		case inGit:
			data, _ := git.Repo{Dir: "."}.File(ref, file) // Load has reported any error
			matches = append(matches, walker.Stream(bytes.NewReader(data), path)...)
		case path != Stdin && !isPipe(path):
			matches = append(matches, walker.Path(path)...)
		}
	}
	return sites.Profiles(matches)
}

// isPipe reports whether path gives its content only once.
func isPipe(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && !info.Mode().IsRegular()
}

// Hold returns a copy of standard input or of a pipe, which can then be read twice as standard
// input until release is called. For any other path it returns nil.
func Hold(path string, stdin io.Reader) (_ *io.SectionReader, release func(), _ error) {
	if path != Stdin && !isPipe(path) {
		return nil, func() {}, nil
	}
	source, name, err := Open(path, stdin)
	if err != nil {
		return nil, nil, err
	}
	defer source.Close()
	held, release, err := binfile.Spool(source, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", name, err)
	}
	return held, release, nil
}
