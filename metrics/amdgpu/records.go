package amdgpu

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/spillstat/spillstat/metrics"
)

// ReadRecords returns the kernels of an optimization record (*.opt.yaml, from
// -fsave-optimization-record). Device functions are left out. A record never
// names the target.
//
// An error is a [metrics.Gap] with the given name. The kernels before it are
// returned too.
func ReadRecords(r io.Reader, name string) (*Code, error) {
	p := records{latest: map[string]int{}}
	err := eachLine(r, name, p.line)
	if err == nil && p.document.open {
		err = metrics.Gap{Input: name, Cause: "the last record is cut short"}
	}
	var kernels []metrics.Kernel
	for i := range p.functions {
		f := &p.functions[i]
		// Clang 15 to 18 report device functions: with no occupancy, and no LDS line.
		if occupancy, _ := f.Get(metrics.Occupancy); occupancy == 0 && f.seen[metrics.VGPRSpill] && !f.seen[metrics.LDS] {
			continue
		}
		kernels = append(kernels, f.Kernel)
		if i := slices.IndexFunc(alwaysRecorded, func(m metrics.Metric) bool { return !f.seen[m] }); i >= 0 && err == nil {
			err = metrics.Gap{Input: name, Cause: fmt.Sprintf("the records of %.200s are cut short: none gives %s", f.Name, alwaysRecorded[i])}
		}
	}
	return &Code{Kernels: kernels}, err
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
	functions []function
	latest    map[string]int // by name; a name recurs in joined files
	document  document
}

type function struct {
	metrics.Kernel
	seen [metrics.DynamicStack + 1]bool
}

// A document is one record, which gives one figure.
type document struct {
	open, wanted                    bool
	name, function, value, location string
}

func (p *records) line(line []byte) (cause string) {
	d := &p.document
	switch {
	case bytes.HasPrefix(line, []byte("--- !")):
		if d.open {
			return "the record before this line is cut short"
		}
		*d = document{open: true}
	case string(line) == "...":
		if d.wanted {
			cause = p.add(d)
		}
		*d = document{}
	case bytes.HasPrefix(line, []byte("Pass:")):
		d.wanted = bytes.Contains(line, []byte("kernel-resource-usage"))
	case d.wanted:
		switch key, value := cutField(bytes.TrimLeft(line, " ")); key {
		case "Name":
			d.name = value
		case "Function":
			d.function = value
		case "- " + d.name:
			d.value = value
		case "DebugLoc", "Line": // a long path pushes the rest to a line of its own
			d.location += string(line)
		}
	}
	return cause
}

var debugLoc = regexp.MustCompile(`File:\s*(.*),\s*Line:\s*(\d+)`)

func (p *records) add(d *document) (cause string) {
	if d.function == "" {
		return "the record names no function"
	}
	if d.name == "FunctionName" {
		k := metrics.Kernel{Name: d.function}
		if match := debugLoc.FindStringSubmatch(d.location); match != nil {
			k.Source = unquote(match[1]) + ":" + match[2]
		}
		p.latest[k.Name] = len(p.functions)
		p.functions = append(p.functions, function{Kernel: k})
	} else if m, ok := recordMetrics[d.name]; ok {
		i, named := p.latest[d.function]
		if !named || p.functions[i].seen[m] {
			return fmt.Sprintf("a %s record of %.200s follows no FunctionName record", d.name, d.function)
		}
		p.functions[i].Set(m, figure(d.value))
		p.functions[i].seen[m] = true
	}
	return ""
}
