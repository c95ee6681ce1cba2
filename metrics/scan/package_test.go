package scan

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spillstat/spillstat/internal/dev/testenv"
	"github.com/spillstat/spillstat/report"
	"github.com/tinylib/msgp/msgp"
)

// tool runs a program in dir, and returns its standard output.
func tool(t *testing.T, dir, stdin string, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, args[0]), args[1:]...)
	var problems bytes.Buffer
	cmd.Dir, cmd.Stdin, cmd.Stderr = dir, strings.NewReader(stdin), &problems
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", args, err, &problems)
	}
	return string(out)
}

// checkCuts fails if data, cut anywhere, loses a kernel and has no gap.
func checkCuts(t *testing.T, name, data string, cuts int) {
	t.Helper()
	want := rows(readString(data))
	for size := 0; size < len(data); size += 1 + len(data)/cuts {
		if r := readString(data[:size]); len(r.Gaps) == 0 && !slices.Equal(rows(r), want) {
			t.Fatalf("%s cut to %d of %d bytes has no gap, and reads as %q", name, size, len(data), rows(r))
		}
	}
}

func TestRealLZMA(t *testing.T) {
	packed := tool(t, "", plainBundle(t), "xz", "--format=lzma", "-0", "-c")
	checkSmall(t, "one stream", packed, 1)
	for _, damaged := range []string{packed + packed, packed[:len(packed)-1], packed[:len(packed)/2], packed[:1] + "\x00\x00\x00\x40" + packed[5:]} {
		if len(readString(damaged).Gaps) == 0 {
			t.Errorf("no gap in %d bytes, where %d are sound", len(damaged), len(packed))
		}
	}
}

func TestRealCompressors(t *testing.T) {
	bundle := plainBundle(t)
	for _, command := range []string{"xz -0", "xz --x86 --lzma2=preset=0", "bzip2 -1", "lz4 -B4"} {
		t.Run(command, func(t *testing.T) {
			packed := tool(t, "", bundle, strings.Fields(command+" -c")...)
			checkSmall(t, "one stream", packed, 1)
			checkSmall(t, "joined streams", packed+packed, 2)
			// The bundle is whole before the end, so only the format can show these cuts.
			for cut := 1; cut < len(packed); cut += 1 + cut/20 {
				if len(readString(packed[:len(packed)-cut]).Gaps) == 0 {
					t.Fatalf("no gap without the last %d of %d bytes", cut, len(packed))
				}
			}
		})
	}
}

// packageTree has a library with two names, a link to it, and a link into another package.
func packageTree(t *testing.T) string {
	t.Helper()
	dir := folderOf(t, "root/usr/lib/libk.so.1", testenv.Sample(t, "amd/small.o"))
	lib := func(name string) string { return filepath.Join(dir, "root/usr/lib", name) }
	if err := errors.Join(os.Link(lib("libk.so.1"), lib("libsame.so")), os.Symlink("libk.so.1", lib("libk.so")), os.Symlink("libhip.so.6", lib("libhip.so"))); err != nil {
		t.Skip("needs links:", err)
	}
	return dir
}

func checkPackage(t *testing.T, name, data string) {
	t.Helper()
	checkSmall(t, name, data, 1)
	checkCuts(t, name, data, 60)
	if warnings := readString(data).Warnings; warnings != nil {
		t.Errorf("%s: got warnings %q", name, warnings)
	}
}

func TestRealDebianPackages(t *testing.T) {
	dir := packageTree(t)
	const control = "Package: k\nVersion: 1\nArchitecture: all\nMaintainer: k\nDescription: k\n"
	if err := errors.Join(os.Mkdir(filepath.Join(dir, "root/DEBIAN"), 0o755), os.WriteFile(filepath.Join(dir, "root/DEBIAN/control"), []byte(control), 0o644)); err != nil {
		t.Fatal(err)
	}
	for _, method := range []string{"xz", "zstd", "none"} {
		tool(t, dir, "", "dpkg-deb", "--nocheck", "-Z"+method, "-z1", "--build", "root", "k.deb")
		checkPackage(t, method, testenv.ReadFile(t, filepath.Join(dir, "k.deb")))
	}
}

