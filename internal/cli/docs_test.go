package cli

import (
	"bytes"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/testenv"
)

// Each console block of the manual shows what its command really prints.
func TestDocsShowRealOutput(t *testing.T) {
	t.Chdir(testenv.Root(t))
	t.Setenv("COLUMNS", "")
	block := regexp.MustCompile("(?s)```console\n\\$ (?:go run ./cmd/)?spillstat ([^\n]*)\n(.*?)```")
	pages, _ := filepath.Glob("docs/*.md")
	blocks := 0
	for _, page := range append(pages, "README.md") {
		for _, match := range block.FindAllStringSubmatch(testenv.ReadFile(t, page), -1) {
			blocks++
			var out bytes.Buffer
			Main(strings.Fields(match[1]), Streams{Out: &out, Err: &out})
			if diff := cmp.Diff(match[2], out.String()); diff != "" {
				t.Errorf("%s: spillstat %s (-shown +printed):\n%s", page, match[1], diff)
			}
		}
	}
	if blocks < 2 {
		t.Errorf("found only %d blocks", blocks)
	}
}
