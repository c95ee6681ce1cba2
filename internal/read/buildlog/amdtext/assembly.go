// Package amdtext reads the text that LLVM's tools write about AMD kernels: assembly, whole
// or in part, the notes that llvm-readelf prints, and optimization records.
//
// It reads by line, not as YAML: these texts reach gigabytes, are nearly all about something
// else, and in a log have other programs' prefixes and lines among them.
package amdtext

import (
	"bytes"
	"cmp"
	"strings"

	"github.com/spillstat/spillstat/internal/model/compiler"
	"github.com/spillstat/spillstat/internal/read/amdmeta"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

// An assemblyLine is one kind of line of assembly. Its reader is given what follows its cue.
type assemblyLine struct {
	cue  string
	read func(a *assembly, line dialect.Line, rest string)
}

var assemblyLines = append([]assemblyLine{
	{".amdgcn_target", (*assembly).startModule},
	{".ident", (*assembly).addIdent},
	{"; -- Begin function ", (*assembly).beginFunction},
	{",@function", (*assembly).nameByType},
	{", .Lfunc_end", (*assembly).nameBySize},
	{".amdhsa_kernel ", (*assembly).beginDescriptor},
	{".amdhsa_kernel\t", (*assembly).beginDescriptor},
	{".amdhsa_uses_dynamic_stack ", (*assembly).setDynamicStack},
	{"; Kernel info:", (*assembly).beginBlock},
	{"; Function info:", (*assembly).skipBlock},
	{".amdgpu_metadata", (*assembly).beginMetadata},
	{kernelsKey, (*assembly).beginNotes},
	{".vgpr_spill_count:", (*assembly).orphan},
}, commentLines()...)

// AssemblyCues returns the texts by which a line may be of assembly or of notes.
func AssemblyCues() []string {
	var cues []string
	for _, l := range assemblyLines {
		cues = append(cues, l.cue)
	}
	return cues
}

// NewAssembly returns a reader of assembly and notes. A module's metadata gives most figures,
// and the comments after each kernel give the exact VGPRs and the occupancy. Where the
// metadata is missing, the comments give all that they can. A descriptor corrects both.
func NewAssembly(f *dialect.Findings) dialect.Reader { return &assembly{Findings: f} }

type assembly struct {
	*dialect.Findings
	module
}

// A module is the assembly of one file for one target.
type module struct {
	origin        amdmeta.Origin
	idents        []byte // its own, and those of device libraries
	needsMetadata bool   // it starts as clang's do; a helper written by hand need have none
	comments
	descriptors
	metadata *metadata // while that is being read
	orphaned bool      // a gap says that the start of metadata is missing
}

func (a *assembly) Take(line dialect.Line) bool {
	if a.metadata != nil && a.takeMetadata(line) {
		return a.metadata != nil
	}
	if a.open != nil && a.takeDirective(line) {
		return a.open != nil
	}
	for _, l := range assemblyLines {
		if rest, ok := line.After(l.cue); ok {
			l.read(a, line, rest)
			break
		}
	}
	a.Held = max(len(a.blocks), len(a.described))
	return a.metadata != nil || a.open != nil
}

func (a *assembly) Finish() {
	if a.metadata != nil && a.metadata.isWholeNote() {
		a.endMetadata(0)
	}
	a.endWithoutMetadata(0, "the assembly is cut short: its metadata is missing or has no end")
}

func (a *assembly) startModule(line dialect.Line, rest string) {
	id := unquote(strings.TrimSpace(rest))
	if !strings.HasPrefix(id, "amdg") || strings.Contains(id, " ") {
		return
	}
	a.endWithoutMetadata(line.Number, "the module before this line is cut short: it has no metadata")
	a.origin.Target, a.Seen = amdmeta.TargetOf(id), true
}

func (a *assembly) addIdent(_ dialect.Line, rest string) {
	const most = 1 << 20
	if a.origin.Target != "" && len(a.idents) < most && strings.HasPrefix(strings.TrimSpace(rest), `"`) {
		a.idents = append(append(a.idents, rest...), '\n')
	}
}

func (a *assembly) beginFunction(dialect.Line, string) {
	a.needsMetadata = a.needsMetadata || a.origin.Target != ""
}

// endWithoutMetadata ends a module of which only the comments are there. That is no gap in an
// excerpt, which lacks the start of the module too.
func (a *assembly) endWithoutMetadata(line int, cause string) {
	if a.metadata != nil && !a.metadata.inAssembly {
		cause = "the notes are cut short: their metadata has no end"
	}
	if a.needsMetadata || a.metadata != nil || a.open != nil && a.origin.Target != "" {
		a.Gaps.Add(dialect.CutShort, line, cause)
	}
	a.endModule(nil, "")
}

// endModule adds the kernels that have only comments or a descriptor, and those that the metadata
// lists for its target. A target that the text does not name stays empty.
func (a *assembly) endModule(listed []metrics.Kernel, target string) {
	unused := a.byKernel()
	describe := func(k *metrics.Kernel) *amdmeta.Descriptor {
		d := unused[k.Name]
		if d == nil {
			return nil
		}
		delete(unused, k.Name)
		return d.on(a.origin.Target)
	}

	unlisted := a.complete(listed)
	for i := range unlisted {
		k := &unlisted[i]
		k.Target = a.origin.Target
		if d := describe(k); d != nil {
			correctComments(k, d)
		}
		k.Derive()
	}
	a.origin.Target = cmp.Or(target, a.origin.Target)
	a.origin.Identify(a.idents)
	a.origin.Complete(listed, func(i int) *amdmeta.Descriptor { return describe(&listed[i]) })
	for i := range listed {
		listed[i].Target = a.origin.Target
	}
	for i := range a.described {
		if d := &a.described[i]; unused[d.name] == d && !a.needsMetadata {
			unlisted = append(unlisted, d.bare(a.origin.Target))
		}
	}
	a.Kernels = append(append(a.Kernels, unlisted...), listed...)
	if len(listed)+len(unlisted) > 0 {
		a.Compilers = compiler.Add(a.Compilers, a.origin.Compilers)
	}
	a.module = module{}
}

// lastWord returns the word before the given tail of a line, without quotes.
func lastWord(line []byte, tail string) string {
	line, _, _ = bytes.Cut(line, []byte(tail))
	return unquote(string(line[bytes.LastIndexAny(line, " \t")+1:]))
}
