package amdtext

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"

	"github.com/spillstat/spillstat/internal/base/logline"
	"github.com/spillstat/spillstat/internal/read/buildlog/dialect"
	"github.com/spillstat/spillstat/metrics"
)

const recordStart = "--- !"

// RecordCues are the texts with which an optimization record starts.
var RecordCues = []string{recordStart + "Analysis", recordStart + "Missed", recordStart + "Passed", recordStart + "Failure"}

// NewRecords returns a reader of optimization records, as -fsave-optimization-record writes
// them. It leaves out device functions. A record never names the target.
func NewRecords(f *dialect.Findings) dialect.Reader {
	return &records{Findings: f, latest: map[string]int{}}
}

var recordMetrics = map[string]metrics.Metric{
	"NumSGPR": metrics.SGPR, "NumVGPR": metrics.VGPR, "NumAGPR": metrics.AGPR,
	"ScratchSize": metrics.Scratch, "DynamicStack": metrics.DynamicStack, "Occupancy": metrics.Occupancy,
	"SGPRSpill": metrics.SGPRSpill, "VGPRSpill": metrics.VGPRSpill, "BytesLDS": metrics.LDS,
}

var alwaysRecorded = []metrics.Metric{
	metrics.SGPR, metrics.VGPR, metrics.Scratch, metrics.Occupancy, metrics.SGPRSpill, metrics.VGPRSpill, metrics.LDS,
}

type records struct {
	*dialect.Findings
	functions []function
	latest    map[string]int // by name; a name recurs in joined files
	document  document
	anyPass   bool // some document was a record, and not other YAML with the same tag
}

type function struct {
	metrics.Kernel
	seen [metrics.DynamicStack + 1]bool
}

// A document is one record, which gives one figure.
type document struct {
	open, wanted                    bool
	prefixed                        bool // its lines have a prefix
	name, function, value, location string
}

func (p *records) Take(line dialect.Line) bool {
	d, text := &p.document, line.Text
	if before, _, found := bytes.Cut(text, []byte(recordStart)); found && !logline.IsSourceText(logline.TrimPrefixes(before)) {
		if d.open && p.anyPass {
			p.Gaps.Add(dialect.CutShort, line.Number, "the record before this line is cut short")
		}
		*d = document{open: true, prefixed: len(before) > 0}
		return true
	}
	if !d.open {
		return false
	}
	if d.prefixed {
		text = fromKey(text)
	}
	switch {
	case isDocumentEnd(text), d.prefixed && logline.HasSuffix(text, "...") && !recordKey.Match(text):
		if d.wanted {
			p.add(d, line.Number)
		}
		*d = document{}
	case logline.HasPrefix(text, "Pass:"):
		d.wanted, p.anyPass = bytes.Contains(text, []byte("kernel-resource-usage")), true
		p.Seen = p.Seen || d.wanted
	case d.wanted:
		switch key, value := cutField(bytes.TrimLeft(text, " ")); key {
		case "Name":
			d.name = value
		case "Function":
			d.function = value
		case "- " + d.name:
			d.value = value
		case "DebugLoc", "Line": // a long path pushes the rest to a line of its own
			d.location += string(text)
		}
	}
	return d.open
}

var recordKey = regexp.MustCompile(`(?:^|[^A-Za-z-])((?:Pass|Name|Function|DebugLoc|Line|- [A-Z][A-Za-z]+): .*)`)

// fromKey returns a line of a record without its prefix.
func fromKey(line []byte) []byte {
	if match := recordKey.FindSubmatch(line); match != nil {
		return match[1]
	}
	return line
}

var debugLoc = regexp.MustCompile(`File:\s*(.*),\s*Line:\s*(\d+)`)

func (p *records) add(d *document, line int) {
	m, isFigure := recordMetrics[d.name]
	i, named := p.latest[d.function]
	switch {
	case d.function == "":
		p.Gaps.Add(dialect.Orphan, line, "the record names no function")
	case d.name == "FunctionName":
		k := metrics.Kernel{Name: d.function}
		if match := debugLoc.FindStringSubmatch(d.location); match != nil {
			k.Source = unquote(match[1]) + ":" + match[2]
		}
		p.latest[k.Name] = len(p.functions)
		p.functions = append(p.functions, function{Kernel: k})
		p.Held++
	case !isFigure:
	case !named || p.functions[i].seen[m]:
		p.Gaps.Add(dialect.Orphan, line, fmt.Sprintf("a %s record of %.200s follows no FunctionName record", d.name, d.function))
	default:
		p.functions[i].Set(m, dialect.Figure(d.value))
		p.functions[i].seen[m] = true
	}
}

func (p *records) Finish() {
	isCut := p.document.open && p.anyPass
	if isCut {
		p.Gaps.Add(dialect.CutShort, 0, "the last record is cut short")
	}
	for i := range p.functions {
		f := &p.functions[i]
		// Clang 15 to 18 report device functions: with no occupancy, and no LDS line.
		if occupancy, _ := f.Get(metrics.Occupancy); occupancy == 0 && f.seen[metrics.VGPRSpill] && !f.seen[metrics.LDS] {
			continue
		}
		p.Kernels = append(p.Kernels, f.Kernel)
		if lacked := slices.IndexFunc(alwaysRecorded, func(m metrics.Metric) bool { return !f.seen[m] }); lacked >= 0 && !isCut {
			p.Gaps.Add(dialect.CutShort, 0, fmt.Sprintf("the records of %.200s are cut short: none gives %s", f.Name, alwaysRecorded[lacked]))
		}
	}
}
