package filekind

import (
	"bytes"
	"path"
	"regexp"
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

var promises = map[Promise]*regexp.Regexp{
	HostCode: endings(`o|obj|a|lib|so|dll|pyd|co`), // other programs use .co too
	GPUCode:  endings(`hsaco|hipfb|cubin|fatbin|kpack`),
	Packed:   endings(`whl|zip|tar|conda|deb|rpm|7z|rar|cpio|lzma|lz|lzo|` + compressed + `|tgz|txz|tzst|tbz2?`),
	Image:    endings(`run|pyz|pex|appimage|msi|cab|sif|sqsh|squashfs|iso`),
	XML:      endings(`xml`),
	Data:     endings(`json`),
	Source:   endings(`c|cc|cpp|cxx|cu|cuh|h|hip|hpp|go|java|js|ts|py|pyc|pyi|rb|rs|sh|ps1|cmake|groovy|md|rst|html|xsd|xslt?|ya?ml|diff|patch`),
}

const compressed = `gz|zst|xz|bz2|lz4`

func endings(choices string) *regexp.Regexp { return regexp.MustCompile(`(?i)^\.(` + choices + `)$`) }

var (
	compressedEnding = endings(compressed)
	libraryVersion   = regexp.MustCompile(`(?i)\.so(\.\d+)+$`)
)

// PromiseOf returns what a file of that name should hold.
func PromiseOf(name string) Promise {
	if strings.HasPrefix(name, "._") { // macOS keeps a file's attributes under this name, in archives too
		return Nothing
	}
	if libraryVersion.MatchString(name) {
		return HostCode
	}
	for promise, ending := range promises {
		if ending.MatchString(path.Ext(name)) {
			return promise
		}
	}
	return Nothing
}

// Decompressed returns the name of what a compressed file holds: "a.xml" for "a.xml.gz".
func Decompressed(name string) string {
	if ending := path.Ext(name); compressedEnding.MatchString(ending) {
		return strings.TrimSuffix(name, ending)
	}
	return name
}

// IsBlank reports whether a file was created and never written: it is empty, or has zeros.
func IsBlank(head []byte) bool { return len(bytes.Trim(head, "\x00 \t\r\n")) == 0 }
