package scan

import (
	"bufio"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/base/textenc"
	"github.com/spillstat/spillstat/internal/read/jitcache"
	"github.com/spillstat/spillstat/internal/read/walk"
	"github.com/spillstat/spillstat/metrics"
)

// file reads a file that is no container: one of a JIT compiler's cache, or else any text.
func (p place) file(raw *bufio.Reader) result {
	start, _ := raw.Peek(textenc.HeadSize)
	if whose := jitcache.Unread(p.Dir()+p.FileName(), start); whose != "" {
		return p.unreadCache(whose)
	}
	if p.Among && jitcache.Claims(p.FileName(), start) {
		return result{sidecar: jitcache.Read(p.FileName(), raw)}
	}
	return p.text(raw)
}

// withCaches is like collection, and first makes one part of the files of each entry of Triton's.
func (p place) withCaches(parts []*walk.Part[result], what string) result {
	type key struct{ dir, stem string }
	siblings := map[key][]*walk.Part[result]{}
	keyOf := func(part *walk.Part[result]) key { return key{part.Place.Dir(), jitcache.Stem(part.Place.FileName())} }
	byKey := map[key]*jitcache.Entry{}
	var entries []*jitcache.Entry
	var others []*jitcache.Sidecar
	for _, part := range parts {
		id := keyOf(part)
		if id.stem == "" {
			if part.Result.sidecar != nil {
				others = append(others, part.Result.sidecar)
			}
			continue
		}
		if byKey[id] == nil {
			byKey[id] = &jitcache.Entry{Dir: id.dir, Stem: id.stem}
			entries = append(entries, byKey[id])
		}
		byKey[id].Add(part.Place.Name, part.Place.FileName(), part.Result.sidecar)
		siblings[id] = append(siblings[id], part)
	}
	jitcache.Relate(entries, others)

	var whole []*walk.Part[result]
	for _, part := range parts {
		id := keyOf(part)
		switch files := siblings[id]; {
		case files == nil:
			whole = append(whole, part)
		case files[0] == part:
			whole = append(whole, entryOf(byKey[id], files)...)
		}
	}
	r := p.collection(whole, what)
	if stale := jitcache.Stale(entries); stale != "" {
		r.warnings = slices.Insert(r.warnings, 0, p.Name+": "+stale)
	}
	return r
}

// entryOf joins some files if they are an entry, and otherwise returns them as they are.
func entryOf(entry *jitcache.Entry, files []*walk.Part[result]) []*walk.Part[result] {
	hasKernels := slices.ContainsFunc(files, func(file *walk.Part[result]) bool { return len(file.Result.groups) > 0 })
	if !entry.IsTritons(hasKernels) {
		return files
	}
	r, at := joined(files), files[0].Place
	kernels := merge(r.groups) // the assembly has the binary's kernel again
	err := entry.Complete(kernels)
	kernels = slices.DeleteFunc(kernels, entry.Rejected)
	r.groups, r.unfinished = found(fromBinary, kernels).groups, nil
	if err != nil && len(r.gaps) == 0 {
		r.gaps = []metrics.Gap{{Input: at.Name, Cause: err.Error(), Cure: "keep every file of the cache, or run again with a fresh cache folder"}}
	}
	return []*walk.Part[result]{{Place: at, Result: r}}
}

// outOfItsEntry leaves the shared memory unknown if r is of a binary of Triton's that was named alone.
func (p place) outOfItsEntry(r result) result {
	if p.Among || !jitcache.IsEntryFolder(p.Dir()) || jitcache.Stem(p.FileName()) == "" {
		return r
	}
	kernels := merge(r.groups)
	for i := range kernels {
		jitcache.AddUnknownShared(&kernels[i])
	}
	r.groups = found(fromBinary, kernels).groups
	return r.warned([]string{p.Name + ": lds and occupancy are unknown without the shared memory that Triton gives at launch; name the folder instead"})
}

// unreadCache is the result for a file of a cache that is known and not read.
func (p place) unreadCache(whose string) result {
	return p.failed(metrics.Gap{
		Input: p.Name, Cause: fmt.Sprintf("this is part of %s, which spillstat does not read", whose),
		Cure: "leave it out of the input, and " + giveAnInput,
	})
}
