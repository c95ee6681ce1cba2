package symbol

import (
	"regexp"
	"strings"
)

// LaunchMarker precedes the kernel's name in the line that the HIP runtime logs for each
// launch under AMD_LOG_LEVEL.
const LaunchMarker = "ShaderName : "

var colourCode = regexp.MustCompile(`(?:\x1b|\x{fffd}|#x1B|\[NON-XML-CHAR-0x1B\])\[[0-9;]*m`) // as readers and runners replace ESC

// Launched returns the kernel that a line says was launched, or "".
func Launched(line string) string {
	if _, name, ok := strings.Cut(line, LaunchMarker); ok {
		return CleanLaunched(colourCode.ReplaceAllString(name, ""))
	}
	return ""
}

// CleanLaunched returns a name without its descriptor's suffix, or "" for a kernel of the runtime's own.
func CleanLaunched(name string) string {
	name = strings.TrimSpace(name)
	if strings.HasPrefix(name, "__amd_rocclr_") {
		return ""
	}
	return strings.Clone(strings.TrimSuffix(strings.TrimSuffix(name, " [clone .kd]"), ".kd"))
}
