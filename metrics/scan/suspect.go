package scan

import (
	"bytes"
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/read/buildlog"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/metrics"
)

// Among other files, a log with no kernel may be that of a job which died before it compiled
// any. It may also be some other program's. The names of the files around it decide.

var (
	// logName matches what only a program's output is called. PBS and Grid Engine add a job's number.
	logName = regexp.MustCompile(`(?i)(^|\.)(log(\.\d+)?|out|err|output|stdout|stderr|[oe]\d+)$`)
	// textName matches what may be a log, or as well a script or prose.
	textName  = regexp.MustCompile(`(?i)^[^.]+$|\.txt$`)
	buildName = regexp.MustCompile(`(?i)build|job|console|output|log`)
	proseName = regexp.MustCompile(`(?i)^(readme|notes|news|faq|install|change(s|log)|contributing|troubleshooting|CMakeLists|(GNU)?makefile)(\.txt)?$|^(COMMIT_EDIT|MERGE_)MSG$|^(PKG-INFO|METADATA)$`)
	// CTest, Meson and Automake keep there all that the tests printed.
	testOutputName = regexp.MustCompile(`^(testlog\.txt|test-suite\.log|LastTest.*\.log)$`)
	// A good build leaves these empty, as CMake's ExternalProject and vcpkg do for each quiet step.
	quietLogName = regexp.MustCompile(`(?i)(err(ors?)?|warn(ings?)?|-out)\.(log|out)$`)
)

// A suspect is such a log. Once the whole input is read, it becomes a gap or is passed over.
type suspect struct {
	gap    metrics.Gap
	ending string // it is a gap if a log with this ending gave kernels
	always bool   // it is a gap unless the input is of tests alone
}

func (p place) ending() string { return strings.ToLower(path.Ext(p.FileName())) }

// isTestLog reports whether the name is that of a log of tests, whose failures say nothing of the build.
func (p place) isTestLog() bool {
	name := strings.ToLower(p.FileName())
	return strings.Contains(strings.ReplaceAll(name, "latest", ""), "test") && !strings.Contains(name, "build")
}

// failedLog is for text that has no remark, and may show a failure.
func (p place) failedLog(log *buildlog.Log, head []byte) result {
	name := p.FileName()
	isText := textName.MatchString(name) && !proseName.MatchString(name) && !bytes.HasPrefix(head, []byte("#!"))
	if len(log.Gaps) == 0 || !logName.MatchString(name) && !isText || testOutputName.MatchString(name) || p.isTestLog() && !log.Compiles {
		return result{}
	}
	s := suspect{gap: log.Gaps[0], ending: p.ending(), always: log.Compiles || logName.MatchString(name) || buildName.MatchString(name)}
	s.gap.Cure += "; if the log is of another build, move it out of the input"
	return result{suspects: []suspect{s}}
}

// lostLog is for a file whose content is not there. Beside binaries alone, a log is no evidence.
func (p place) lostLog(why string) result {
	if quietLogName.MatchString(p.FileName()) || p.isTestLog() {
		return result{}
	}
	gap := metrics.Gap{
		Input: p.Name, Cause: why + ", and other logs hold kernels, so some may be missing",
		Cure: "a job that was killed or found nothing to build leaves such a log; build again from clean, or move it out of the input",
	}
	return result{suspects: []suspect{{gap: gap, ending: p.ending()}}}
}

// passedOver is for what the walk could not read, such as a link to nothing.
func (p place) passedOver(why string) result {
	r := p.nothing(why, giveAnInput)
	switch {
	case filekind.PromiseOf(p.FileName()) == filekind.Data:
		r.add(p.lostReport(errors.New(why)))
	case p.ending() != "":
		r.add(p.lostLog(why))
	}
	return r
}

// settleSuspects makes gaps of the suspects of a whole input.
func (r *result) settleSuspects() {
	onlyTests := len(r.groups) == 0 && len(r.tests) > 0
	for _, s := range r.suspects {
		if s.always && !onlyTests || slices.Contains(r.logEndings, s.ending) {
			r.gaps = append(r.gaps, s.gap)
		}
	}
}
