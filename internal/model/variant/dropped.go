package variant

import "github.com/spillstat/spillstat/metrics"

// markDropped sets [metrics.Kernel.Dropped] for each JIT variant that cannot launch, if another of its
// name and target may.
func markDropped(kernels []metrics.Kernel) {
	type family struct{ name, target string }
	launchable := map[family]bool{}
	for i := range kernels {
		if k := &kernels[i]; IsJIT(k.Variant) && !k.CannotLaunch() {
			launchable[family{k.Name, k.Target}] = true
		}
	}
	for i := range kernels {
		k := &kernels[i]
		k.Dropped = IsJIT(k.Variant) && k.CannotLaunch() && launchable[family{k.Name, k.Target}]
	}
}
