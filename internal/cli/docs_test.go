package cli

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spillstat/spillstat/internal/command"
	"github.com/spillstat/spillstat/internal/testenv"
)

// Each console block of the manual shows what its commands really print. A page
// starts in a fresh copy of the samples.
func TestDocsShowRealOutput(t *testing.T) {
	root := testenv.Root(t)
	t.Setenv("COLUMNS", "")
	block := regexp.MustCompile("(?s)```console\n\\$ (.*?)```")
	word := regexp.MustCompile(`'[^']*'|\S+`)
	pages, _ := filepath.Glob(filepath.Join(root, "docs/*.md"))
	commands := 0
	for _, page := range append(pages, filepath.Join(root, "README.md")) {
		t.Chdir(t.TempDir())
		if err := os.CopyFS("testdata", os.DirFS(filepath.Join(root, "testdata"))); err != nil {
			t.Fatal(err)
		}
		updated := testenv.ReadFile(t, page)
		for _, match := range block.FindAllStringSubmatch(updated, -1) {
			for session := range strings.SplitSeq(strings.ReplaceAll(match[1], "\n$ ", "\n\x00"), "\x00") {
				line, shown, _ := strings.Cut(strings.ReplaceAll(session, "\\\n", ""), "\n")
				args := word.FindAllString(strings.TrimPrefix(line, "go run ./cmd/"), -1)
				for i := range args {
					args[i] = strings.Trim(args[i], "'")
				}
				var out bytes.Buffer
				switch commands++; args[0] {
				case "cd":
					t.Chdir(args[1])
				case "cat":
					out.WriteString(testenv.ReadFile(t, args[1]))
				default:
					Program.Main(args[1:], command.Streams{Out: &out, Err: &out})
				}
				if *update && shown != out.String() {
					updated = strings.Replace(updated, "$ "+strings.TrimSuffix(session, shown)+shown, "$ "+strings.TrimSuffix(session, shown)+out.String(), 1)
				} else if diff := cmp.Diff(shown, out.String()); diff != "" {
					t.Errorf("%s: %s (-shown +printed):\n%s", filepath.Base(page), line, diff)
				}
			}
		}
		if *update {
			if err := os.WriteFile(page, []byte(updated), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	if commands < 10 {
		t.Errorf("found only %d commands", commands)
	}
}
