package html

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/metrics"
)

// A fit is how registers bound occupancy for some kernels. Those that share one can
// share a plot.
type fit struct {
	Steps []step `json:"steps,omitzero"`
	Note  string `json:"note"` // how to read the steps, or why there are none
}

// A step is the most registers with which so many waves fit.
type step struct {
	Registers int `json:"registers"`
	Waves     int `json:"waves"`
}

// addFits adds the fits, and a column that gives each row's.
func (t *table) addFits(rows []kernelRow) {
	type key struct {
		target string
		wave   uint16
	}
	places := map[key]int{}
	t.add(column{Key: "fit", Role: asData}, func(i int) cell {
		if rows[i].gone {
			return cell{Text: "gone"}
		}
		k := key{rows[i].target, rows[i].Launch.WaveSize}
		if _, seen := places[k]; !seen {
			f := fitOf(k.target, k.wave)
			if places[k] = slices.IndexFunc(t.Fits, func(g fit) bool { return g.Note == f.Note && slices.Equal(g.Steps, f.Steps) }); places[k] < 0 {
				places[k], t.Fits = len(t.Fits), append(t.Fits, f)
			}
		}
		return cell{Text: "built", Value: known(places[k])}
	})
}

// fitOf asks the model of occupancy about a kernel that only its registers limit.
func fitOf(name string, wave uint16) fit {
	probe, family := metrics.Kernel{Target: name}, target.FamilyOf(name)
	switch {
	case name == "":
		return fit{Note: "No steps: the input names no target. Give it with --target."}
	case probe.IsNVIDIA():
		return fit{Note: "No steps: occupancy on NVIDIA depends on the block size at launch, and is not modelled."}
	case family == nil:
		return fit{Note: "No steps: this target's register file is not known."}
	}
	f := fit{Note: "The line is the most that the registers allow. Below it, something else is the limit."}
	if len(family.WaveSizes) == 1 {
		wave = uint16(family.WaveSizes[0])
	} else if wave == 0 {
		f.Note = "The line is the most that the registers allow in wave32; the input gives no wave size."
	}
	probe.Launch = metrics.Launch{WaveSize: cmp.Or(wave, 32), MaxWorkgroup: 256}
	probe.Set(metrics.SGPR, 0)
	probe.Set(metrics.LDS, 0)
	for registers := 1; registers <= family.MostRegisters; registers++ {
		k := probe
		k.Set(metrics.VGPRCount, registers)
		k.Derive()
		waves, ok := k.Get(metrics.Occupancy)
		if !ok {
			return fit{Note: "No steps: this wave size is not modelled."}
		}
		if last := len(f.Steps) - 1; last >= 0 && f.Steps[last].Waves == waves {
			f.Steps = f.Steps[:last]
		}
		f.Steps = append(f.Steps, step{registers, waves})
	}
	return f
}
