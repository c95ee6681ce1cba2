package spillstat

import (
	"flag"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spillstat/spillstat/internal/dev/scripttest"
)

var update = flag.Bool("update", false, "rewrite the expected output in scripts")

func TestMain(m *testing.M) {
	scripttest.Main(m, map[string]func(){"spillstat": scripttest.Program(Program.Main)})
}

func TestScripts(t *testing.T) { testscript.Run(t, scripttest.Params(t, *update)) }
