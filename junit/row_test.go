package junit

import (
	"strings"
	"testing"
)

func TestRowsInACILog(t *testing.T) {
	const row, message = "ROCKE_RESULT|c|t|1|[x] died at 09:47:05 today|logic", "[x] died at 09:47:05 today"
	for system, line := range map[string]string{
		"GitHub":      "\ufeff2026-01-21T09:47:05.0942700Z " + row,
		"gh run view": "build\tRun tests\t2026-01-21T09:47:05.0942700Z " + row,
		"GitLab":      "2026-01-21T09:47:05.094270Z 01O \x1b[0K\x1b[31;1m" + row + "\x1b[0;m\r",
		"Jenkins":     "[2026-01-21T09:47:05.094Z] \x1b[8mha:AAAA\x1b[0m" + row,
		"a clock":     "09:47:05  " + row,
		"Docker":      "#12 3.456 " + row,
		"Compose":     "tests-1  | " + row,
		"CTest":       "7: " + row,
	} {
		tests, _, notes := readAll("starting\n" + line + "\n")
		if len(tests) != 1 || tests[0].Name != "t" || tests[0].Message != message || notes.Gaps != nil {
			t.Errorf("%s: got %+v and gaps %v", system, tests, notes.Gaps)
		}
	}
	if rows := (Converter{}).Rows(strings.NewReader("+ echo "+row+"\n"), "in"); rows[0].Subtest != "malformed-row" {
		t.Errorf("a row behind other text gives %v", rows)
	}
}
