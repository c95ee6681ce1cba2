package target

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// CPU is the target of a kernel that OpenCL compiled for no GPU.
const CPU = "cpu"

var namePattern = regexp.MustCompile(`^(gfx[0-9][0-9a-z-]*(:[a-z]+[+-])*|sm_[0-9]+[a-z]?)$`)

// CheckName returns an error if name is not spelled like an AMD or NVIDIA target.
func CheckName(name string) error {
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%.80q is not a target such as gfx908, gfx90a:xnack- or sm_90", name)
	}
	return nil
}

// Covers reports whether a wanted target takes in a kernel's. It does if it only
// leaves out features: gfx90a covers gfx90a:xnack-, and sm_90 covers sm_90a. Code for
// sm_100f is marked only sm_100.
func Covers(wanted, target string) bool {
	if wanted == target || IsNVIDIA(wanted) && (wanted+"a" == target || wanted == target+"f") {
		return true
	}
	wants, has := strings.Split(wanted, ":"), strings.Split(target, ":")
	return wants[0] == has[0] && !slices.ContainsFunc(wants, func(feature string) bool { return !slices.Contains(has, feature) })
}

// Fits reports whether two targets differ only in features that one of them leaves out.
func Fits(a, b string) bool { return Covers(a, b) || Covers(b, a) }

// IsNVIDIA reports whether name is one of NVIDIA's targets.
func IsNVIDIA(name string) bool { return strings.HasPrefix(name, "sm_") }

// The vendors, as users spell them.
const (
	AMD    = "amd"
	NVIDIA = "nvidia"
)

// IsNamed reports whether an input said which target a kernel is for.
func IsNamed(name string) bool { return name != "" && name != "gfx-unknown" }
