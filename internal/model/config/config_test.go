package config

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func lanesOf(text string) ([]Lane, error) {
	f, err := Read(strings.NewReader(text), "s.toml", ".")
	if err != nil {
		return nil, err
	}
	return f.Lanes()
}

const start = "[[lane]]\nname = 'a'\nrun = 'true'\n"

func TestMistakesInLanes(t *testing.T) {
	for text, want := range map[string]string{
		start + start:                                  `s.toml:5: another lane is named "a"`,
		"[[lane]]\nname = '../up'\nrun = 'true'":       "s.toml:2: a lane needs a name",
		"[[lane]]\nname = 'a'":                         "s.toml:1: the lane needs a command",
		start + "kind = 'pytets'":                      "did you mean pytest",
		start + "tier = 'gpu'":                         "s.toml:4: tier must be",
		start + "timeout = '5'":                        "s.toml:4: timeout must be",
		start + "timeout = 5":                          "s.toml:4: expected a string",
		start + "setup = [\n'ok',\n{ name = 'x' },\n]": "s.toml:6: a step needs run",
		start + "max = ['vgpr=1']":                     `are for kind = "spills"`,
		start + "kind = 'spills'\nmin = ['waves=1']":   "s.toml:5: unknown metric",
		start + "gpu = 1":                              "s.toml:4: gpu must be",
		start + "min_rows = 2":                         "did you mean min-rows",
		start + "comand = 'x'":                         `s.toml:4: unknown key "comand"`,
	} {
		if _, err := lanesOf(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\n got %v\nwant %s", text, err, want)
		}
	}
}

func FuzzRead(f *testing.F) {
	f.Add("[ignore.sync]\nbase = 1\n" + start + "setup = ['a', { run = 'b' }]\ngpu = 'optional'\nenv = { A = 'b' }")
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := lanesOf(text); err != nil && !strings.HasPrefix(err.Error(), "s.toml") {
			t.Errorf("the error lacks the file: %v", err)
		}
	})
}

func TestTheManualsLanesAreValid(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(t), "docs/*/*.md"))
	found := 0
	for _, page := range pages {
		for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllStringSubmatch(testenv.ReadFile(t, page), -1) {
			if strings.Contains(block[1], "[[case]]") {
				continue
			}
			lanes, err := lanesOf(block[1])
			if found += len(lanes); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
	if found < 10 {
		t.Errorf("found only %d lanes", found)
	}
}
