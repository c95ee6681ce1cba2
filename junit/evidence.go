package junit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/spillstat/spillstat/internal/base/xmltok"
	"github.com/spillstat/spillstat/internal/model/symbol"
)

// facts are what the properties and output of a case or a suite say.
type facts struct {
	device, note      string
	tier              Tier
	evidence, kernels []string
	flaky             bool
	merged            bool // the suite comes from a Merge
	listsAttempts     bool // its runner writes each attempt as a case, the failed ones first
}

// The properties that merge writes.
const (
	tierProperty     = "relevance"
	evidenceProperty = "evidence"
	flakyProperty    = "flaky"
	sourceProperty   = "spillstat.source" // the file that a suite first came from
	noteProperty     = "spillstat.note"   // the message of a row that passed
	rootPrefix       = "testsuites."      // before an attribute of the root
)

func (f *facts) property(name, value string) {
	switch strings.TrimPrefix(name, rootPrefix) {
	case "gpu", "device", "target":
		if !slices.Contains(strings.Fields(f.device), value) {
			f.device = strings.TrimSpace(f.device + " " + value)
		}
	case sourceProperty:
		f.merged = true
	case noteProperty:
		f.note = value
	case "go.version", "dd_tags[test.id]": // gotestsum's for a suite, and ReTestItems' for a case
		f.listsAttempts = true
	case tierProperty:
		if Tier(value).Valid() {
			f.tier = Tier(value)
		}
	case evidenceProperty:
		f.evidence = union(f.evidence, strings.FieldsFunc(value, func(r rune) bool { return r == ',' || r == '\n' }))
	case "kernel", "kernels":
		f.launched(strings.Split(value, ";"))
	case flakyProperty:
		f.flaky = value == "true"
	}
}

// OutputCut is among the evidence of a test whose output CTest shortened. It may have
// launched more kernels than are known.
const OutputCut = "output-cut"

func (f *facts) output(t *xmltok.Token) {
	if bytes.Contains(t.Data, []byte("output was removed since it exceeds")) {
		f.evidence = union(f.evidence, []string{OutputCut})
	}
	if !bytes.Contains(t.Data, []byte(symbol.LaunchMarker)) {
		return
	}
	seen := map[string]bool{}
	var names []string
	for line := range strings.Lines(t.Text()) {
		if name := symbol.Launched(line); !seen[name] {
			seen[name], names = true, append(names, name)
		}
	}
	f.launched(names)
}

func (f *facts) launched(names []string) {
	var kernels []string
	for _, name := range names {
		name = symbol.CleanLaunched(name)
		if name != "" {
			kernels = append(kernels, name)
		}
	}
	f.kernels = union(f.kernels, kernels)
	if len(kernels) > 0 {
		f.evidence = union(f.evidence, []string{"launch"})
	}
}

// relevance returns the tier that the facts give. A launch is direct evidence.
func (f *facts) relevance() Tier {
	if len(f.kernels) > 0 {
		return Compiler
	}
	return f.tier
}
