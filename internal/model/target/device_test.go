package target

import (
	"strings"
	"testing"
)

func TestWhatRunsWhere(t *testing.T) {
	devices := strings.Fields("gfx906 gfx90a gfx942:xnack- gfx950:xnack+ gfx1151 gfx1170 gfx1201 gfx1250 sm_75 sm_86 sm_90 sm_100 sm_103 sm_120")
	for code, want := range map[string]string{
		"gfx9-generic": "gfx906", "gfx9-4-generic": "gfx942:xnack- gfx950:xnack+", "gfx9-4-generic:xnack+": "gfx950:xnack+",
		"gfx11-generic": "gfx1151", "gfx12-generic": "gfx1201", "gfx90a": "gfx90a",
		"sm_80": "sm_86", "sm_90a": "sm_90", "sm_100a": "sm_100", "sm_100f": "sm_100 sm_103",
		"PTX sm_90": "sm_90 sm_100 sm_103 sm_120", "PTX sm_90a": "sm_90", "PTX sm_100f": "sm_100 sm_103",
	} {
		var got []string
		for _, device := range devices {
			if ptx, isPTX := strings.CutPrefix(code, "PTX "); isPTX && CompilesPTX(ptx, device) || !isPTX && Runs(code, device) {
				got = append(got, device)
			}
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%s runs on %v, want %s", code, got, want)
		}
	}
}
