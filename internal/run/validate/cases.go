//go:build linux

package validate

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/spillstat/spillstat/internal/run/manifest"
)

// compareCases compares two manifests as the runner reads them. It returns the cases with a wider
// tolerance, the buffers that are checked no more, and those that are to hold other values. A
// manifest that cannot be read fails its lane, and a case that is gone shows in the run.
func compareCases(basePath, headPath string) (wider, unchecked, altered []string) {
	base, _ := manifest.Load(basePath)
	head, _ := manifest.Load(headPath)
	before := map[string]*manifest.Case{}
	for i := range base {
		before[base[i].Name] = &base[i]
	}
	for i := range head {
		c, old, isWider := &head[i], before[head[i].Name], false
		if old == nil {
			continue
		}
		for _, was := range old.Args {
			at := slices.IndexFunc(c.Args, func(a manifest.Arg) bool { return a.Name == was.Name })
			if at < 0 || !isChecked(old, &was) {
				continue
			}
			is, buffer := &c.Args[at], was.Name+" of "+c.Name
			if !isChecked(c, is) {
				unchecked = append(unchecked, buffer)
				continue
			}
			if was.Expect != nil && (is.Expect == nil || !bytes.Equal(was.Expect.Pattern, is.Expect.Pattern)) {
				altered = append(altered, buffer)
			}
			if a, b := was.Tolerance, is.Tolerance; !isWider && (b.Absolute > a.Absolute || b.Relative > a.Relative) {
				isWider, wider = true, append(wider, fmt.Sprintf("%s from atol %g and rtol %g to %g and %g", c.Name, a.Absolute, a.Relative, b.Absolute, b.Relative))
			}
		}
	}
	return wider, unchecked, altered
}

func isChecked(c *manifest.Case, a *manifest.Arg) bool {
	return a.Count > 0 && (a.Expect != nil || c.Reference != nil)
}
