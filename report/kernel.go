package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/jsondoc"
	"github.com/spillstat/spillstat/metrics"
)

// kernelJSON encodes a kernel with one field for each row of the metric table.
type kernelJSON metrics.Kernel

func (j *kernelJSON) MarshalJSON() ([]byte, error) {
	k := (*metrics.Kernel)(j)
	var head bytes.Buffer
	encoder := json.NewEncoder(&head)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(struct {
		Name      string  `json:"name"`
		Demangled string  `json:"demangled"`
		Target    *string `json:"target"`
		Source    *string `json:"source"`
	}{k.Name, demangle.Full(k.Name), jsondoc.OrNull(k.Target), jsondoc.OrNull(k.Source)})

	out := bytes.TrimSuffix(head.Bytes(), []byte("}\n"))
	for _, m := range metrics.All() {
		figure, _ := k.Get(m)
		out = appendFigure(appendKey(append(out, ','), m), m, figure)
	}
	out = strconv.AppendBool(append(out, `,"ambiguous":`...), k.Ambiguous())
	if k.Ambiguous() {
		out = appendCandidates(append(out, `,"candidates":`...), k)
	}
	return append(out, '}'), err
}

func appendCandidates(out []byte, k *metrics.Kernel) []byte {
	beforeKey := byte('{')
	for _, m := range metrics.All() {
		if k.Candidates(m) == nil {
			continue
		}
		out = appendKey(append(out, beforeKey), m)
		beforeFigure := byte('[')
		for _, figure := range k.Candidates(m) {
			out, beforeFigure = appendFigure(append(out, beforeFigure), m, figure), ','
		}
		out, beforeKey = append(out, ']'), ','
	}
	return append(out, '}')
}

func appendKey(out []byte, m metrics.Metric) []byte {
	return append(append(append(out, '"'), m.String()...), `":`...)
}

func appendFigure(out []byte, m metrics.Metric, figure int) []byte {
	switch {
	case figure == metrics.Unknown:
		return append(out, "null"...)
	case m.Info().Boolean:
		return strconv.AppendBool(out, figure != 0)
	}
	return strconv.AppendInt(out, int64(figure), 10)
}

// parseKernel turns a decoded element of "kernels" into a kernel. A metric with
// no field is unknown.
func parseKernel(element any) (k metrics.Kernel, err error) {
	fields, _ := element.(map[string]any)
	for _, text := range []struct {
		name  string
		value *string
	}{{"name", &k.Name}, {"target", &k.Target}, {"source", &k.Source}} {
		var ok bool
		if *text.value, ok = fields[text.name].(string); !ok && fields[text.name] != nil {
			return k, fmt.Errorf("a kernel's %q must be a string", text.name)
		}
	}
	if k.Name == "" {
		return k, errors.New(`a kernel must be an object with a "name"`)
	}

	candidates, _ := fields["candidates"].(map[string]any)
	for _, m := range metrics.All() {
		figure, err := parseFigure(m, fields[m.String()])
		if err != nil {
			return k, err
		}
		k.Set(m, figure)

		values, _ := candidates[m.String()].([]any)
		if len(values) == 0 || figure != metrics.Unknown {
			continue
		}
		figures := make([]int, len(values))
		for i, value := range values {
			if figures[i], err = parseFigure(m, value); err != nil {
				return k, err
			}
		}
		k.SetCandidates(m, figures)
	}
	return k, nil
}

func parseFigure(m metrics.Metric, value any) (int, error) {
	boolean := m.Info().Boolean
	switch value := value.(type) {
	case nil:
		return metrics.Unknown, nil
	case bool:
		if boolean && value {
			return 1, nil
		} else if boolean {
			return 0, nil
		}
	case float64:
		if !boolean && value >= 0 && value < metrics.Unbounded && value == math.Trunc(value) {
			return int(value), nil
		}
	}
	if boolean {
		return 0, fmt.Errorf("a kernel's %q must be true, false or null", m)
	}
	return 0, fmt.Errorf("a kernel's %q must be null or a whole number from 0 to %d", m, metrics.Unbounded-1)
}
