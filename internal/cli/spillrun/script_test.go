//go:build linux

package spillrun

import (
	"flag"
	"testing"

	"github.com/spillstat/spillstat/internal/cli/spillstat"
	"github.com/spillstat/spillstat/internal/dev/scripttest"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts")

func TestMain(m *testing.M) {
	scripttest.Main(m, map[string]func(){
		"spillrun":  scripttest.Program(Main),
		"spillstat": scripttest.Program(spillstat.Program.Main),
	})
}

func TestScripts(t *testing.T) {
	runScripts(t, "script", map[string]string{"LD_LIBRARY_PATH": withoutHIP(t)})
}
