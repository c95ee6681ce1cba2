package junit

import (
	"regexp"
	"strings"

	"github.com/spillstat/spillstat/internal/base/xmltok"
)

// CTest's message for a failure is empty, or a word such as "Timeout". The reason is in what the
// test printed.

// keepOutput keeps the output of a case that CTest failed, whose failure comes first.
func (c *testCase) keepOutput(t *xmltok.Token) {
	const mostKept = 1 << 20 // CTest itself keeps 300 KiB
	if c.status == "fail" && c.first("failure") != nil && len(c.printed) < mostKept {
		c.printed = append(c.printed, t.Text()...)
	}
}

var (
	// colour matches how CTest spells the escape sequences that XML cannot hold.
	colour = regexp.MustCompile(`\[NON-XML-CHAR-0x1B\]\[[\d;]*m`)
	// complaint matches a line that tells of a fault, and not a name or a count such as "0 errors".
	complaint = regexp.MustCompile(`(?i)(error|failure|exception|fatal|failed|mismatch)( *:| at | in |$)|\bassert|terminate called|\b(segmentation|access) fault`)
)

// explained adds to a failure's message the output from its first complaint on, or else its last line.
func (c *testCase) explained(message string) string {
	output := strings.TrimSpace(string(c.printed))
	if output == "" {
		return message
	}
	output = colour.ReplaceAllString(output, "")
	start := 0
	for line := range strings.Lines(output) {
		if start+len(line) == len(output) || complaint.MatchString(strings.TrimSpace(line)) {
			break
		}
		start += len(line)
	}
	reason := strings.TrimSpace(output[start:])
	if message != "" && message != "Failed" {
		reason = message + ": " + reason
	}
	return strings.Clone(clipped(reason))
}
