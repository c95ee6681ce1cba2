//go:build linux

package whatif

// This file turns the user's patches into edited files, and edited files into a patch.

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"
	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/read/compiledb"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/repo/patch"
	"github.com/spillstat/spillstat/metrics"
)

// ownChanges returns the user's trials, with their patches applied to copies.
func (s *session) ownChanges() (changes []Change, err error) {
	for _, c := range s.Own {
		if c.registers > 0 && s.Unit.Kind() != compiledb.NVCC {
			c.InSource = "" // clang ignores __maxnreg__
		}
		if c.PatchFile != "" {
			if c.texts, err = s.applyToCopies(c.PatchFile); err != nil {
				return nil, err
			}
		}
		changes = append(changes, c)
	}
	return changes, nil
}

func withText(texts map[string]*string, name string, text *string) map[string]*string {
	if texts == nil {
		texts = map[string]*string{}
	}
	texts[name] = text
	return texts
}

// applyToCopies returns the files that a patch changes, as it leaves them.
func (s *session) applyToCopies(patchFile string) (texts map[string]*string, _ error) {
	text, err := os.ReadFile(patchFile)
	if err != nil {
		return nil, metrics.Gap{Input: patchFile, Cause: "cannot read it: " + files.Cause(err).Error()}
	}
	patches, err := patch.Parse(string(text), patchFile)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, p := range patches {
		names = append(names, p.Paths()...)
	}
	dir := s.temporary()
	if err = s.copyFiles(names, dir); err == nil {
		err = apply(text, dir)
	}
	if err != nil {
		return nil, metrics.Gap{Input: patchFile, Cause: "it does not apply at " + s.Root + ": " + err.Error(), Cure: "make it with git diff, and take its edits back out of the tree"}
	}
	for _, name := range names {
		after := textOf(filepath.Join(dir, name))
		name, isOurs := under(s.Root, resolved(filepath.Join(s.Root, name)))
		if !isOurs {
			return nil, metrics.Gap{Input: patchFile, Cause: "it edits a file outside " + s.Root + " through a link"}
		}
		texts = withText(texts, name, after)
	}
	if s.patchOf(texts) == "" {
		return nil, metrics.Gap{Input: patchFile, Cause: "it changes no file's text"}
	}
	return texts, nil
}

func (s *session) copyFiles(names []string, dir string) error {
	if len(names) == 0 {
		return errors.New("it is no unified diff")
	}
	for _, name := range names {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("%s lies outside", name)
		}
		err := os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)
		if text := textOf(filepath.Join(s.Root, name)); text != nil && err == nil {
			err = os.WriteFile(filepath.Join(dir, name), []byte(*text), 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// apply has git apply a patch in a folder of no repository, with or without a prefix before its paths.
func apply(text []byte, dir string) error {
	nowhere := git.Repo{Dir: dir, Isolated: true, Env: []string{"GIT_CEILING_DIRECTORIES=" + filepath.Dir(dir)}}
	_, err := nowhere.Run(text, "apply", "--whitespace=nowarn")
	if err != nil {
		if _, again := nowhere.Run(text, "apply", "--whitespace=nowarn", "-p0"); again == nil {
			return nil
		}
	}
	return err
}

// textOf returns nil if there is no such file.
func textOf(path string) *string {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return new(string(content))
}

// patchOf returns the unified diff from the project's files to some texts.
func (s *session) patchOf(texts map[string]*string) string {
	var all strings.Builder
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		from, before := side("a/"+name, textOf(filepath.Join(s.Root, name)))
		to, after := side("b/"+name, texts[name])
		all.WriteString(udiff.Unified(from, to, before, after))
	}
	return all.String()
}

// side returns the label of one side of a diff, as git writes it, and its text.
func side(name string, text *string) (label, content string) {
	switch {
	case text == nil:
		return os.DevNull, ""
	case strings.ContainsAny(name, "\"\\\t\n"):
		return `"` + strings.NewReplacer(`"`, `\"`, `\`, `\\`, "\t", `\t`, "\n", `\n`).Replace(name) + `"`, *text
	case strings.Contains(name, " "):
		return name + "\t", *text
	}
	return name, *text
}

// warnOfIgnored warns if a patch edits a file that git ignores, since a build may write that again.
func (s *session) warnOfIgnored(t *Trial) {
	names := slices.Sorted(maps.Keys(t.texts))
	ignored, _ := git.Repo{Dir: s.Root, Isolated: true}.Run(nil, append([]string{"check-ignore", "--"}, names...)...) // it fails if none is
	for name := range strings.Lines(string(ignored)) {
		s.Warnings = append(s.Warnings, "the patch edits "+strings.TrimSpace(name)+", which git ignores; if the build generates or fetches that, edit what it comes from")
	}
}