func TestRealRPMPackages(t *testing.T) {
	dir := packageTree(t)
	spec := "Name: k\nVersion: 1\nRelease: 1\nSummary: k\nLicense: MIT\nAutoReqProv: no\n%description\nk\n%install\ncp -a " + dir + "/root/usr %{buildroot}\n%files\n/usr/lib/*\n"
	if err := os.WriteFile(filepath.Join(dir, "k.spec"), []byte(spec), 0o644); err != nil {
		t.Fatal(err)
	}
	for _, payload := range []string{"w1.zstdio", "w6.lzdio", "w.ufdio"} {
		tool(t, dir, "", "rpmbuild", "-bb", "k.spec", "--nodeps", "-D", "_topdir "+dir, "-D", "_dbpath "+dir, "-D", "_tmppath "+dir, "-D", "_rpmfilename k.rpm",
			"-D", "_binary_payload "+payload, "-D", "__os_install_post %nil", "-D", "_build_id_links none")
		checkPackage(t, payload, testenv.ReadFile(t, filepath.Join(dir, "RPMS/k.rpm")))
	}
}

func TestRealThinArchives(t *testing.T) {
	for _, ar := range []string{"ar", "llvm-ar-22"} {
		object := testenv.Sample(t, "amd/small.o")
		dir := folderOf(t, "objects/fifteen-chars.o", object, "lib/other.o", object)
		tool(t, dir, "", ar, "rcsT", "lib/libk.a", "objects/fifteen-chars.o", "lib/other.o")
		library := filepath.Join(dir, "lib/libk.a")
		thin := testenv.ReadFile(t, library)
		if alone, inFolder := whole(t, File(library)), whole(t, File(dir)); len(alone.Kernels) != 8 || len(inFolder.Kernels) != 8 {
			t.Errorf("%s: got %d kernels, and %d in its folder", ar, len(alone.Kernels), len(inFolder.Kernels))
		}
		readWhole(t, tarred(t, "lib/libk.a", thin, "lib/other.o", object, "objects/fifteen-chars.o", object))

		if err := os.Remove(filepath.Join(dir, "lib/other.o")); err != nil {
			t.Fatal(err)
		}
		for _, r := range []*report.Report{File(library), readString(tarred(t, "lib/libk.a", thin, "objects/fifteen-chars.o", object))} {
			if len(r.Gaps) != 1 || !strings.Contains(r.Gaps[0].Input, "other.o") {
				t.Errorf("%s: without a member, got gaps %v", ar, r.Gaps)
			}
		}
	}
}

const lfsPointer = "version https://git-lfs.github.com/spec/v1\noid sha256:abc\nsize 1234\n"

func TestFileWithoutItsContentIsAGapByItsName(t *testing.T) {
	for _, test := range []struct {
		name, content string
		gaps          int
	}{
		{"libk.so", lfsPointer, 1}, {"k.whl", lfsPointer, 1}, {"logo.png", lfsPointer, 0},
		{"k.whl", "", 1}, {"k.tar.gz", "<html>Not Found</html>", 1}, {"k.tar.gz", gzipped(""), 1}, {"k.7z", "7z\xbc\xaf\x27\x1c\x00\x04", 1},
		{"k.o.gz", gzipped(""), 1}, {"k.hsaco", "Not Found", 1}, {"libk.so", "libk.so.1", 0}, {"build.log", "", 0},
		{"notes.txt.gz", gzipped(""), 0},
	} {
		eachCollection(t, []string{"clean.o", testenv.Sample(t, "amd/small.o"), test.name, test.content}, func(t *testing.T, r *report.Report) {
			t.Helper()
			if len(r.Gaps) != test.gaps || r.Warnings != nil {
				t.Errorf("%s with %q: got gaps %v and warnings %q", test.name, test.content, r.Gaps, r.Warnings)
			}
		})
	}
}

func TestLinkNamedLikeALibraryMustLeadSomewhere(t *testing.T) {
	object := testenv.Sample(t, "amd/small.o")
	for target, gaps := range map[string]int{"k.o": 0, "second": 0, "gone.so": 1, "../elsewhere/libk.so": 1} {
		dir := folderOf(t, "k.o", object)
		var archive bytes.Buffer
		w := tar.NewWriter(&archive)
		for name, to := range map[string]string{"libk.so": target, "second": "k.o"} {
			if err := os.Symlink(to, filepath.Join(dir, name)); err != nil {
				t.Skip("needs symbolic links:", err)
			}
			_ = w.WriteHeader(&tar.Header{Name: name, Typeflag: tar.TypeSymlink, Linkname: to})
		}
		for _, r := range []*report.Report{File(dir), readString(archive.String() + tarred(t, "k.o", object))} {
			if len(r.Gaps) != gaps {
				t.Errorf("to %s: got gaps %v", target, r.Gaps)
			}
		}
	}
}

