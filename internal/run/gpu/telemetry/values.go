//go:build linux

package telemetry

import (
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
)

var (
	pciAddress = regexp.MustCompile(`^(?:([0-9a-f]{4,8}):)?([0-9a-f]{2}:[0-9a-f]{2}\.[0-7])$`)
	uuidText   = regexp.MustCompile(`^(?:GPU|MIG)-[0-9a-fA-F-]{1,64}$`)
	quantity   = regexp.MustCompile(`^(\d+(?:\.\d+)?) *(\S*)$`)
)

// PCI returns an address as dddd:bb:dd.f in lower case, or "" if text is none.
func PCI(text string) string {
	match := pciAddress.FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return ""
	}
	domain, _ := strconv.ParseUint(match[1], 16, 32)
	return fmt.Sprintf("%04x:%s", domain, match[2])
}

// UUID returns text if it is spelled like the UUID of a GPU or a MIG instance, and otherwise "".
func UUID(text string) string { return uuidText.FindString(text) }

// percent reads "37" or "37 %".
func percent(text string) *float64 {
	if match := quantity.FindStringSubmatch(text); match != nil && (match[2] == "" || match[2] == "%") {
		if n, err := strconv.ParseFloat(match[1], 64); err == nil && n <= 100 {
			return &n
		}
	}
	return nil
}

// Both tools count in powers of two, and in MiB where they give no unit.
var units = map[string]float64{"": 1 << 20, "B": 1, "KB": 1 << 10, "KiB": 1 << 10, "MB": 1 << 20, "MiB": 1 << 20, "GB": 1 << 30, "GiB": 1 << 30}

// size reads "283" or "283 MB", and returns bytes.
func size(text string) *uint64 {
	if match := quantity.FindStringSubmatch(text); match != nil {
		n, err := strconv.ParseFloat(match[1], 64)
		if unit, ok := units[match[2]]; ok && err == nil && n*unit < 1<<53 {
			return new(uint64(n * unit))
		}
	}
	return nil
}

func index(text string) *int {
	if n, err := strconv.ParseUint(text, 10, 31); err == nil {
		return new(int(n))
	}
	return nil
}

// known blanks the tools' ways of saying that they do not know.
func known(text string) string {
	if text == "N/A" || strings.HasPrefix(text, "[") {
		return ""
	}
	return text
}

// readText returns "" for a file that is missing or fails.
func readText(path string) string {
	data, err := os.ReadFile(path)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(data))
}

// Slot leaves out of a PCI address the function number, in which partitions differ.
func Slot(address string) string {
	slot, _, _ := strings.Cut(address, ".")
	return slot
}
