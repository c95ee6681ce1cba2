package scan

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// Among other files, a log with no kernel may be that of a job which died before it compiled
// any. It may also be some other program's. The names of the files around it decide.

var (
	logName = regexp.MustCompile(`(?i)(^[^.]+|\.(log(\.\d+)?|txt|out|err|output|stdout|stderr))$`)
	// In these, errors are expected: of probes that are meant to fail, and of tests.
	probeLogName = regexp.MustCompile(`^(CMake(Error|Output)\.log|config\.log|meson-log\.txt|testlog\.txt|LastTest.*\.log)$`)
	// A good build leaves these empty, as CMake's ExternalProject and vcpkg do for each quiet step.
	quietLogName = regexp.MustCompile(`(?i)(err(ors?)?|warn(ings?)?|-out)\.log$`)
)

const logEnding = ".log"

// A suspect is such a log. It becomes a gap or a warning once the whole input is read.
type suspect struct {
	gap     metrics.Gap
	warning string
	ending  string // it is a gap if a log with this ending gave kernels
	always  bool   // it is a gap if anything gave kernels
}

func (p place) ending() string { return strings.ToLower(path.Ext(p.FileName())) }

// isTestLog reports whether the name is that of a log of tests, whose failures say nothing of the build.
func (p place) isTestLog() bool {
	name := strings.ToLower(p.FileName())
	return strings.Contains(strings.ReplaceAll(name, "latest", ""), "test") && !strings.Contains(name, "build")
}

// failedLog is for a log that has no remark and shows a failure.
func (p place) failedLog(gaps []metrics.Gap) result {
	name := p.FileName()
	if len(gaps) == 0 || !logName.MatchString(name) || probeLogName.MatchString(name) {
		return result{}
	}
	s := suspect{gap: gaps[0], ending: p.ending(), always: p.ending() == logEnding}
	s.warning = fmt.Sprintf("%v; passed over, because the log has no remarks and may be of another build", s.gap)
	s.gap.Cure += "; if the log is of another build, move it out of the input"
	if p.isTestLog() {
		return result{warnings: []string{s.warning}}
	}
	return result{suspects: []suspect{s}}
}

// lostLog is for a file whose content is not there. Beside binaries alone, a log is no evidence.
func (p place) lostLog(why string) result {
	warning := p.Name + ": passed over, because " + why
	switch {
	case p.ending() != logEnding:
		return result{}
	case quietLogName.MatchString(p.FileName()) || p.isTestLog():
		return result{warnings: []string{warning}}
	}
	gap := metrics.Gap{
		Input: p.Name, Cause: why + ", and other logs hold kernels, so some may be missing",
		Cure: "a job that was killed or found nothing to build leaves such a log; build again from clean, or move it out of the input",
	}
	return result{suspects: []suspect{{gap: gap, warning: warning, ending: logEnding}}}
}

// passedOver is for what the walk could not read, such as a link to nothing.
func (p place) passedOver(why string) result {
	if lost := p.lostLog(why); p.Among && len(lost.suspects) > 0 {
		return lost
	}
	return p.unread(why)
}

// settleSuspects makes a gap or a warning of each suspect of a whole input.
func (r *result) settleSuspects() {
	for _, s := range r.suspects {
		if s.always && len(r.groups) > 0 || slices.Contains(r.logEndings, s.ending) {
			r.gaps = append(r.gaps, s.gap)
		} else {
			r.add(result{warnings: []string{s.warning}})
		}
	}
	if len(r.tests) > 0 {
		r.gaps = append(r.gaps, r.spoilt...)
	}
}
