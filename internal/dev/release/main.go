// Release builds the archives and the wheels of a release, and their checksums. From the module's root:
//
//	go run ./internal/dev/release [-version v1.0.0] [-o dist] [OS/ARCH...]
//
// The same commit and Go release give the same bytes.
package main

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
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
	var sums bytes.Buffer
	save := func(name string, pack func(io.Writer, []file) error, contents []file) error {
		var archive bytes.Buffer
		if err := pack(&archive, contents); err != nil {
			return err
		}
		fmt.Println(filepath.Join(dir, name))
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(archive.Bytes()), name)
		return files.WriteBytes(filepath.Join(dir, name), archive.Bytes())
	}
	rest, err := companions(".")
	licence, licenceErr := os.ReadFile("LICENSE")
	if err := cmp.Or(err, licenceErr, os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	for _, platform := range platforms {
		system, arch, _ := strings.Cut(platform, "/")
		programs, err := build(version, system, arch)
		if err != nil {
			return fmt.Errorf("%s: %w", platform, err)
		}
		pack, extension := tarball, ".tar.gz"
		if system == "windows" {
			pack, extension = zipFile, ".zip"
		}
		name := strings.Join([]string{"spillstat", version, system, arch}, "-")
		err = save(name+extension, pack, inFolder(name, slices.Concat(programs, rest)))
		if err == nil && wheelPlatforms[platform] != "" {
			name, contents := wheel(version, platform, programs, licence)
			err = save(name, zipFile, contents)
		}
		if err != nil {
			return err
		}
	}
	return files.WriteBytes(filepath.Join(dir, "SHA256SUMS"), sums.Bytes())
}

// build returns the programs for a platform.
func build(version, system, arch string) (files []file, _ error) {
	scratch, err := os.MkdirTemp("", "release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	args := []string{"build", "-trimpath", "-buildvcs=false", "-o", scratch + "/", "-ldflags=-s -w -X github.com/spillstat/spillstat/internal/cli.version=" + version, "./cmd/spillstat"}
	if system == "linux" {
		args = append(args, "./cmd/spillrun")
	}
	command := exec.Command("go", args...)
	command.Env, command.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	if err := command.Run(); err != nil {
		return nil, err
	}

	programs, err := os.ReadDir(scratch)
	for _, program := range programs {
		data, readErr := os.ReadFile(filepath.Join(scratch, program.Name()))
		files, err = append(files, file{program.Name(), 0o755, data}), errors.Join(err, readErr)
	}
	return files, err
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
