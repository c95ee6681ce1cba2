// Release builds the archives of a release, and their checksums. From the module's root:
//
//	go run ./internal/dev/release [-version v1.0.0] [-o dist] [OS/ARCH...]
//
// The same commit and Go release give the same bytes.
package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/spillstat/spillstat/internal/base/files"
)

var platforms = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	log.SetFlags(0)
	version := flag.String("version", describe(), "the version to give the programs")
	dir := flag.String("o", "dist", "the folder for the archives")
	flag.Parse()
	if flag.NArg() > 0 {
		platforms = flag.Args()
	}
	if err := release(*version, *dir, platforms); err != nil {
		log.Fatal(err)
	}
}

func describe() string {
	if out, err := exec.Command("git", "describe", "--tags", "--always", "--dirty").Output(); err == nil {
		return strings.TrimSpace(string(out))
	}
	return "devel"
}

func release(version, dir string, platforms []string) error {
	save := func(name string, data []byte) error {
		fmt.Println(filepath.Join(dir, name))
		return files.WriteBytes(filepath.Join(dir, name), data)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	var sums bytes.Buffer
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		files, err := contents(version, system, arch)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		pack, extension := tarball, ".tar.gz"
		if system == "windows" {
			pack, extension = zipFile, ".zip"
		}
		var archive bytes.Buffer
		name := strings.Join([]string{"spillstat", version, system, arch}, "-")
		if err := pack(&archive, name, files); err != nil {
			return err
		}
		if err := save(name+extension, archive.Bytes()); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name+extension)
	}
	return save("SHA256SUMS", sums.Bytes())
}

// contents returns the programs, the manual, and what fits them into a build.
func contents(version, system, arch string) (files []file, _ error) {
	scratch, err := os.MkdirTemp("", "release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	args := []string{"build", "-trimpath", "-buildvcs=false", "-o", scratch + "/", "-ldflags=-s -w -X github.com/spillstat/spillstat/internal/cli.version=" + version, "./cmd/spillstat"}
	if system == "linux" {
		args = append(args, "./cmd/spillrun")
	}
	build := exec.Command("go", args...)
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := build.Run(); err != nil {
		return nil, err
	}

	programs, err := os.ReadDir(scratch)
	for _, program := range programs {
		data, readErr := os.ReadFile(filepath.Join(scratch, program.Name()))
		files, err = append(files, file{program.Name(), 0o755, data}), errors.Join(err, readErr)
	}
	rest, restErr := companions(".")
	return append(files, rest...), errors.Join(err, restErr)
}

// companions returns the manual of the checkout at root, and the files that its commands use.
// Only what git tracks counts, so that nothing is shipped that a tutorial or a build left behind.
func companions(root string) (files []file, _ error) {
	list := exec.Command("git", "-C", root, "ls-files", "-z", "--stage", "LICENSE", "README.md", "CHANGELOG.md", "docs", "examples", "integrations", "testdata")
	out, err := list.Output()
	if err != nil || len(out) == 0 {
		return nil, errors.Join(errors.New("a release is built in the root of a git checkout"), err)
	}
	for line := range strings.SplitSeq(strings.TrimSuffix(string(out), "\x00"), "\x00") {
		_, path, _ := strings.Cut(line, "\t")
		f := file{path: path, mode: 0o644}
		if strings.HasPrefix(line, "100755") {
			f.mode = 0o755
		}
		if f.data, err = os.ReadFile(filepath.Join(root, path)); err != nil {
			return nil, err
		}
		files = append(files, f)
	}
	return files, nil
}