// kpack holds the code objects of lib/libk.so, laid out as ROCm's rocm_kpack writes them.
func kpack(compressed bool, objects ...string) string {
	const start = 64
	var body string
	var blobs []any
	units := map[string]any{}
	contents := map[string]any{"format_version": 1, "compression_scheme": "none", "toc": units}
	if compressed {
		body = fields(uint32(len(objects)))
	}
	for i, object := range objects {
		units[fmt.Sprint("lib/libk.so#", i)] = map[string]any{"gfx908": map[string]any{"type": "hsaco", "ordinal": i, "original_size": len(object)}}
		blobs = append(blobs, map[string]any{"offset": start + len(body), "size": len(object)})
		if compressed {
			object = zstded(object)
			body += fields(uint32(len(object)))
		}
		body += object
	}
	if compressed {
		contents["compression_scheme"], contents["zstd_offset"], contents["zstd_size"] = "zstd-per-kernel", start, len(body)
	} else {
		contents["blobs"] = blobs
	}
	table, _ := msgp.AppendIntf(nil, contents)
	return "KPAK" + fields(uint32(1), uint64(start+len(body)), [start - 16]byte{}) + body + string(table)
}

func TestSplitPackages(t *testing.T) {
	code := testenv.Sample(t, "amd/model.co")
	want := rows(readString(code))
	for _, compressed := range []bool{false, true} {
		archive := kpack(compressed, code, code)
		if r := readWhole(t, archive); len(r.Kernels) != 2*len(want) || !slices.Equal(slices.Compact(rows(r)), want) {
			t.Errorf("compressed %t: got %q", compressed, rows(r))
		}
		checkCuts(t, "kpack", archive, 100)
	}

	marker, _ := msgp.AppendIntf(nil, map[string]any{"kernel_name": "lib/libk.so", "kpack_search_paths": []any{"../.kpack/k_@GFXARCH@.kpack"}})
	dir := folderOf(t, "marker", string(marker), "k.o", testenv.Sample(t, "amd/small.o"))
	library := tool(t, dir, "", "llvm-objcopy-22", "--add-section", ".rocm_kpack_ref=marker", "k.o", "-")
	other := strings.ReplaceAll(kpack(true, code), "libk.so", "libj.so")
	for archive, gaps := range map[string]int{kpack(true, code): 0, other: 1} {
		eachCollection(t, []string{"lib/libk.so", library, ".kpack/k_gfx908.kpack", archive}, func(t *testing.T, r *report.Report) {
			t.Helper()
			if len(r.Gaps) != gaps || !slices.Equal(rows(r), want) {
				t.Errorf("got gaps %v and %q", r.Gaps, rows(r))
			}
		})
	}
	if gaps := readString(library).Gaps; len(gaps) != 1 || !strings.Contains(gaps[0].Cause, "moved to .kpack files") {
		t.Errorf("alone: got gaps %v", gaps)
	}
}

// offloadBinary is of version 2, with an entry that has no image between two that have one.
func offloadBinary(image string) string {
	const start = 32 + 3*40
	size := uint64(len(image))
	entry := func(flags uint32, offset, size uint64) string {
		return fields(uint16(1), uint16(4), flags, uint64(0), uint64(0), offset, size)
	}
	return "\x10\xff\x10\xad" + fields(uint32(2), start+2*size, uint64(32), uint64(3)) + entry(0, start, size) + entry(1, 0, 0) + entry(0, start+size, size) + image + image
}

func TestOffloadBinaryOfVersion2(t *testing.T) {
	if r := readWhole(t, offloadBinary(testenv.Sample(t, "amd/model.co"))); len(r.Kernels) != 12 {
		t.Errorf("got %d kernels, want 12", len(r.Kernels))
	}
}

func FuzzPackages(f *testing.F) {
	code := testenv.Sample(f, "nvidia/small.cubin")
	header := "\x8e\xad\xe8\x01" + strings.Repeat("\x00", 12)
	member := func(name, data string) string { return fmt.Sprintf("%-48s%-10d`\n%s", name, len(data), data) }
	for _, seed := range []string{
		kpack(false, code), kpack(true, code), offloadBinary(code),
		"\xed\xab\xee\xdb" + strings.Repeat("\x00", 92) + header + header + fmt.Sprintf("070701%08x%08x%032x%08x%032x%08x%08xk\x00", 1, 0o100644, 0, len(code), 0, 2, 0) + code,
		"!<arch>\n" + member("debian-binary", "2.0\n") + member("data.tar", tarred(f, "k", code)),
		"!<thin>\n" + member("//", "k.o/\n\n") + member("/0", ""),
		"\xfd7zXZ\x00\x00\x04\xe6\xd6\xb4\x46", "BZh91AY&SY", "\x04\x22\x4d\x18\x64\x40\xa7",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if r := readString(data); len(r.Kernels)+len(r.Tests)+len(r.Gaps) == 0 {
			t.Error("no kernel, test or gap")
		}
	})
}
