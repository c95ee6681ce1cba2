package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"strconv"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/metrics"
)

// kernelJSON encodes a kernel with one field for each row of the metric table.
type kernelJSON struct {
	kernel *metrics.Kernel
	enums  *demangle.Enums
}

func (j kernelJSON) MarshalJSON() ([]byte, error) {
	k := j.kernel
	var head bytes.Buffer
	err := jsondoc.NewEncoder(&head).Encode(struct {
		Name      string  `json:"name"`
		Demangled string  `json:"demangled"`
		Target    *string `json:"target"`
		Source    *string `json:"source"`
		Variant   string  `json:"variant,omitempty"`
	}{k.Name, j.enums.Full(k.Name), jsondoc.OrNull(k.Target), jsondoc.OrNull(k.Source), k.Variant})

	out := bytes.TrimSuffix(head.Bytes(), []byte("}\n"))
	for _, m := range metrics.All() {
		figure, _ := k.Get(m)
		out = appendFigure(appendKey(append(out, ','), m), m, figure)
	}
	out = strconv.AppendBool(append(out, `,"ambiguous":`...), k.Ambiguous())
	if k.Ambiguous() {
		out = appendCandidates(append(out, `,"candidates":`...), k)
	}
	out = appendRanges(out, k)

	extra := launchJSON{
		k.ReservedLDS, k.OccupancyEstimated, k.OccupancyModel, jsondoc.Limiters(k),
		jsondoc.OrNull(k.Launch.WaveSize), jsondoc.OrNull(k.Launch.MinWorkgroup), jsondoc.OrNull(k.Launch.MaxWorkgroup),
		(*codeJSON)(k.Code),
	}
	tail, tailErr := json.Marshal(extra)
	return append(append(out, ','), bytes.TrimPrefix(tail, []byte("{"))...), errors.Join(err, tailErr)
}

type launchJSON struct {
	ReservedLDS  uint16            `json:"lds_reserved,omitzero"`
	Estimated    bool              `json:"occupancy_estimated"`
	Model        uint8             `json:"occupancy_model,omitzero"`
	Limiters     []jsondoc.Limiter `json:"occupancy_limiters"` // derived, so never read
	WaveSize     *uint16           `json:"wave_size"`
	MinWorkgroup *uint16           `json:"workgroup_min"`
	MaxWorkgroup *uint16           `json:"workgroup_max"`
	Code         *codeJSON         `json:"code,omitempty"`
}

type codeJSON struct {
	Digest        string `json:"digest,omitempty"`
	Callee        string `json:"callee,omitempty"`
	CalleeLoopOps int    `json:"callee_loop_scratch_ops,omitempty"`
}

func appendRanges(out []byte, k *metrics.Kernel) []byte {
	before := `,"ranges":{`
	for _, m := range metrics.All() {
		if !k.HasRange(m) {
			continue
		}
		least, most := k.Bounds(m)
		if most == metrics.Unbounded {
			most = metrics.Unknown
		}
		out = appendFigure(append(appendKey(append(out, before...), m), '['), m, least)
		out, before = append(appendFigure(append(out, ','), m, most), ']'), ","
	}
	if before == "," {
		out = append(out, '}')
	}
	return out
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
