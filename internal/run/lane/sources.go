//go:build linux

package lane

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/repo/git"
	"github.com/spillstat/spillstat/internal/run/checkout"
)

// This file finds the files that a lane's build may read.

// A source is such a file, as it was before the lane ran.
type source struct {
	digest   string
	tracked  bool
	modified time.Time
	stamp    checkout.Stamp
}

// byProduct matches what tools leave beside the sources. It holds only for files that git does not track.
var byProduct = regexp.MustCompile(`\.(log|xml|html|sarif|pyc|o|a|so|swp)$|(^|/)\.[^/]+/`)

// isCode matches the files that a compiler of kernels reads.
var isCode = regexp.MustCompile(`\.(hip|cu|cuh|cl|c|cc|cpp|cxx|h|hh|hpp|inc|inl|py)$`)

// sources returns the files of the project by their paths: in a checkout those that git does not
// ignore. It leaves out docs, the lane's inputs, and the files that only say how to judge them.
func (j *job) sources() map[string]source {
	root, tracked, others := j.listFiles()
	others = slices.DeleteFunc(others, byProduct.MatchString)
	judging := j.settings()
	aside := slices.Concat(judging.Ignore, []string{judging.BaselinePath, config.FileName})
	for i, path := range aside {
		if !filepath.IsAbs(path) {
			aside[i] = filepath.Join(j.Source, path)
		}
	}
	outputs := append(j.paths(j.Inputs), j.Work, j.Logs, filepath.Dir(j.Work))
	outputs = slices.DeleteFunc(outputs, func(path string) bool { return isWithin(j.Source, path) })

	all := map[string]source{}
	for i, name := range slices.Concat(tracked, others) {
		path, isTracked := filepath.Join(root, name), i < len(tracked)
		isOutput := !isTracked && slices.ContainsFunc(outputs, func(output string) bool { return isWithin(path, output) })
		if git.IsDoc(name) || isOutput || slices.Contains(aside, path) {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
			stamp, _ := checkout.StampOf(path)
			all[path] = source{digestOf(path), isTracked, info.ModTime(), stamp}
		}
	}
	return all
}

// listFiles returns paths from root. Outside a checkout, no file is tracked.
func (j *job) listFiles() (root string, tracked, others []string) {
	// A folder in which git tracks nothing is no part of the checkout around it.
	repo := git.Repo{Dir: j.Source, Isolated: true}
	if own, _ := repo.Tracked(); len(own) > 0 {
		prefix, prefixErr := repo.Prefix()
		repo.Dir = filepath.Join(j.Source, strings.Repeat("../", strings.Count(prefix, "/")))
		tracked, trackedErr := repo.Tracked()
		others, othersErr := repo.Untracked()
		if prefixErr == nil && trackedErr == nil && othersErr == nil {
			return repo.Dir, tracked, others
		}
	}
	for path := range checkout.Files([]string{j.Source}) {
		others = append(others, strings.TrimPrefix(path, j.Source+"/"))
	}
	return j.Source, nil, others
}

// isWithin reports whether path is the folder, or lies in it.
func isWithin(path, folder string) bool {
	inside, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(inside)
}

// digestOf returns "" for a file that cannot be read, since no build can read it either.
func digestOf(path string) string {
	f, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, f); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
