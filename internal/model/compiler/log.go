package compiler

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

var (
	cmakeLine = regexp.MustCompile(`\bThe (?:HIP|CUDA) compiler identification is (Clang|ROCMClang|NVIDIA) (\d{1,4}(?:\.\d{1,6}){1,2})`)
	// A vendor may precede the banner. Other words make it a message about a version.
	clangLine = regexp.MustCompile(`^(?:[A-Z][\w.-]* ){0,2}clang version \d`)
)

// LogCues are the texts of which a line must hold one to be worth giving to [Log.Add].
var LogCues = []string{"clang version ", " compiler identification is ", "Cuda compilation tools"}

// A Log collects what the lines of a build log say of compilers.
type Log struct {
	configured []string // CMake's device compilers
	banners    []string // from --version or -v, of any compiler
}

// Add takes in a line, without any prefix of CMake or a CI system.
func (l *Log) Add(line []byte) {
	const longest = 400
	if len(line) > longest {
		return
	}
	if m := cmakeLine.FindSubmatch(line); m != nil {
		family := "clang "
		if string(m[1]) == "NVIDIA" {
			family = "cuda "
		}
		l.configured = Add(l.configured, []string{family + string(m[2])})
	} else if clangLine.Match(line) && !bytes.HasPrefix(line, []byte("Apple ")) {
		l.banners = Add(l.banners, Clang(line))
	} else if bytes.HasPrefix(line, []byte("Cuda ")) {
		l.banners = Add(l.banners, CUDA(line))
	}
}

// Add returns names with more, unless there are too many already.
func Add(names, more []string) []string {
	if len(names) >= most {
		return names
	}
	return Precise(append(names, more...))
}

// Names returns the device compilers of a log with kernels from clang's remarks,
// from ptxas, or both. A banner may be the host compiler's, so it must be of a kind
// that made kernels, and agree with CMake if that names one of its kind.
func (l *Log) Names(clang, ptxas bool) (names []string) {
	for family, used := range map[string]bool{"clang ": clang, "cuda ": ptxas} {
		isOther := func(name string) bool { return !used || !strings.HasPrefix(name, family) }
		configured := slices.DeleteFunc(slices.Clone(l.configured), isOther)
		names = append(names, configured...)
		for _, name := range l.banners {
			if !isOther(name) && (len(configured) == 0 || mayHave(configured, name)) {
				names = append(names, name)
			}
		}
	}
	return Precise(names)
}
