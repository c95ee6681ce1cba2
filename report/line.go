package report

import (
	"bytes"
	"math"

	"github.com/spillstat/spillstat/metrics"
)

// A lineScanner reads a kernel in just the two spellings of [form], twelve times as fast as
// encoding/json: see BenchmarkRead. It gives up on any other, and on what is rare, such as
// candidates and escapes. Where it succeeds, its result is that of [parseKernel].
type lineScanner struct {
	rest   []byte
	failed bool

	// A report is sorted by name, so most kernels start as the one before did.
	names   []byte // that start, up to the end of "demangled"
	name    string
	targets map[string]string
}

func (s *lineScanner) kernel(line []byte) (k metrics.Kernel, ok bool) {
	s.rest, s.failed = line, false
	k.Name = s.readNames()
	if s.skip(`,"target":`) {
		k.Target = s.intern(s.textOrNull())
	}
	if s.skip(`,"source":`) {
		k.Source = string(s.textOrNull())
	}
	if s.skip(`,"variant":`) {
		k.Variant = string(s.text())
	}
	for _, m := range allMetrics {
		if s.skip(metricKeys[m]) { // an earlier release had fewer
			k.Set(m, s.figure(m))
		}
	}
	s.skip(`,"ambiguous":false`)
	if s.skip(`,"ranges":{`) {
		s.readRanges(&k)
	}
	s.readLaunch(&k)
	if s.skip(`,"code":{`) {
		k.Code = s.code()
	}
	s.after("}")
	return k, !s.failed && len(s.rest) == 0 && k.Name != ""
}

func (s *lineScanner) readNames() string {
	if len(s.names) > 0 && bytes.HasPrefix(s.rest, s.names) {
		s.rest = s.rest[len(s.names):]
		return s.name
	}
	line := s.rest
	name := string(s.after(`{"name":`).text())
	if s.skip(`,"demangled":`) {
		s.text()
	}
	if !s.failed {
		s.name, s.names = name, append(s.names[:0], line[:len(line)-len(s.rest)]...)
	}
	return name
}

func (s *lineScanner) intern(target []byte) string {
	if known, ok := s.targets[string(target)]; ok {
		return known
	}
	if s.targets == nil {
		s.targets = map[string]string{}
	}
	name := string(target)
	s.targets[name] = name
	return name
}

func (s *lineScanner) readRanges(k *metrics.Kernel) {
	from := len(",")
	for _, m := range allMetrics {
		if !s.skip(metricKeys[m][from:]) {
			continue
		}
		from = 0
		least := s.after("[").figure(m)
		most := s.after(",").figure(m)
		s.after("]")
		if most == metrics.Unknown {
			most = metrics.Unbounded
		}
		_, known := k.Get(m)
		s.failed = s.failed || known || least < 0 || least > most
		k.SetRange(m, least, most)
	}
	s.after("}")
}

func (s *lineScanner) readLaunch(k *metrics.Kernel) {
	k.ReservedLDS = s.sizeOf(`,"lds_reserved":`)
	k.OccupancyEstimated = s.after(`,"occupancy_estimated":`).boolean()
	k.OccupancyModel = uint8(min(s.sizeOf(`,"occupancy_model":`), math.MaxUint8))
	if s.skip(`,"occupancy_limiters":`) {
		s.skipLimiters()
	}
	k.Launch.WaveSize = s.sizeOf(`,"wave_size":`)
	k.Launch.MinWorkgroup = s.sizeOf(`,"workgroup_min":`)
	k.Launch.MaxWorkgroup = s.sizeOf(`,"workgroup_max":`)
	k.Launch.TensorColumns = s.sizeOf(`,"tensor_columns":`)
	k.Launch.Allocated = s.sizeOf(`,"vgpr_allocated":`)
	k.Launch.CUMode = s.skip(`,"cu_mode":true`)
	k.SharedAtLaunch = s.skip(`,"shared_at_launch":true`)
	k.Stated.Threads = s.sizeOf(`,"block_size":`)
	if s.skip(`,"dynamic_shared":`) {
		stateShared(k, float64(s.numberOrNull()))
	}
}

func (s *lineScanner) skipLimiters() {
	if s.skip("null") || s.skip("[]") {
		return
	}
	for before := `[{"by":`; s.skip(before); before = `,{"by":` {
		s.text()
		s.after(`,"cut":`).numberOrNull()
		s.after("}")
		if s.skip("]") {
			return
		}
	}
	s.failed = true
}

func (s *lineScanner) code() *metrics.Code {
	var code metrics.Code
	from := len(",")
	read := func(key string) string {
		if !s.skip(key[from:]) {
			return ""
		}
		from = 0
		return string(s.text())
	}
	code.Digest = read(`,"digest":`)
	code.Bytes = read(`,"bytes":`)
	code.Mix = read(`,"mix":`)
	code.Callee = read(`,"callee":`)
	if code.Callee != "" {
		code.CalleeLoopOps = max(s.after(`,"callee_loop_scratch_ops":`).numberOrNull(), 0)
	}
	s.after("}")
	return &code
}

// skip passes over text if that is next, and reports whether it was.
func (s *lineScanner) skip(text string) bool {
	if len(s.rest) < len(text) || string(s.rest[:len(text)]) != text {
		return false
	}
	s.rest = s.rest[len(text):]
	return true
}

// after passes over text, which must be next.
func (s *lineScanner) after(text string) *lineScanner {
	s.failed = s.failed || !s.skip(text)
	return s
}

func (s *lineScanner) text() []byte {
	text, rest, closed := bytes.Cut(s.after(`"`).rest, []byte(`"`))
	s.rest, s.failed = rest, s.failed || !closed || !isPlain(text)
	return text
}

func (s *lineScanner) textOrNull() []byte {
	if s.skip("null") {
		return nil
	}
	return s.text()
}

func (s *lineScanner) boolean() bool {
	if s.skip("true") {
		return true
	}
	s.after("false")
	return false
}

// numberOrNull returns [metrics.Unknown] for null.
func (s *lineScanner) numberOrNull() (n int) {
	const mostDigits = 9 // which stay below metrics.Unbounded
	digits := 0
	for ; digits < min(len(s.rest), mostDigits) && s.rest[digits]-'0' <= 9; digits++ {
		n = 10*n + int(s.rest[digits]-'0')
	}
	if digits == 0 {
		s.after("null")
		return metrics.Unknown
	}
	s.rest, s.failed = s.rest[digits:], s.failed || digits > 1 && s.rest[0] == '0'
	return n
}

// sizeOf reads a field that may be absent.
func (s *lineScanner) sizeOf(key string) uint16 {
	if !s.skip(key) {
		return 0
	}
	n := s.numberOrNull()
	s.failed = s.failed || n > math.MaxUint16
	return uint16(max(n, 0))
}

func (s *lineScanner) figure(m metrics.Metric) int {
	switch {
	case !m.Info().Boolean:
		return s.numberOrNull()
	case s.skip("null"):
		return metrics.Unknown
	case s.boolean():
		return 1
	}
	return 0
}
