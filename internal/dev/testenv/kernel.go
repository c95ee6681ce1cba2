package testenv

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spillstat/spillstat/metrics"
)

// KernelOf turns a row of a truth table into a kernel. A cell that is no number
// or boolean is unknown.
func KernelOf(row map[string]string) metrics.Kernel {
	k := metrics.Kernel{Name: row["name"]}
	for _, m := range metrics.All() {
		cell := strings.NewReplacer("false", "0", "true", "1").Replace(row[m.String()])
		if figure, err := strconv.Atoi(cell); err == nil {
			k.Set(m, figure)
		}
	}
	return k
}

// Describe spells out a kernel's name, its target and its figures for the given
// metrics, or for all. It leaves out what is unknown.
func Describe(k *metrics.Kernel, only ...metrics.Metric) string {
	if only == nil {
		only = metrics.All()
	}
	s := strings.TrimSpace(k.Name + " " + k.Target)
	for _, m := range only {
		if figure, ok := k.Get(m); ok {
			s += fmt.Sprintf(" %s=%d", m, figure)
		} else if c := k.Candidates(m); c != nil {
			s += fmt.Sprintf(" %s=%v", m, c)
		} else if k.HasRange(m) {
			least, most := k.Bounds(m)
			s += strings.Replace(fmt.Sprintf(" %s=%d..%d", m, least, most), strconv.Itoa(metrics.Unbounded), "", 1)
		}
	}
	return s
}

// DescribeAll describes each of kernels.
func DescribeAll(kernels []metrics.Kernel, only ...metrics.Metric) []string {
	var rows []string
	for i := range kernels {
		rows = append(rows, Describe(&kernels[i], only...))
	}
	return rows
}

// Kernels is the reverse of DescribeAll: "name gfx908 vgpr=64 agpr=0..4 lds=0|8".
func Kernels(descriptions ...string) (kernels []metrics.Kernel) {
	number := func(text string) int {
		if n, err := strconv.Atoi(text); err == nil {
			return n
		}
		return metrics.Unbounded
	}
	for _, description := range descriptions {
		fields := strings.Fields(description)
		k := metrics.Kernel{Name: fields[0]}
		for _, field := range fields[1:] {
			name, value, _ := strings.Cut(field, "=")
			m, isMetric := metrics.Lookup(name)
			if least, most, isRange := strings.Cut(value, ".."); isRange {
				k.SetRange(m, number(least), number(most))
			} else if one, other, isChoice := strings.Cut(value, "|"); isChoice {
				k.SetCandidates(m, []int{number(one), number(other)})
			} else if isMetric {
				k.Set(m, number(value))
			} else {
				k.Target = field
			}
		}
		kernels = append(kernels, k)
	}
	return kernels
}
