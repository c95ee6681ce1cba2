package source

import (
	"crypto/md5"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/model/traffic"
)

func TestOnlyTheProjectsOwnFilesAreShown(t *testing.T) {
	top := filepath.Join(t.TempDir(), ".cache") // what lies above the root may be hidden
	for name, text := range map[string]string{
		"home/credentials": "secret", "project/.git/config": "secret", "project/.env": "secret", "project/src/.old/k.h": "secret",
		"project/src/k.hip": "one\ntwo\n", "project/src/dos.hip": "one\r\ntwo\r\n", "project/k.hip": "a namesake\n", "more/m.h": "one\n",
	} {
		name = filepath.Join(top, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	t.Chdir(filepath.Join(top, "project"))
	for link, to := range map[string]string{"out": "../home", "out.h": "../home/credentials", "git": ".git", "include": "src"} {
		if err := os.Symlink(to, link); err != nil {
			t.Skip(err)
		}
	}
	sum := traffic.Checksum{MD5: fmt.Sprintf("%x", md5.Sum([]byte("one\ntwo\n")))}
	for _, c := range []struct {
		file string
		sum  traffic.Checksum
		want string // the first line, or a part of why there is none
	}{
		{file: "/build/src/k.hip", want: "one"},
		{file: "include/k.hip", want: "one"},
		{file: "m.h", want: "one"},
		{file: "k.hip", sum: sum, want: "one"},
		{file: "src/dos.hip", sum: sum, want: "one"},
		{file: "src/k.hip", sum: traffic.Checksum{Size: 8}, want: "one"},
		{file: "src/k.hip", sum: traffic.Checksum{Size: 9}, want: "src/k.hip has changed"},
		{file: "src/k.hip", sum: traffic.Checksum{MD5: "00ff"}, want: "src/k.hip has changed"},
		{file: filepath.Join(top, "home/credentials"), want: "was sought under . and"},
		{file: "../home/credentials", want: "was sought"},
		{file: "out/credentials", want: "was sought"},
		{file: "out.h", want: "was sought"},
		{file: ".git/config", want: "was sought"},
		{file: "git/config", want: "was sought"},
		{file: ".env", want: "was sought"},
		{file: "src/.old/k.h", want: "was sought"},
	} {
		found := NewFinder([]string{".", "../more"}, []string{".", "src", "../home"}).Find(c.file, c.sum)
		if got := strings.Join(found.Lines, "\n") + found.Absence; !strings.Contains(got, c.want) || strings.Contains(got, "secret") {
			t.Errorf("%s, %v: got %q, want %q", c.file, c.sum, got, c.want)
		}
	}
}
