package report

import (
	"errors"
	"fmt"
	"math"

	"github.com/spillstat/spillstat/metrics"
)

// parseKernel turns a decoded element of "kernels" into a kernel. A metric with
// no field is unknown.
func parseKernel(element any) (k metrics.Kernel, err error) {
	fields, _ := element.(map[string]any)
	for _, text := range []struct {
		name  string
		value *string
	}{{"name", &k.Name}, {"target", &k.Target}, {"source", &k.Source}, {"variant", &k.Variant}} {
		var ok bool
		*text.value, ok = fields[text.name].(string)
		if !ok && fields[text.name] != nil {
			return k, fmt.Errorf("a kernel's %q must be a string", text.name)
		}
	}
	if k.Name == "" {
		return k, errors.New(`a kernel must be an object with a "name"`)
	}

	candidates, _ := fields["candidates"].(map[string]any)
	ranges, _ := fields["ranges"].(map[string]any)
	for _, m := range allMetrics {
		if err := parseMetric(&k, m, fields[m.String()], candidates[m.String()], ranges[m.String()]); err != nil {
			return k, err
		}
	}
	k.OccupancyEstimated, _ = fields["occupancy_estimated"].(bool)
	size := func(name string) uint16 {
		if n, _ := fields[name].(float64); n >= 0 && n <= math.MaxUint16 {
			return uint16(n)
		}
		return 0
	}
	k.OccupancyModel = uint8(min(size("occupancy_model"), math.MaxUint8))
	k.Launch = metrics.Launch{WaveSize: size("wave_size"), MinWorkgroup: size("workgroup_min"), MaxWorkgroup: size("workgroup_max")}
	k.Launch.TensorColumns = size("tensor_columns")
	k.Launch.Allocated = size("vgpr_allocated")
	k.Launch.CUMode, _ = fields["cu_mode"].(bool)
	k.SharedAtLaunch, _ = fields["shared_at_launch"].(bool)
	k.Stated.Threads = size("block_size")
	if shared, ok := fields["dynamic_shared"].(float64); ok {
		stateShared(&k, shared)
	}
	k.Code = parseCode(fields["code"])
	k.ReservedLDS = size("lds_reserved")
	return k, nil
}

// stateShared records the stored size of shared memory that is given at launch, if it can be one.
func stateShared(k *metrics.Kernel, size float64) {
	if size >= 0 && size < metrics.Unbounded {
		k.Stated.Shared, k.Stated.HasShared = uint32(size), true
	}
}

func parseCode(value any) *metrics.Code {
	fields, ok := value.(map[string]any)
	if !ok {
		return nil
	}
	var code metrics.Code
	code.Digest, _ = fields["digest"].(string)
	code.Bytes, _ = fields["bytes"].(string)
	code.Mix, _ = fields["mix"].(string)
	code.Callee, _ = fields["callee"].(string)
	ops, _ := fields["callee_loop_scratch_ops"].(float64)
	code.CalleeLoopOps = int(min(max(ops, 0), metrics.Unbounded))
	return &code
}

// parseMetric takes the first that there is of a figure, candidates and a range.
func parseMetric(k *metrics.Kernel, m metrics.Metric, value, candidates, bounds any) error {
	figure, err := parseFigure(m, value)
	k.Set(m, figure)
	if err != nil || figure != metrics.Unknown {
		return err
	}
	figures, err := parseFigures(m, candidates)
	if err != nil || len(figures) > 0 {
		k.SetCandidates(m, figures)
		return err
	}
	if figures, err = parseFigures(m, bounds); err != nil || len(figures) == 0 {
		return err
	}
	if len(figures) == 2 && figures[1] == metrics.Unknown {
		figures[1] = metrics.Unbounded
	}
	if len(figures) != 2 || figures[0] < 0 || figures[0] > figures[1] {
		return fmt.Errorf("a kernel's range for %q must be [least, most]", m)
	}
	k.SetRange(m, figures[0], figures[1])
	return nil
}

func parseFigures(m metrics.Metric, list any) (figures []int, err error) {
	values, _ := list.([]any)
	for _, value := range values {
		figure, err := parseFigure(m, value)
		if err != nil {
			return nil, err
		}
		figures = append(figures, figure)
	}
	return figures, nil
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
