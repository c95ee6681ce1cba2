package html

import (
	"cmp"
	"slices"

	"github.com/spillstat/spillstat/internal/model/target"
	"github.com/spillstat/spillstat/internal/render"
	"github.com/spillstat/spillstat/metrics"
)

// A fit is how registers bound occupancy for some kernels. Those that share one can
// share a plot.
type fit struct {
	Steps []step `json:"steps,omitzero"`
	Unit  string `json:"unit,omitzero"` // of occupancy, if it is not that of the column
	Note  string `json:"note"`          // how to read the steps, or why there are none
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
			places[k] = slices.IndexFunc(t.Fits, func(g fit) bool { return g.Note == f.Note && slices.Equal(g.Steps, f.Steps) })
			if places[k] < 0 {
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
		return fit{Note: "No steps, and no hint for the next wave: the input names no target. Give it with --target."}
	case target.SMOf(name) != nil:
		f := fit{Note: "The line is the most that the registers allow. Below it, the block size or shared memory is the limit."}
		f.Unit = render.UnitOf(&probe, metrics.Occupancy)
		f.Steps = stepsOf(probe, target.MostRegistersPerThread)
		return f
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
	f.Steps = stepsOf(probe, family.MostRegisters)
	if f.Steps == nil {
		f.Note = "No steps: this wave size is not modelled."
	}
	return f
}

// stepsOf returns the steps of a kernel with no figures, or nil if its occupancy is not modelled.
func stepsOf(probe metrics.Kernel, mostRegisters int) (steps []step) {
	probe.Set(metrics.SGPR, 0)
	probe.Set(metrics.LDS, 0)
	for registers := 1; registers <= mostRegisters; registers++ {
		k := probe
		k.Set(metrics.VGPRCount, registers)
		k.Derive()
		waves, ok := k.Get(metrics.Occupancy)
		if !ok {
			return nil
		}
		if last := len(steps) - 1; last >= 0 && steps[last].Waves == waves {
			steps = steps[:last]
		}
		steps = append(steps, step{registers, waves})
	}
	return steps
}
