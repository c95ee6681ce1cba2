package report

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spillstat/spillstat/internal/base/parallel"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics"
)

const (
	maxValueSize = 64 << 20 // of one kernel, or of one other top-level field
	maxElements  = 10_000_000
)

// Read reads a report in UTF-8, streaming its kernels. It ignores fields that it
// does not know, and refuses another major version.
//
// An error is a [metrics.Gap] that gives the name and the line.
func Read(r io.Reader, name string) (*Report, error) {
	p := parser{name: name, source: newSource(r)}
	p.decoder = json.NewDecoder(&p.source)
	if err := p.document(); err != nil {
		return nil, err
	}
	for i := range p.report.Kernels {
		restoreReserve(&p.report.Kernels[i])
		p.report.Kernels[i].DeriveCannotLaunch() // which releases up to 0.2 did not store
	}
	return &p.report, nil
}

// restoreReserve migrates a kernel that is from a cubin, and was stored before reports had
// "lds_reserved". Such a kernel has no occupancy, and unlike that of a log, no exact spills.
func restoreReserve(k *metrics.Kernel) {
	_, hasOccupancy := k.Get(metrics.Occupancy)
	_, hasSpills := k.Get(metrics.SpillBytes)
	if k.ReservedLDS == 0 && !hasOccupancy && !hasSpills && !k.Ambiguous() {
		shared, _ := k.Get(metrics.LDS)
		k.ReservedLDS = uint16(target.LinkedReserve(k.Target, shared))
	}
}

type parser struct {
	name    string
	source  source
	decoder *json.Decoder

	report     Report
	schema     string
	hasKernels bool
	isVerdict  bool
	unlisted   int   // kernels that explain left out
	invalid    error // the first bad value; a foreign schema, perhaps yet to come, explains it better
}

func (p *parser) document() error {
	if err := p.expect('{', "a report must be a JSON object"); err != nil {
		return err
	}
	for p.decoder.More() {
		key, err := p.decoder.Token()
		if err != nil {
			return p.malformed(err)
		}
		if err := p.field(key); err != nil {
			return err
		}
	}
	if err := p.expect('}', ""); err != nil {
		return err
	}
	if _, err := p.decoder.Token(); !errors.Is(err, io.EOF) {
		if p.source.err != nil {
			return p.malformed(p.source.err)
		}
		return p.gap("more follows the end of the report", "give each report as an input of its own")
	}
	return p.validate()
}

func (p *parser) validate() error {
	gap := metrics.Gap{Input: p.name, Cure: "store a report with spillstat scan INPUT -o FILE.json"}
	switch {
	case p.schema != jsondoc.Schema && strings.HasPrefix(p.schema, "spillstat/v"):
		gap.Cause = fmt.Sprintf("the report's schema is %.40q, and this release reads %s", p.schema, jsondoc.Schema)
		gap.Cure = "upgrade spillstat"
	case p.schema != jsondoc.Schema:
		gap.Cause = fmt.Sprintf(`this JSON is not a report: it lacks "schema": %q`, jsondoc.Schema)
	case p.invalid != nil:
		return p.invalid
	case p.isVerdict && !p.hasKernels:
		gap.Cause = "this is the result of a check, a diff or a summary, and no stored report"
	case p.unlisted > 0:
		gap.Cause = "this is the result of explain, which leaves kernels out, and no stored report"
	case !p.hasKernels:
		gap.Cause = `the report has no "kernels" field`
	default:
		return nil
	}
	return gap
}

func (p *parser) field(key json.Token) error {
	switch key {
	case "schema":
		return p.decode(&p.schema, `"schema" must be a string`)
	case "kernels":
		p.hasKernels = true
		return array(p, "kernels", &p.report.Kernels, parseKernel, p.kernelLines)
	case "tests":
		return array(p, "tests", &p.report.Tests, unmarshal[junit.Test]("test"), nil)
	case "timings":
		return array(p, "timings", &p.report.Timings, unmarshal[Timing]("timing"), nil)
	case "provenance":
		var read Provenance
		err := p.decode(&read, `"provenance" has a field of the wrong type`)
		p.report.Provenance.Add(read)
		return err
	case "gaps":
		var gaps []jsondoc.Gap
		err := p.decode(&gaps, `"gaps" must be an array of objects with input, line, cause and cure`)
		for _, g := range gaps {
			p.report.Gaps = append(p.report.Gaps, metrics.Gap{Input: jsondoc.OrZero(g.Input), Line: jsondoc.OrZero(g.Line), Cause: g.Cause, Cure: jsondoc.OrZero(g.Cure)})
		}
		return err
	case "warnings":
		return p.decode(&p.report.Warnings, `"warnings" must be an array of strings`)
	case "unlisted":
		return p.decode(&p.unlisted, `"unlisted" must be a number`)
	case "verdict":
		p.isVerdict = true
	}
	return p.decode(new(json.RawMessage), "")
}

