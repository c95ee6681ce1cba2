package walk

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/metrics"
)

// A Place is where in an input something lies.
type Place struct {
	Name  string // for messages, such as "k.whl(pkg/lib.so)(.hip_fatbin)"
	Among bool   // it is one file of a folder, an archive or a static library, and may well be irrelevant
	Size  int64  // roughly; 0 if it is not known

	label  string // the last part of Name, inside a container
	plain  string // its file name without the endings of compression that was undone
	depth  int    // how many containers are around it
	device bool   // its container says that it is GPU code

	onDisk    bool // Name is its path
	inPackage bool // it is part of a package that others may complete

	loan   *loan // of the bytes around it
	cores  cores
	budget *budget // of the whole file on disk
	links  *links  // of the outermost folder or archive; nil outside any
}

func newPlace(name string, inOrder bool) Place {
	p := Place{Name: name, budget: new(budget)}
	if !inOrder {
		p.cores = newCores()
	}
	return p
}

// inside returns the place of a part of p.
func (p Place) inside(label string) Place {
	p.Name += "(" + label + ")"
	p.onDisk = false
	p.label, p.plain, p.depth, p.Size = label, "", p.depth+1, 0
	return p
}

// FileName returns the last name in p's path, which may be that of an archive's member. Inside
// "a.xml.gz" it is "a.xml".
func (p Place) FileName() string { return cmp.Or(p.plain, cmp.Or(p.label, p.Name)[len(p.Dir()):]) }

// Dir returns the folder of that path. Among the parts of one container, siblings have the same.
func (p Place) Dir() string {
	path := cmp.Or(p.label, p.Name)
	return path[:strings.LastIndexAny(path, `/\`)+1]
}

// Gap returns the gap that err leaves at p. The error may be a gap already.
func (p Place) Gap(err error) metrics.Gap {
	if gap, ok := errors.AsType[metrics.Gap](err); ok {
		return gap
	}
	return metrics.Gap{Input: p.Name, Cause: files.Failure(err).Error()}
}

// Unpackable returns the gap for a file that is named like an archive or a compressed file, and
// gave no evidence as any other kind of file. It reports false for other names.
func (p Place) Unpackable() (metrics.Gap, bool) {
	return metrics.Gap{
		Input: p.Name, Cause: "the file is named like an archive, and is empty, damaged or in an unknown format",
		Cure: "a failed download or a full disk leaves such a file; fetch or build it again, or unpack it first",
	}, p.Among && filekind.PromiseOf(p.FileName()) == filekind.Packed
}
