package scan

import (
	"bytes"
	"debug/elf"
	"fmt"
	"regexp"

	"github.com/spillstat/spillstat/metrics"
)

// A build that failed or was killed leaves files with nothing in them to tell their
// kind. Among other files, only the name says that one should have held kernels.

var (
	binaryName = regexp.MustCompile(`(?i)\.(o|obj|a|lib|so(\.\d+)*|dll|co|hsaco|hipfb|cubin|fatbin)$`)
	logName    = regexp.MustCompile(`(?i)(^[^.]+|\.(log(\.\d+)?|txt|out|err|output|stdout|stderr))(\.gz|\.zst)?$`)
	// In these, errors are expected: of probes that are meant to fail, and of tests.
	probeLogName = regexp.MustCompile(`^(CMake(Error|Output)\.log|config\.log|meson-log\.txt|testlog\.txt|LastTest.*\.log)$`)
)

// isBlankBinary reports whether a binary was created and never written: it is empty,
// or has zeros, or ends within its magic number.
func (p place) isBlankBinary(head []byte) bool {
	written := bytes.TrimRight(head, "\x00")
	return p.Among && len(written) <= len(elf.ELFMAG) && string(written) == elf.ELFMAG[:len(written)] && binaryName.MatchString(p.FileName())
}

func (p place) blankBinary() result {
	return p.failed(metrics.Gap{
		Input: p.Name, Cause: "the file is empty, and named like an object or a library, so kernels may be missing",
		Cure: "a killed compiler or a full disk leaves such a file; delete it and build again",
	})
}

// unknownBinary warns of an object or library in another format. It can be a sound
// one for another system.
func (p place) unknownBinary() (warnings []string) {
	if binaryName.MatchString(p.FileName()) {
		warnings = []string{p.Name + ": passed over, because it is damaged or in an unknown format"}
	}
	return warnings
}

// failedLog warns of a log that has no remark and shows a failure. It is no gap, since
// the log can be of an earlier build, or of another program.
func (p place) failedLog(gaps []metrics.Gap) (warnings []string) {
	if name := p.FileName(); len(gaps) > 0 && logName.MatchString(name) && !probeLogName.MatchString(name) {
		warnings = []string{fmt.Sprintf("%v; passed over, because the log has no remarks and may be of another build", gaps[0])}
	}
	return warnings
}
