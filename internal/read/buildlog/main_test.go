package buildlog

import (
	"runtime/debug"
	"testing"
)

// The property tests read tens of thousands of small logs and keep almost nothing. At its usual
// pace, the garbage collector would take over a third of their time.
func TestMain(m *testing.M) {
	debug.SetGCPercent(1600)
	m.Run()
}
