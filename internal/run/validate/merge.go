//go:build linux

package validate

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/phrase"
	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/judge/patchverdict"
)

// A conflict is the patch's fault. Any other failure to apply it is the host's, or the caller's.
type conflict struct{ error }

// merge makes the two trees. An error stops the run.
func (v *run) merge(ctx context.Context) (err error) {
	for _, s := range []*side{&v.base, &v.head} {
		if s.tree, err = v.Request.Repo.CheckOut(ctx, v.scratch, s.name, v.Base); err != nil {
			return fmt.Errorf("the base cannot be checked out: %w", err)
		}
	}
	if v.Head != "" {
		err = v.mergeCommit(ctx)
	} else {
		err = v.applyPatch(ctx)
	}
	if _, isConflict := errors.AsType[conflict](err); isConflict && ctx.Err() == nil {
		v.Set(patchverdict.Merge, patchverdict.Fail, "%v", err)
		v.Find(patchverdict.Blocker, patchverdict.Merge, "the patch does not apply to the base: %v", err)
		return errors.New("the patch does not apply")
	}
	if err != nil {
		return err
	}

	if v.merged, err = v.head.tree.Resolve(ctx, "HEAD"); err != nil {
		return err
	}
	out, err := v.head.tree.Git(ctx, nil, "diff-tree", "-r", "-z", "--name-status", "--no-renames", v.Base, "HEAD")
	v.changed = map[string]string{}
	for pair := range slices.Chunk(strings.Split(out, "\x00"), 2) {
		if len(pair) == 2 {
			v.changed[pair[1]] = pair[0]
		}
	}
	if err == nil && len(v.changed) == 0 {
		err = errors.New("the patch changes nothing in the base")
	}
	if err != nil {
		return err
	}
	note := fmt.Sprintf("it changes %s of %.12s", phrase.Count(len(v.changed), "file"), v.Base)
	if dirty, _ := v.Request.Repo.Git(ctx, nil, "status", "--porcelain", "--untracked-files=no", "--ignore-submodules"); dirty != "" {
		note += "; your uncommitted changes are not included"
	}
	v.Set(patchverdict.Merge, patchverdict.Pass, "%s", note)
	return nil
}

func (v *run) mergeCommit(ctx context.Context) error {
	_, err := v.head.tree.Git(ctx, nil, "merge", "--quiet", "--no-edit", "--ff", "--no-verify-signatures", v.Head)
	if err == nil {
		return v.head.tree.CheckWhole(ctx)
	}
	if unmerged, _ := v.head.tree.Line(ctx, "diff-files", "--name-only", "--diff-filter=U"); unmerged != "" {
		return conflict{fmt.Errorf("it conflicts in %s", strings.Join(slices.Compact(strings.Split(unmerged, "\n")), ", "))}
	}
	return fmt.Errorf("the head cannot be merged, perhaps because the clone is shallow or partial: %w", err)
}

// applyPatch tries the patch as it is, and then as it was before an editor or a shell saved it.
func (v *run) applyPatch(ctx context.Context) error {
	tree, decoded := v.head.tree, textenc.DecodeBytes(v.Patch)
	var failure error
	for _, patch := range slices.CompactFunc([][]byte{v.Patch, decoded, bytes.ReplaceAll(decoded, []byte("\r\n"), []byte("\n"))}, bytes.Equal) {
		apply := []string{"apply", "--whitespace=nowarn"}
		if names := gitHeader.FindSubmatch(patch); names != nil && hasNoPrefix(string(names[1])) {
			apply = append(apply, "-p0")
		}
		try := func(args ...string) error {
			_, err := tree.Git(ctx, patch, slices.Concat(apply, args)...)
			return err
		}
		if err := try("--numstat"); err != nil {
			failure = cmp.Or(failure, fmt.Errorf("the file is no patch: %w", err))
			continue
		}
		// As from git diff --relative, its paths may count from the working folder.
		lacksFile := func(err error) bool { return strings.Contains(fmt.Sprint(err), "does not exist in index") }
		below := "--directory=" + v.Request.Repo.Prefix
		if v.Request.Repo.Prefix != "." && lacksFile(try("--check", "--index")) && !lacksFile(try("--check", "--index", below)) {
			apply = append(apply, below)
		}
		for _, how := range []string{"--index", "--3way"} {
			err := try(how)
			if err == nil {
				_, err = tree.Git(ctx, nil, "commit", "--quiet", "--allow-empty", "--message=The patch under test")
				return err
			}
			if _, resetErr := tree.Git(ctx, nil, "reset", "--quiet", "--hard"); resetErr != nil {
				return resetErr
			}
			if how == "--index" {
				failure = conflict{err}
			}
		}
		if try("--check", "--reverse") == nil {
			return errors.New("the base has the patch already; give an earlier --base")
		}
	}
	return failure
}

var gitHeader = regexp.MustCompile(`(?m)^diff --git ([^\r\n]+)`)

// hasNoPrefix reports whether a header's two names are the same, as under diff.noprefix.
func hasNoPrefix(names string) bool {
	half := names[:len(names)/2]
	return names == half+" "+half
}
