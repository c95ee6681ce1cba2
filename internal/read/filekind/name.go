package filekind

import (
	"bytes"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A job that failed or was killed leaves files with nothing in them to tell their kind. Among
// other files, only the name says that one should have held evidence.

// A Promise is what a file's name says that it holds.
type Promise uint8

// The promises.
const (
	Nothing  Promise = iota
	HostCode         // an object or a library
	GPUCode
	Packed // an archive, a package or a compressed file
	Image  // an installer or a file system, which is not read
	XML
	Data   // JSON
	Source // a program or prose, which may quote a test report
)

// promises has each ending of a name, in lower case.
var promises = byEnding(map[Promise]string{
	HostCode: ".o .obj .a .lib .so .dll .pyd .co", // other programs use .co too
	GPUCode:  ".hsaco .hipfb .cubin .fatbin .kpack",
	Packed:   ".whl .zip .tar .conda .deb .rpm .7z .rar .cpio .lz .lzo .tgz .txz .tzst .tbz .tbz2 " + compressed,
	Image:    ".run .pyz .pex .appimage .msi .cab .sif .sqsh .squashfs .iso",
	XML:      ".xml",
	Data:     ".json",
	Source: ".c .cc .cpp .cxx .cu .cuh .h .hip .hpp .go .java .js .ts .py .pyc .pyi .rb .rs .sh .ps1 .cmake .groovy " +
		".md .rst .html .xsd .xsl .xslt .yml .yaml .diff .patch",
})

const compressed = ".gz .zst .xz .lzma .bz2 .lz4"

func byEnding(lists map[Promise]string) map[string]Promise {
	all := map[string]Promise{}
	for promise, endings := range lists {
		for ending := range strings.FieldsSeq(endings) {
			all[ending] = promise
		}
	}
	return all
}

var libraryVersion = regexp.MustCompile(`\.so(\.\d+)+$`)

// PromiseOf returns what a file of that name should hold.
func PromiseOf(name string) Promise {
	if strings.HasPrefix(name, "._") { // macOS keeps a file's attributes under this name, in archives too
		return Nothing
	}
	name = strings.ToLower(name)
	if strings.Contains(name, ".so.") && libraryVersion.MatchString(name) {
		return HostCode
	}
	return promises[path.Ext(name)]
}

// probePath matches what CMake, Meson and Autoconf leave of their trials of a compiler.
var probePath = regexp.MustCompile(`(^|/)(CMakeFiles/(\d+\.\d+\.\d+[^/]*|CMakeScratch|CMakeTmp|Check(CUDA|HIP)|_CMakeLTOTest-\w+)/|meson-private/sanity|` +
	`(CMake(Error|Output)\.log|CMakeConfigureLog\.yaml|config\.log|meson-log\.txt)$)`)

// IsProbe reports whether a path is that of a build tool's trial of a compiler. Those are no part of
// the build, and some are meant to fail.
func IsProbe(path string) bool {
	mayBe := strings.Contains(path, "CMake") || strings.Contains(path, "meson-") || strings.HasSuffix(path, "config.log")
	return mayBe && probePath.MatchString(strings.ReplaceAll(path, `\`, "/"))
}

var programEndings = strings.Fields(".c .cc .cpp .cxx .cu .cuh .h .hip .hpp .inl .ii .hipi .go .java .js .ts .rs")

// IsProgram reports whether a file is named like source code whose comments may quote a compiler.
func IsProgram(name string) bool { return slices.Contains(programEndings, path.Ext(name)) }

// Decompressed returns the name of what a compressed file holds: "a.xml" for "a.xml.gz".
func Decompressed(name string) string {
	ending := path.Ext(name)
	if slices.Contains(strings.Fields(compressed), strings.ToLower(ending)) {
		return strings.TrimSuffix(name, ending)
	}
	return name
}

// IsBlank reports whether a file was created and never written: it is empty, or has zeros.
func IsBlank(head []byte) bool { return len(bytes.Trim(head, "\x00 \t\r\n")) == 0 }
