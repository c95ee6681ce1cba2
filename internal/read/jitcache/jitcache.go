// Package jitcache reads what a JIT compiler's cache says of its kernels besides their binaries.
//
// Triton, and so torch.compile, keeps one folder for each build of a kernel. That is an entry:
//
//	HASH/NAME.cubin or .hsaco   registers and spills, which the readers of binaries give
//	HASH/NAME.json              warps, stages, and the shared memory that is given at launch
//	HASH/NAME.source or .ttir   block sizes, argument types, and the Python file and line
//	HASH/NAME.ttgir             the warps that the user asked for
//	OTHER/KEY.best_config       the HASH that Inductor's autotuner chose
//
// A walk meets those files one by one. [Read] takes all but the binary, and an [Entry] joins
// them, so a cache reads the same from a folder and from an archive.
package jitcache

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/model/variant"
	"github.com/spillstat/spillstat/metrics"
)

// A Sidecar is a file that describes the binary beside it.
type Sidecar struct {
	metadata *metadata
	module   *module
	isSource bool   // the module is as it was written, not yet optimized
	asked    int    // warps, by the optimized IR
	winner   string // the folder of an entry
	err      error  // why the metadata cannot be read
}

// Claims reports whether a file's name and first bytes are those of a sidecar.
func Claims(name string, head []byte) bool {
	switch path.Ext(name) {
	case ".json":
		return isMetadata(textenc.DecodeBytes(head))
	case ".best_config":
		return true
	case ".source", ".ttir", ".ttgir":
		return isIR(textenc.DecodeBytes(head))
	}
	return false
}

// Read reads a file that [Claims] accepts.
func Read(name string, raw *bufio.Reader) *Sidecar {
	s, r := new(Sidecar), textenc.Decode(raw)
	switch path.Ext(name) {
	case ".json":
		s.metadata, s.err = readMetadata(r)
	case ".best_config":
		s.winner = readWinner(r)
	case ".ttgir":
		s.asked = readWarps(r)
	default:
		s.module, s.isSource = readModule(r), path.Ext(name) == ".source"
	}
	return s
}

// groupPrefix starts the name of the list of an entry's files, which Triton writes last.
const groupPrefix = "__grp__"

var extensions = []string{".json", ".source", ".ttir", ".ttgir", ".llir", ".ptx", ".cubin", ".amdgcn", ".hsaco"}

// Stem returns what a file's name has in common with the others of its entry, or "" if no
// entry has such a file.
func Stem(name string) string {
	if !slices.Contains(extensions, path.Ext(name)) {
		return ""
	}
	return strings.TrimPrefix(strings.TrimSuffix(name, path.Ext(name)), groupPrefix)
}

var entryFolder = regexp.MustCompile(`(^|[/\\])[A-Z2-7]{52}[/\\]$`)

// IsEntryFolder reports whether a folder's path, which ends in a separator, has the kind of name
// that Triton gives from release 3.3: a SHA-256 in base 32.
func IsEntryFolder(dir string) bool { return entryFolder.MatchString(dir) }

// An Entry is the files of one folder that have one stem.
type Entry struct {
	Dir, Stem string

	Sidecar
	listed bool   // it has its list of files, so Triton finished it
	path   string // of its metadata
	own    string // see tellApart
	lost   bool   // the autotuner chose another
}

// Add takes a file of the entry. Its sidecar is nil if it is none.
func (e *Entry) Add(fullName, name string, s *Sidecar) {
	e.listed = e.listed || strings.HasPrefix(name, groupPrefix)
	if s == nil {
		return
	}
	if s.metadata != nil {
		e.metadata, e.path = s.metadata, fullName
	}
	if s.module != nil && (s.isSource || e.module == nil) {
		e.module, e.isSource = s.module, s.isSource
	}
	e.asked = cmp.Or(e.asked, s.asked)
	e.err = cmp.Or(e.err, s.err)
}

// IsTritons reports whether the files are an entry, and do not merely have such names.
func (e *Entry) IsTritons(hasKernels bool) bool {
	return e.listed || hasKernels && (e.metadata != nil || e.err != nil || IsEntryFolder(e.Dir))
}

// Complete adds what the entry says to the kernels of its binary. With an error, kernels or their
// shared memory are missing.
func (e *Entry) Complete(kernels []metrics.Kernel) error {
	for i := range kernels {
		k := &kernels[i]
		if m := e.module; m != nil && m.first > 0 {
			k.Source = fmt.Sprintf("%s:%d", m.file, m.first)
		}
		if e.metadata == nil {
			AddUnknownShared(k)
			continue
		}
		e.metadata.addLaunch(k)
		addShared(k, *e.metadata.Shared, *e.metadata.Shared)
		k.DeriveCannotLaunch()
		k.Variant = e.variant()
	}
	switch {
	case e.err != nil:
		return fmt.Errorf("the Triton entry for %.150s has damaged metadata: %w", e.Stem, e.err)
	case len(kernels) == 0:
		return fmt.Errorf("the Triton entry for %.150s has no cubin or hsaco", e.Stem)
	case e.metadata == nil && e.listed:
		return fmt.Errorf("the Triton entry for %.150s has no metadata, so its shared memory is unknown", e.Stem)
	}
	return nil
}

// Rejected reports whether a kernel of the entry spills, and is known never to run: the autotuner
// chose another. Losers that do not spill stay, so that a close race changes no diff.
func (e *Entry) Rejected(k metrics.Kernel) bool { return e.lost && k.Spills() }

// AddUnknownShared is for a kernel of Triton's whose metadata is not at hand.
func AddUnknownShared(k *metrics.Kernel) { addShared(k, 0, metrics.Unbounded) }

// addShared counts the shared memory that a launch gives, in the figure and in occupancy.
func addShared(k *metrics.Kernel, least, most int) {
	k.SharedAtLaunch = false // since the figures now count it
	own, _ := k.Bounds(metrics.LDS)
	without, known := k.Get(metrics.Occupancy)
	wasPrinted := known && !k.OccupancyEstimated
	if least == most {
		k.Set(metrics.LDS, own+least)
	} else {
		k.SetRange(metrics.LDS, own, metrics.Unbounded)
	}
	if most == 0 && k.Launch.TensorColumns == 0 {
		return
	}
	k.Set(metrics.Occupancy, metrics.Unknown)
	k.OccupancyEstimated = false
	k.Derive()
	// The compiler's figure leaves out shared memory, and has limits that the binary does not show.
	if with, ok := k.Get(metrics.Occupancy); ok && wasPrinted && without <= with {
		k.Set(metrics.Occupancy, without)
		k.OccupancyEstimated = false
	}
}

// warps returns the user's num_warps.
func (e *Entry) warps() int {
	if e.module != nil {
		return cmp.Or(e.module.warps, e.asked, e.metadata.Warps)
	}
	return cmp.Or(e.asked, e.metadata.Warps)
}

// fields returns those of the entry's configuration that follow its warps and stages.
func (e *Entry) fields() []string {
	if e.module == nil {
		return e.metadata.fields()
	}
	return append(e.metadata.fields(), e.module.fields()...)
}

func (e *Entry) variant() string {
	size, hash := 0, sha256.New()
	fmt.Fprintln(hash, e.metadata.options) // which sorts the keys
	if e.module != nil {
		size = e.module.size
		hash.Write(e.module.digest)
	} else {
		fmt.Fprintln(hash, e.metadata.Hash)
	}
	name := variant.New(e.warps(), e.metadata.Stages, e.fields(), size, fmt.Sprintf("%.3x", hash.Sum(nil)))
	return variant.WithOwn(name, e.own)
}
