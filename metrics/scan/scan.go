// Package scan reads any input that spillstat supports into a report.
//
// The kind of an input comes from its content, never its name. It can be a clang
// build log or a stored report, in UTF-8 or UTF-16, plain or compressed with gzip
// or zstd.
//
// Nothing here returns an error. Whatever goes wrong is a gap in the report,
// beside the kernels that could be read, so a caller cannot take an unreadable
// or empty input for a clean one without ignoring [report.Report.Gaps].
package scan

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/spillstat/spillstat/internal/textenc"
	"github.com/spillstat/spillstat/metrics"
	"github.com/spillstat/spillstat/metrics/remark"
	"github.com/spillstat/spillstat/report"
)

const (
	giveALog = "give the log of a build with -Rpass-analysis=kernel-resource-usage, or a stored report"
	noRemark = "compile with -Rpass-analysis=kernel-resource-usage and capture stderr too (2>&1); " +
		"cached or up-to-date builds print nothing, so rebuild from clean without a compiler cache"
)

// File reads the input at path.
func File(path string) *report.Report {
	f, err := os.Open(path)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return unreadable(metrics.Gap{Input: path, Cause: "cannot open: " + err.Error()})
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return unreadable(metrics.Gap{Input: path, Cause: "this is a folder", Cure: giveALog})
	}
	return Read(f, path)
}

// Read reads an input from r. The name is used in gaps only.
func Read(r io.Reader, name string) *report.Report { return read(r, name, 0) }

func read(r io.Reader, name string, depth int) *report.Report {
	raw := bufio.NewReaderSize(&stickyReader{r: r}, headSize)
	head, _ := raw.Peek(headSize)
	if open := decompressorFor(head); open != nil {
		return readCompressed(open, raw, name, depth)
	}
	if kind := binaryKind(head); kind != "" {
		return unreadable(metrics.Gap{Input: name, Cause: "this is " + kind + ", which spillstat does not read", Cure: giveALog})
	}

	text := bufio.NewReaderSize(&stickyReader{r: textenc.Decode(raw)}, headSize)
	head, _ = text.Peek(headSize)
	if isJSON(head) {
		return readReport(text, name)
	}
	empty := len(head) == 0
	log := remark.Read(text, name)
	if len(log.Kernels) == 0 && len(log.Gaps) == 0 {
		gap := metrics.Gap{Input: name, Cause: "no kernels found: the log has no resource remarks", Cure: noRemark}
		if empty {
			gap.Cause = "no kernels found: the log is empty"
		}
		return unreadable(gap)
	}
	return &report.Report{Kernels: log.Kernels, Gaps: log.Gaps}
}

func readReport(r io.Reader, name string) *report.Report {
	stored, err := report.Read(r, name)
	if err != nil {
		gap := metrics.Gap{Input: name, Cause: err.Error()}
		errors.As(err, &gap)
		return unreadable(gap)
	}
	for i, gap := range stored.Gaps {
		stored.Gaps[i] = metrics.Gap{Input: name, Cause: gap.Error(), Cure: gap.Cure}
	}
	if len(stored.Kernels) == 0 {
		stored.Gaps = append(stored.Gaps, metrics.Gap{Input: name, Cause: "no kernels found: the report lists none", Cure: giveALog})
	}
	return stored
}

func unreadable(gap metrics.Gap) *report.Report {
	return &report.Report{Gaps: []metrics.Gap{gap}}
}

// A stickyReader repeats its first error. bufio hands an error out only once,
// and one that a Peek has met must not turn into a clean end.
type stickyReader struct {
	r   io.Reader
	err error
}

func (s *stickyReader) Read(p []byte) (n int, err error) {
	if s.err == nil {
		n, s.err = s.r.Read(p)
	}
	return n, s.err
}
