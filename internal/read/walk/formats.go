package walk

import (
	"bytes"
	"io"

	"github.com/spillstat/spillstat/internal/read/container"
)

// A format is a kind of file that is known by its first bytes.
type format struct {
	name string
	test func(head []byte) bool

	// A container has one of these three openers.
	unwrap func(io.Reader) (io.ReadCloser, error) // gives the one thing that it holds
	stream container.StreamLister
	list   container.Lister

	shape     Shape // of what stream or list finds
	kind      Kind  // of a format without an opener: PassedOver if it stands for an absent file, Failed if it is not supported
	isGPU     bool  // it may stand where a container promises GPU code
	isPackage bool  // its links may lead into other packages
}

// formats is searched in order. Tar is first, since a tar archive starts with a file's name.
var formats = []format{
	{name: "tar archive", test: magicAt(257, "ustar\x00", "ustar "), stream: container.Tar, shape: Archive},
	{name: "conda package", test: container.IsConda, list: container.Zip, shape: Archive, isPackage: true},
	{name: "zip archive", test: magic("PK\x03\x04"), list: container.Zip, shape: Archive},
	{name: "Debian package", test: magic(container.DebMagic), list: container.Deb, shape: Archive, isPackage: true},
	{name: "RPM package", test: magic(container.RPMMagic), unwrap: container.OpenRPM, isPackage: true},
	{name: "cpio archive", test: container.IsCpio, stream: container.Cpio, shape: Archive},
	{name: "an RPM payload of format 6, or with a file over 4 GiB; convert the package with rpm2archive", test: magic("07070X"), kind: Failed},
	{name: "Git LFS pointer", test: magic("version https://git-lfs.github.com/spec/"), kind: PassedOver},

	{name: "gzip stream", test: magic("\x1f\x8b"), unwrap: container.OpenGzip},
	{name: "zstd stream", test: magic("\x28\xb5\x2f\xfd", "\x50\x2a\x4d\x18"), unwrap: container.OpenZstd}, // pzstd starts with a skippable frame
	{name: "xz stream", test: magic("\xfd7zXZ\x00"), unwrap: container.OpenXZ},
	{name: "LZMA stream", test: container.IsLZMA, unwrap: container.OpenLZMA},
	{name: "bzip2 stream", test: magicAt(4, "1AY&SY", "\x17rE8P\x90"), unwrap: container.OpenBzip2}, // a block, or the end
	{name: "LZ4 stream", test: magic("\x04\x22\x4d\x18", "\x02\x21\x4c\x18"), unwrap: container.OpenLZ4},

	{name: "code object", test: container.IsCodeObject, kind: CodeObject, isGPU: true},
	{name: "cubin", test: container.IsCubin, kind: Cubin, isGPU: true},
	{name: "LLVM bitcode", test: magic("BC\xc0\xde", "\xde\xc0\x17\x0b"), kind: Unfinished, isGPU: true},
	{name: "SPIR-V", test: magic("\x03\x02\x23\x07"), kind: Unfinished, isGPU: true},
	{name: "offload bundle", test: container.IsBundle, list: container.Bundles, shape: Object, isGPU: true},
	{name: "offload binary", test: magic(container.OffloadMagic), list: container.OffloadBinaries, shape: Object, isGPU: true},
	{name: "fatbin", test: magic(container.FatbinMagic), list: container.Fatbins, shape: Object, isGPU: true},
	{name: "kpack archive", test: container.IsKpack, list: container.Kpack, shape: Linked, isGPU: true},

	{name: "file of CuPy's cache", test: container.IsCuPy, list: container.CuPy, shape: Linked},
	{name: "thin archive", test: magic(container.ThinArchiveMagic), list: container.ThinArchive, shape: Object},
	{name: "static library", test: magic(container.ArchiveMagic), list: container.Archive, shape: Object},
	{name: "ELF object", test: container.IsELFObject, list: container.ELF, shape: Object},
	{name: "ELF file", test: container.IsELF, list: container.ELF, shape: Linked},
	{name: "PE file", test: container.IsLinkedPE, list: container.PE, shape: Linked},
	{name: "COFF object", test: container.IsCOFF, list: container.PE, shape: Object},
}

// anyFile is the format of whatever no row claims.
var anyFile = format{kind: File}

func formatOf(head []byte) *format {
	for i := range formats {
		if formats[i].test(head) {
			return &formats[i]
		}
	}
	return &anyFile
}

func (f *format) needsRandomAccess() bool {
	return f.list != nil || f.kind == CodeObject || f.kind == Cubin
}

func (f *format) isBinary() bool { return f.isGPU || !f.shape.HoldsFiles() }

func magic(numbers ...string) func([]byte) bool { return magicAt(0, numbers...) }

// magicAt returns a test for any of the numbers at an offset.
func magicAt(offset int, numbers ...string) func([]byte) bool {
	return func(head []byte) bool {
		for _, number := range numbers {
			if bytes.HasPrefix(head[min(offset, len(head)):], []byte(number)) {
				return true
			}
		}
		return false
	}
}
