package main

// This file packs the programs for pip, by Python's "Binary distribution format".

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"

	"github.com/spillstat/spillstat/junit"
)

// wheelPlatforms has the oldest system that each build runs on: spillrun needs glibc, and Go 1.26 macOS 12.
var wheelPlatforms = map[string]string{
	"linux/amd64": "manylinux_2_17_x86_64", "linux/arm64": "manylinux_2_17_aarch64",
	"darwin/amd64": "macosx_12_0_x86_64", "darwin/arm64": "macosx_12_0_arm64",
	"windows/amd64": "win_amd64", "windows/arm64": "win_arm64",
}

var (
	releaseVersion = regexp.MustCompile(`^v?(\d+(?:\.\d+)+)(?:-(rc)\.?(\d+))?`)
	versionWords   = regexp.MustCompile(`[a-z0-9]+`)
)

// pythonVersion spells a version as pip wants it. What follows the release becomes a local label.
func pythonVersion(version string) string {
	public, rest := "0", version
	if m := releaseVersion.FindStringSubmatch(version); m != nil {
		public, rest = strings.Join(m[1:], ""), version[len(m[0]):]
	}
	if words := versionWords.FindAllString(strings.ToLower(rest), -1); words != nil {
		return public + "+" + strings.Join(words, ".")
	}
	return public
}

const metadata = `Metadata-Version: 2.4
Name: spillstat
Version: %s
Summary: Fails a CI job when a GPU kernel spills registers or gets worse
License-Expression: MIT
License-File: LICENSE
`

// wheel returns the name and the files of a wheel. pip puts the programs on PATH, and pytest finds the plugin.
func wheel(version, platform string, programs []file, licence []byte) (name string, files []file) {
	version = pythonVersion(version)
	stem, tag := "spillstat-"+version, "py3-none-"+wheelPlatforms[platform]
	info, plugin := stem+".dist-info/", strings.TrimSuffix(junit.PluginFile, ".py")
	files = append(inFolder(stem+".data/scripts", programs),
		file{junit.PluginFile, 0o644, []byte(junit.Plugin())},
		file{info + "METADATA", 0o644, fmt.Appendf(nil, metadata, version)},
		file{info + "WHEEL", 0o644, fmt.Appendf(nil, "Wheel-Version: 1.0\nGenerator: spillstat\nRoot-Is-Purelib: false\nTag: %s\n", tag)},
		file{info + "entry_points.txt", 0o644, fmt.Appendf(nil, "[pytest11]\n%s = %[1]s\n", plugin)},
		file{info + "licenses/LICENSE", 0o644, licence},
	)
	var record []byte
	for _, f := range files {
		sum := sha256.Sum256(f.data)
		record = fmt.Appendf(record, "%s,sha256=%s,%d\n", f.path, base64.RawURLEncoding.EncodeToString(sum[:]), len(f.data))
	}
	record = fmt.Appendf(record, "%sRECORD,,\n", info)
	return stem + "-" + tag + ".whl", append(files, file{info + "RECORD", 0o644, record})
}
