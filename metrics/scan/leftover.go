package scan

import (
	"bytes"
	"debug/elf"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
)

// Among other files, one that gave no evidence is passed over, unless its name says that it
// should have given some.

var (
	logName = regexp.MustCompile(`(?i)(^[^.]+|\.(log(\.\d+)?|txt|out|err|output|stdout|stderr))$`)
	// In these, errors are expected: of probes that are meant to fail, and of tests.
	probeLogName = regexp.MustCompile(`^(CMake(Error|Output)\.log|config\.log|meson-log\.txt|testlog\.txt|LastTest.*\.log)$`)
	linkerScript = regexp.MustCompile(`\b(GROUP|INPUT|OUTPUT_FORMAT)\s*\(`)
)

// leftover returns what a file without evidence, among others, means for their result.
func (p place) leftover(head []byte) result {
	if gap, ok := p.Unpackable(); ok {
		return p.failed(gap)
	}
	promise := filekind.PromiseOf(p.FileName())
	isCode := promise == filekind.HostCode || promise == filekind.GPUCode
	switch {
	case isCode && bytes.HasPrefix([]byte(elf.ELFMAG), bytes.TrimRight(head, "\x00")):
		return p.failed(metrics.Gap{
			Input: p.Name, Cause: "the file is empty, and named like an object or a library, so kernels may be missing",
			Cure: "a killed compiler or a full disk leaves such a file; delete it and build again",
		})
	case promise == filekind.GPUCode:
		return p.failed(walk.ErrNotGPUCode)
	case isCode && !linkerScript.Match(head): // it can be a sound one for another system
		return p.unread("it is damaged or in an unknown format")
	case filekind.WasToBeAReport(p.FileName(), head):
		return p.asStored(p.failed(errors.New("the file is empty or cut short, and may have been a stored report")))
	case len(head) == 0 && strings.HasSuffix(p.FileName(), ".log"):
		return p.unread("it is empty")
	}
	return result{}
}

// failedLog warns of a log that has no remark and shows a failure. It is no gap, since
// the log can be of an earlier build, or of another program.
func (p place) failedLog(gaps []metrics.Gap) (warnings []string) {
	if name := p.FileName(); len(gaps) > 0 && logName.MatchString(name) && !probeLogName.MatchString(name) {
		warnings = []string{fmt.Sprintf("%v; passed over, because the log has no remarks and may be of another build", gaps[0])}
	}
	return warnings
}
