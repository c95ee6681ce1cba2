//go:build linux

package bisect

import (
	"bufio"
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/read/input"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/metrics/scan"
)

// This file tells whether an earlier step may show in a build. That can happen in three ways. A file
// in a folder of inputs may be left over. A log lacks the kernels that were compiled in an earlier
// step, and not again. And an object may be linked again although its flags or a header changed.

var (
	// harmless matches the files whose changes every build follows, and those that none reads.
	harmless = regexp.MustCompile(`(\.(hip|cu|cl|c|cc|cpp|cxx|md|rst)|(^|/)(README|LICENSE|CHANGELOG)[^/]*)$`)
	// thorough matches a file of the build systems that follow changes of flags and headers.
	thorough = regexp.MustCompile(`(^|/)(CMakeCache\.txt|\.ninja_deps)$`)
)

// mayMissChanges reports whether the last build kept an object with kernels from before it began,
// although files have changed that a plain makefile need not follow. If git fails, it may.
func (b *builder) mayMissChanges(ctx context.Context, began checkout.Stamp) bool {
	if len(b.built) == 1 {
		return false
	}
	var pairs string
	for i := 1; i < len(b.built); i++ {
		pairs += b.built[i] + " " + b.built[i-1] + "\n"
	}
	changed, changedErr := b.tree.Git(ctx, []byte(pairs), "diff-tree", "--stdin", "--no-commit-id", "--name-only", "-r", "-z")
	made, madeErr := b.tree.Git(ctx, nil, "ls-files", "--others", "-z")
	if changedErr != nil || madeErr != nil {
		return true
	}
	if !slices.ContainsFunc(names(changed), func(name string) bool { return !harmless.MatchString(name) }) || slices.ContainsFunc(names(made), thorough.MatchString) {
		return false
	}
	return slices.ContainsFunc(names(made), func(name string) bool {
		path := filepath.Join(b.tree.Root, name)
		stamp, exists := checkout.StampOf(path)
		return exists && !began.Before(stamp) && !slices.Contains(b.paths(), path) && holdsKernels(path)
	})
}

// names splits what git prints under -z.
func names(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == 0 })
}

// weigh sets a build's doubt. before has the stamps of the inputs as the earlier steps left them.
func (b *builder) weigh(res *build, before map[string]checkout.Stamp) {
	has := map[kernelKey]bool{}
	for i := range res.Kernels {
		has[kernelKey{res.Kernels[i].Name, res.Kernels[i].Target}] = true
	}
	maps.Copy(b.seen, has)
	if len(b.seen) > len(has) && b.readsALog() {
		res.doubt = fromClean
	}
	for path, stamp := range checkout.Files(b.paths()) {
		if stamp != before[path] || !holdsKernels(path) {
			continue
		}
		if res.care == fromClean {
			res.failure = strings.TrimPrefix(path, b.folder()+"/") + " is left from an earlier build, and lies outside the checkout"
		} else {
			res.doubt = max(res.doubt, res.care+1)
		}
		return
	}
}

// readsALog reports whether some kernels come from text, and not from a binary.
func (b *builder) readsALog() bool {
	for path := range checkout.Files(b.paths()) {
		if isText(path) && holdsKernels(path) {
			return true
		}
	}
	return slices.Contains(b.Inputs, input.Stdin)
}

func isText(path string) bool {
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer f.Close()
	head, _ := bufio.NewReader(f).Peek(512) // a shorter file is all there
	return !bytes.Contains(head, []byte{0})
}

func holdsKernels(path string) bool { return len(scan.File(path).Kernels) > 0 }
