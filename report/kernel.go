package report

import (
	"strconv"

	"github.com/spillstat/spillstat/demangle"
	"github.com/spillstat/spillstat/internal/model/jsondoc"
	"github.com/spillstat/spillstat/metrics"
)

// This file writes a kernel as JSON. A library has a hundred thousand, for which encoding/json
// takes ten times as long as the scan. line.go reads the fields in the same order.

var allMetrics = metrics.All()

// metricKeys holds what stands before each figure, such as `,"vgpr":`.
var metricKeys = func() (keys []string) {
	for _, m := range allMetrics {
		keys = append(keys, string(appendKey([]byte{','}, m)))
	}
	return keys
}()

// AppendKernel appends a kernel as the JSON object that a report holds. enums may be nil.
func AppendKernel(out []byte, k *metrics.Kernel, enums *demangle.Enums) []byte {
	return whole.appendKernel(out, k, enums)
}

// A form says which of a kernel's fields are written.
type form bool

const (
	whole form = false
	terse form = true // none that is null, or that is derived and so never read
)

// appendKernel writes a kernel with one field for each row of the metric table.
func (f form) appendKernel(out []byte, k *metrics.Kernel, enums *demangle.Enums) []byte {
	out = appendString(append(out, `{"name":`...), k.Name)
	if f == whole {
		out = appendString(append(out, `,"demangled":`...), enums.Full(k.Name))
	}
	out = f.appendText(out, `,"target":`, k.Target)
	out = f.appendText(out, `,"source":`, k.Source)
	out = terse.appendText(out, `,"variant":`, k.Variant)
	for _, m := range allMetrics {
		if figure, known := k.Get(m); known || f == whole {
			out = appendFigure(append(out, metricKeys[m]...), m, figure)
		}
	}
	if f == whole {
		out = strconv.AppendBool(append(out, `,"ambiguous":`...), k.Ambiguous())
	}
	if k.Ambiguous() {
		out = appendCandidates(append(out, `,"candidates":`...), k)
	}
	out = f.appendLaunch(appendRanges(out, k), k)
	if k.Code != nil {
		out = appendCode(out, k.Code)
	}
	return append(out, '}')
}

func appendCode(out []byte, code *metrics.Code) []byte {
	out = append(out, `,"code":`...)
	start := len(out)
	out = terse.appendText(out, `,"digest":`, code.Digest)
	out = terse.appendText(out, `,"bytes":`, code.Bytes)
	out = terse.appendText(out, `,"mix":`, code.Mix)
	out = terse.appendText(out, `,"callee":`, code.Callee)
	out = terse.appendNumber(out, `,"callee_loop_scratch_ops":`, code.CalleeLoopOps)
	if len(out) == start {
		return append(out, "{}"...)
	}
	out[start] = '{' // in place of the first comma
	return append(out, '}')
}

func (f form) appendLaunch(out []byte, k *metrics.Kernel) []byte {
	out = terse.appendNumber(out, `,"lds_reserved":`, int(k.ReservedLDS))
	out = strconv.AppendBool(append(out, `,"occupancy_estimated":`...), k.OccupancyEstimated)
	out = terse.appendNumber(out, `,"occupancy_model":`, int(k.OccupancyModel))
	if f == whole {
		out = appendLimiters(append(out, `,"occupancy_limiters":`...), k)
	}
	out = f.appendNumber(out, `,"wave_size":`, int(k.Launch.WaveSize))
	out = f.appendNumber(out, `,"workgroup_min":`, int(k.Launch.MinWorkgroup))
	out = f.appendNumber(out, `,"workgroup_max":`, int(k.Launch.MaxWorkgroup))
	out = terse.appendNumber(out, `,"tensor_columns":`, int(k.Launch.TensorColumns))
	out = terse.appendNumber(out, `,"vgpr_allocated":`, int(k.Launch.Allocated))
	if k.Launch.CUMode {
		out = append(out, `,"cu_mode":true`...)
	}
	if k.SharedAtLaunch {
		out = append(out, `,"shared_at_launch":true`...)
	}
	out = terse.appendNumber(out, `,"block_size":`, int(k.Stated.Threads))
	if k.Stated.HasShared {
		out = strconv.AppendInt(append(out, `,"dynamic_shared":`...), int64(k.Stated.Shared), 10)
	}
	return out
}

// appendLimiters writes what [jsondoc.Limiters] returns.
func appendLimiters(out []byte, k *metrics.Kernel) []byte {
	limiters, known := k.Limiters()
	if !known {
		return append(out, "null"...)
	}
	out = append(out, '[')
	for i, l := range limiters {
		if i > 0 {
			out = append(out, ',')
		}
		out = appendString(append(out, `{"by":`...), l.By)
		out = append(whole.appendNumber(out, `,"cut":`, l.Cut), '}')
	}
	return append(out, ']')
}

// isPlain reports whether text stands in JSON as it is.
func isPlain(text []byte) bool {
	for _, c := range text {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			return false
		}
	}
	return true
}

func appendString(out []byte, text string) []byte {
	quoted := append(append(out, '"'), text...)
	if isPlain(quoted[len(out)+1:]) {
		return append(quoted, '"')
	}
	escaped, _ := jsondoc.Marshal(text) // a string cannot fail
	return append(out, escaped...)
}

// appendText writes a field that is null if it is empty.
func (f form) appendText(out []byte, key, text string) []byte {
	if text == "" {
		return f.appendNull(out, key)
	}
	return appendString(append(out, key...), text)
}

// appendNumber writes a field that is null if it is 0.
func (f form) appendNumber(out []byte, key string, n int) []byte {
	if n == 0 {
		return f.appendNull(out, key)
	}
	return strconv.AppendInt(append(out, key...), int64(n), 10)
}

func (f form) appendNull(out []byte, key string) []byte {
	if f == terse {
		return out
	}
	return append(append(out, key...), "null"...)
}

func appendRanges(out []byte, k *metrics.Kernel) []byte {
	before := `,"ranges":{`
	for _, m := range allMetrics {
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
	for _, m := range allMetrics {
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
