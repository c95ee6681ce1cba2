package walk

import (
	"cmp"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"github.com/spillstat/spillstat/internal/read/container"
	"github.com/spillstat/spillstat/internal/read/filekind"
	"github.com/spillstat/spillstat/metrics"
)

// Some parts only name a file that holds their content. Inside a folder or an archive that file
// is read anyway if it is there, so the walk just checks at the end that it was. It goes by the
// file's last name, which spares it the following of links to folders inside archives.

// links records what the parts of a folder or an archive refer to, and what it holds.
type links struct {
	sync.Mutex
	present map[string]bool
	aliases map[string][]string // for the name of a link, those of its targets
	wanted  []reference
}

type reference struct {
	at   Place
	kind container.Kind
	name string
}

// collect returns the parts for a folder or an archive at p, which it prepares for links.
func (w Walker[R]) collect(p *Place) *parts[R] {
	ps := &parts[R]{cores: p.cores, ownsLinks: p.links == nil}
	if ps.ownsLinks {
		p.links = &links{present: map[string]bool{}, aliases: map[string][]string{}}
	}
	return ps
}

// kpackName cannot be the last name of a file.
func kpackName(binary string) string { return "kpack/" + binary }

func (l *links) have(name string) {
	if l != nil {
		l.Lock()
		defer l.Unlock()
		l.present[name] = true
	}
}

// resolves reports whether name is present, or is a link that leads to such a name.
func (l *links) resolves(name string) bool {
	if known, seen := l.present[name]; seen {
		return known
	}
	l.present[name] = false // so that a loop ends
	l.present[name] = slices.ContainsFunc(l.aliases[name], l.resolves)
	return l.present[name]
}

// refer reads a part whose content is elsewhere.
func (w Walker[R]) refer(p Place, part container.Part) (none R) {
	ref := reference{p, part.Kind, path.Base(filepath.ToSlash(part.Target))}
	if part.Kind == container.Split {
		ref.name = kpackName(part.Target)
	}
	if p.links == nil {
		return w.missing(ref)
	}
	p.links.Lock()
	defer p.links.Unlock()
	if part.Kind == container.Link {
		p.links.aliases[p.FileName()] = append(p.links.aliases[p.FileName()], ref.name)
	}
	// Other links lead to folders as often as not.
	if part.Kind != container.Link || w.matters(p) {
		p.links.wanted = append(p.links.wanted, ref)
	}
	return none
}

func (w Walker[R]) settleLinks(l *links, ps *parts[R]) {
	slices.SortStableFunc(l.wanted, func(a, b reference) int { return cmp.Compare(a.at.Name, b.at.Name) })
	for _, ref := range l.wanted {
		if !l.resolves(ref.name) {
			ps.add(ref.at, w.missing(ref))
		}
	}
}

const linkCure = "give what it leads to as well, or remove the link"

func (w Walker[R]) missing(ref reference) R {
	gap := metrics.Gap{Input: ref.at.Name}
	switch {
	case ref.kind == container.Split:
		gap.Cause = "the library's GPU code was moved to .kpack files, which are not in this input"
		gap.Cure = "give the .kpack files in its place, or a folder that holds both"
	case ref.kind == container.Outside:
		gap.Cause = "a thin archive only names this file, which is not in this input"
		gap.Cure = "give the archive where it was built, or its objects"
	case ref.at.inPackage:
		return w.passedOver(ref.at, "it is a link into another package")
	default:
		return w.absent(ref.at, "it is a link to nothing", linkCure)
	}
	return w.failed(ref.at, gap)
}

// outside reads a member of the thin archive at the path archive.
func (w Walker[R]) outside(p Place, archive, name string) R {
	if !filepath.IsAbs(name) {
		dir, _ := filepath.Split(archive) // not cleaned, since ".." may follow a link
		name = dir + name
	}
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return w.failed(p, errors.New("the thin archive names something that is no file"))
	}
	f, err := os.Open(name)
	if err != nil {
		return w.failed(p, err)
	}
	defer f.Close()
	return w.regular(p, f)
}

// matters reports whether p's name says that it holds what the walk is for.
func (w Walker[R]) matters(p Place) bool {
	switch filekind.PromiseOf(p.FileName()) {
	case filekind.Packed, filekind.XML:
		return true
	case filekind.HostCode, filekind.GPUCode:
		return !w.SkipBinaries
	}
	return false
}

// absent is for a file whose content is not there. Among others, it is a gap only by its name.
func (w Walker[R]) absent(p Place, why, cure string) R {
	if p.Among && !w.matters(p) {
		return w.passedOver(p, why)
	}
	return w.failed(p, metrics.Gap{Input: p.Name, Cause: why, Cure: cure})
}
