//go:build linux

package process

import (
	"cmp"
	"fmt"
	"iter"
	"os/exec"
	"regexp"
	"strings"
)

// Shell returns the arguments that run a user's script with bash. The first command of it that
// fails, in a pipe too, is its end.
func Shell(script string) []string {
	// It is sought here, since a lane may have a PATH of its own. If it is absent, Run says so.
	bash, _ := exec.LookPath("bash")
	return []string{cmp.Or(bash, "bash"), "-e", "-o", "pipefail", "-c", script}
}

var errorLine = regexp.MustCompile(`(?i)error\b|fatal|not found|no such|no module|cannot `)

// TellingLine returns the start of the first line of a command's output that looks like an error, or
// else of the last.
func TellingLine(lines iter.Seq[string]) (telling string) {
	const mostRunes = 160
	for line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		telling = strings.TrimSpace(line)
		if errorLine.MatchString(telling) {
			break
		}
	}
	return fmt.Sprintf("%.*s", mostRunes, strings.ToValidUTF8(telling, ""))
}
