//go:build linux

package gpu

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"
)

// PCIVariable gives a job the address of the GPU that was locked for it.
const PCIVariable = "SPILLRUN_GPU_PCI"

// What else a job learns of its claim.
const (
	lockVariable     = "SPILLRUN_GPU_LOCK"
	basisVariable    = "SPILLRUN_GPU_BASIS"
	activityVariable = "SPILLRUN_GPU_ACTIVITY"
)

// Environ returns base, changed so that the claimed GPU is device 0 and the only one.
func (c *Claim) Environ(base []string) []string {
	d, host := &c.Device, c.machine.host
	activity, _ := json.Marshal(c.Before)
	env := append(unclaimed(base), PCIVariable+"="+d.PCI, basisVariable+"="+string(c.Basis), activityVariable+"="+string(activity))
	if c.Lock != nil {
		env = append(env, lockVariable+"="+c.Lock.Name())
	}
	// Some frameworks refuse the other vendor's variables, so those are set only at need.
	if d.Vendor == NVIDIA {
		env = append(env, cudaMask+"="+d.UUID)
		if host.HasDriver(AMD) {
			env = append(env, rocrMask+"=-1")
		}
		return env
	}
	selector := d.UUID
	if lookUp(selector, c.machine.numbered(AMD)) == nil { // it has none, or shares it
		selector = strconv.Itoa(*d.Ordinal)
	}
	// Ray refuses the first variable without the second, and HIP would otherwise obey CUDA's.
	env = append(env, rocrMask+"="+selector, hipMask+"=0")
	if host.HasDriver(NVIDIA) {
		env = append(env, cudaMask+"=-1")
	}
	return env
}

// HideAll returns base, changed so that no runtime of AMD or NVIDIA sees a GPU.
func HideAll(base []string) []string {
	// Not empty, which some versions of HIP take for unset.
	return append(unclaimed(base), rocrMask+"=-1", hipMask+"=-1", cudaMask+"=-1", openCLMask+"=-1")
}

// unclaimed returns a copy of env with no mask and no claim.
func unclaimed(env []string) []string {
	ours := []string{rocrMask, hipMask, cudaMask, openCLMask, PCIVariable, lockVariable, basisVariable, activityVariable}
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(ours, name)
	})
}
