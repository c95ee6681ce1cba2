//go:build linux

package manual

import (
	"path/filepath"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

// coveredBy names, for a page whose spillrun commands are too costly to run twice, the script
// that runs them and checks their output.
var coveredBy = map[string]string{
	"judge-a-patch.md": "internal/cli/spillrun/testdata/project/horner.txtar",
}

// lookUp is a spillrun that ends with the status that $covering expects of the same command.
// The script may add only further output files.
const lookUp = `
spillrun() {
  local verb status command
  while read -r verb status command; do
    if [[ $verb == exits && ($command == "spillrun $*" || $command == "spillrun $* -o "*) ]]; then return "$status"; fi
  done <"$covering"
  echo "$covering does not run: spillrun $*"
  return 99
}
`

// standIns returns the shell functions that replace programs on a page.
func standIns(t *testing.T, page string) string {
	t.Helper()
	script, covered := coveredBy[page]
	if !covered {
		return ""
	}
	return "covering=" + quote(filepath.Join(testenv.Root(t), script)) + lookUp
}