// array reads the field of that name into list. It decodes each element as a Raw,
// and a bad one does not stop the rest. If first is not nil, it may take the first elements.
func array[T, Raw any](p *parser, name string, list *[]T, parse func(Raw) (T, error), first func(*pile[T])) error {
	if err := p.expect('[', fmt.Sprintf("%q must be an array", name)); err != nil {
		return err
	}
	elements := pile[T]{full: [][]T{*list}, count: len(*list)}
	if first != nil {
		first(&elements)
	}
	for p.decoder.More() {
		if elements.count == maxElements {
			return p.gap(fmt.Sprintf("the report has more than the limit of %d %s", maxElements, name), "")
		}
		var raw Raw
		if err := p.decode(&raw, "a kernel holds a number that is out of range"); err != nil {
			return err
		}
		if element, err := parse(raw); err == nil {
			elements.add(element)
		} else if p.invalid == nil {
			p.invalid = p.gap(err.Error(), "")
		}
	}
	*list = elements.joined()
	return p.expect(']', "")
}

// unmarshal returns a parser for a type that decodes itself.
func unmarshal[T any](what string) func(json.RawMessage) (T, error) {
	return func(raw json.RawMessage) (value T, err error) {
		if err := any(&value).(json.Unmarshaler).UnmarshalJSON(raw); err != nil {
			return value, fmt.Errorf("a %s is not valid: %w", what, err)
		}
		return value, nil
	}
}

// decode reads the next value. One of another type is noted as invalid.
func (p *parser) decode(value any, otherwise string) error {
	p.source.valueSize = 0
	err := p.decoder.Decode(value)
	if _, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		p.invalid = cmp.Or(p.invalid, p.gap(otherwise, ""))
	} else if err != nil {
		return p.malformed(err)
	}
	return nil
}

func (p *parser) expect(delimiter json.Delim, otherwise string) error {
	token, err := p.decoder.Token()
	if err != nil {
		return p.malformed(err)
	}
	if token != delimiter {
		return p.gap(otherwise, "")
	}
	return nil
}

func (p *parser) malformed(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return metrics.Gap{Input: p.name, Line: p.source.lineEnds + 1, Cause: "the report is cut short", Cure: "store it again"}
	}
	// The decoder stops before the value that it could not read.
	rest, _ := io.ReadAll(p.decoder.Buffered())
	line := p.source.lineEnds + 1 - bytes.Count(bytes.TrimLeft(rest, " \t\r\n"), []byte("\n"))
	return metrics.Gap{Input: p.name, Line: line, Cause: "cannot read the report: " + err.Error()}
}

// gap returns an error on the line where the last value ended.
func (p *parser) gap(cause, cure string) error {
	rest, _ := io.ReadAll(p.decoder.Buffered())
	return metrics.Gap{Input: p.name, Line: p.source.lineEnds + 1 - bytes.Count(rest, []byte("\n")), Cause: cause, Cure: cure}
}

// A pile collects values in blocks. A slice that grows to millions would copy each of them five
// times, and leave as much garbage.
type pile[T any] struct {
	full  [][]T
	open  []T
	count int
}

func (p *pile[T]) add(value T) {
	const blockSize = 4096
	if len(p.open) == blockSize {
		p.full, p.open = append(p.full, p.open), make([]T, 0, blockSize)
	}
	p.open = append(p.open, value)
	p.count++
}

// joined returns nil for an empty pile.
func (p *pile[T]) joined() []T { return parallel.Concat(append(p.full, p.open)) }
