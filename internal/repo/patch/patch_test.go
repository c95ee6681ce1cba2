package patch

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
)

func parseOne(t *testing.T, text string) *Patch {
	t.Helper()
	patches, err := Parse(text, "in")
	if err != nil || len(patches) != 1 {
		t.Fatalf("%d patches, error %v, from:\n%s", len(patches), err, text)
	}
	return &patches[0]
}

func TestIDIsThatOfGit(t *testing.T) {
	program, dir := testenv.Program(t, "git"), t.TempDir()
	git := func(stdin string, args ...string) string {
		cmd := exec.Command(program, append([]string{"-c", "user.name=A", "-c", "user.email=a@example.org"}, args...)...)
		cmd.Dir, cmd.Stdin, cmd.Env = dir, strings.NewReader(stdin), []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + dir}
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(args, err)
		}
		return string(out)
	}
	const subject = "Keep the café open, under a subject that is so long that a mail has to fold it"
	git("", "init")
	for _, files := range []map[string]string{
		{"a b.c": "1\n\n-- 2\n3", "gone.c": "x\n"},
		{"a b.c": "1\n\n++ 2\n3\n", "gone.c": "", "new.c": "y\n"},
	} {
		for name, text := range files {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil || text == "" && os.Remove(filepath.Join(dir, name)) != nil {
				t.Fatal("cannot write", name)
			}
		}
		git("", "add", "-A")
		git("", "commit", "-m", subject)
	}
	mail := git("", "format-patch", "-1", "--stdout")
	want, _, _ := strings.Cut(git(mail, "patch-id", "--stable"), " ")
	for _, text := range []string{
		mail, strings.ReplaceAll(mail, "\n", "\r\n"), git("", "show", "--no-prefix"),
		git("", "-c", "diff.suppressBlankEmpty", "show", "--src-prefix=i/", "--dst-prefix=w/"),
	} {
		if got := parseOne(t, text).ID(); got != want {
			t.Errorf("got %s, want %s, for:\n%s", got, want, text)
		}
	}
	p := parseOne(t, mail)
	if p.Subject != subject {
		t.Errorf("got the subject %q", p.Subject)
	}
	if bare := parseOne(t, git("", "show", "-U0")); bare.Edits() != p.Edits() || bare.ID() == p.ID() {
		t.Error("context must count for ID only")
	}
	if reverse := parseOne(t, git("", "show", "-R")); reverse.Edits() != p.UndoEdits() || p.Edits() == p.UndoEdits() {
		t.Error("UndoEdits is not the Edits of the reverse")
	}
}

const plain = "--- old/f.c\t2026-01-01\n+++ new/f.c\t2026-01-02\n@@ -1,2 +1,2 @@\n a\n-b\n+c\n"

func TestDamage(t *testing.T) {
	for text, want := range map[string]string{
		strings.TrimSuffix(plain, "+c\n"):       "in:5: the patch is cut short in a hunk",
		strings.Replace(plain, "-b", "b", 1):    "in:5: the hunk does not have the lines that its header says",
		strings.Replace(plain, "+1,2", "+x", 1): "in:3: the header of the hunk is damaged",
	} {
		if _, err := Parse(text, "in"); err == nil || err.Error() != want {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestStateIn(t *testing.T) {
	for text, want := range map[string]State{"a\r\nc\r\n": Applied, "x\na\nb": Unapplied, "a\nb\na\nc\n": Unclear, "a\ncd\n": Unclear} {
		if got := parseOne(t, plain).StateIn(func(string) ([]byte, error) { return []byte(text), nil }); got != want {
			t.Errorf("%q: got %v, want %v", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("Subject: x\ndiff --git a/f b/g\nrename from f\nrename to g\n" + plain)
	f.Fuzz(func(t *testing.T, text string) {
		patches, _ := Parse(text, "in")
		for _, p := range patches {
			p.Within("a")
			p.StateIn(func(string) ([]byte, error) { return []byte(text), nil })
			if len(p.ID()+p.Edits()) != 80 {
				t.Error("an id has the wrong length")
			}
		}
	})
}
