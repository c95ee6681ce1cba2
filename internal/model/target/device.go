package target

import (
	"slices"
	"strconv"
	"strings"
)

// generics lists the processors of each generic target, as the table "AMDGPU Generic Processors" of
// LLVM's AMDGPUUsage does. A name does not tell them: gfx9-generic leaves out gfx90a and gfx942.
var generics = map[string]string{
	"gfx9-generic":    "gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c",
	"gfx9-4-generic":  "gfx940 gfx941 gfx942 gfx950",
	"gfx10-1-generic": "gfx1010 gfx1011 gfx1012 gfx1013",
	"gfx10-3-generic": "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036",
	"gfx11-generic":   "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153 gfx1154",
	"gfx11-7-generic": "gfx1170 gfx1171 gfx1172",
	"gfx12-generic":   "gfx1200 gfx1201",
	"gfx12-5-generic": "gfx1250 gfx1251",
	"gfx13-generic":   "gfx1310",
}

// Runs reports whether a device can run machine code that was built for the given target. Besides
// its own, that is code for an AMD generic target that lists it, and code for an earlier NVIDIA
// device of its generation. Code with the suffix a runs only on the very device.
func Runs(code, device string) bool {
	if Fits(code, device) {
		return true
	}
	if built, suffix, ok := capability(code); ok {
		has, _, _ := capability(device)
		return suffix != "a" && built/10 == has/10 && built <= has
	}
	generic, _, _ := strings.Cut(code, ":")
	processor, _, _ := strings.Cut(device, ":")
	return slices.Contains(strings.Fields(generics[generic]), processor) && Fits(strings.Replace(code, generic, processor, 1), device)
}

// CompilesPTX reports whether a device's driver can compile PTX that was made for the given target.
// Plain PTX suits every later device. With a suffix, it suits those that its machine code would.
func CompilesPTX(ptx, device string) bool {
	made, suffix, ok := capability(ptx)
	has, _, _ := capability(device)
	return ok && suffix == "" && made <= has || Runs(ptx, device)
}

// capability takes a name such as sm_90a apart.
func capability(name string) (number int, suffix string, ok bool) {
	rest, isNVIDIA := strings.CutPrefix(name, "sm_")
	digits := strings.TrimRight(rest, "af")
	number, err := strconv.Atoi(digits)
	return number, rest[len(digits):], isNVIDIA && err == nil
}
