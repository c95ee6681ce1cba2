//go:build linux

package backend

import (
	"bytes"
	"regexp"

	"github.com/spillstat/spillstat/internal/read/container"
)

var ptxTarget = regexp.MustCompile(`(?m)^\s*\.target\s+(sm_\d+[af]?)\b`)

// PTXTargets returns the targets of the PTX in an image, which is a fatbin or PTX itself. The
// driver compiles PTX if no cubin suits the device.
func PTXTargets(image []byte) (targets []string) {
	if !bytes.HasPrefix(image, []byte(container.FatbinMagic)) {
		if m := ptxTarget.FindSubmatch(image); m != nil && !bytes.Contains(image[:len(image)-1], []byte{0}) {
			return []string{string(m[1])}
		}
		return nil
	}
	// Loading the image reports a damaged fatbin.
	_ = container.Fatbins(section(image), func(unit container.Part) error {
		return unit.List(unit.Data, func(entry container.Part) error {
			if entry.PTXTarget != "" {
				targets = append(targets, entry.PTXTarget)
			}
			return nil
		})
	})
	return targets
}
