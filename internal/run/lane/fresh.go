//go:build linux

package lane

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spillstat/spillstat/internal/base/files"
	"github.com/spillstat/spillstat/internal/model/config"
	"github.com/spillstat/spillstat/internal/run/checkout"
	"github.com/spillstat/spillstat/junit"
	"github.com/spillstat/spillstat/metrics/scan"
)

// This file keeps a spills lane from passing on the output of other sources.

// A receipt says what a lane's inputs were built from. It lies in the lane's folder.
type receipt struct {
	Recipe  string            // a digest of the lane's commands and what it gives them
	Sources map[string]string // digests, by path
	Inputs  map[string]int64  // times of modification in nanoseconds, by path
}

const receiptFile = ".built-from.json"

// A pedigree tells whether an input that this run does not write is of today's sources.
type pedigree struct {
	sources map[string]source
	last    receipt
	change  string // what differs from the last receipt; empty if nothing does
	newest  string // the source that was modified last
}

// trace looks at the sources before a spills lane runs. From the lane's own folder it deletes the
// inputs that are of other sources, so that the build makes them again.
func (j *job) trace() {
	if j.Kind != config.Spills || j.Inputs == nil {
		return
	}
	p := &pedigree{sources: j.sources()}
	stored := filepath.Join(j.work, receiptFile)
	text, _ := os.ReadFile(stored)
	if json.Unmarshal(text, &p.last) != nil {
		p.last = receipt{} // the files' times must tell
	}
	p.change = p.findChange(j.recipe(), modified(stored))
	for path, s := range p.sources {
		// An untracked file may be an output: beside a build from elsewhere, or if the receipt lacks it.
		mayBeOutput := !j.builds() || p.last.Sources != nil && p.last.Sources[path] == ""
		if (s.tracked || !mayBeOutput) && s.modified.After(p.sources[p.newest].modified) {
			p.newest = path
		}
	}
	j.pedigree = p
	if !j.builds() {
		return
	}
	own, err := os.OpenRoot(j.work)
	if err != nil {
		return
	}
	defer own.Close()
	for path := range checkout.Files(j.paths(j.Inputs)) {
		if isWithin(path, j.work) && p.outdatedBy(path) != "" && holdsKernels(path) {
			_ = own.Remove(strings.TrimPrefix(path, j.work+"/")) // a file that stays is found to be stale
		}
	}
}

func (j *job) builds() bool { return j.Lane.Run != "" || j.Setup != nil }

func (j *job) recipe() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q %q %q %q %q", j.Lane.Run, fmt.Sprint(j.Setup), j.Each, j.Dir, j.Lane.Env, j.targets(), j.Toolchain)))
}

// findChange passes over new files that git does not track, since the last build or another lane may
// have made them. But code counts if it was written after that build ended.
func (p *pedigree) findChange(recipe string, ended time.Time) string {
	if recipe != p.last.Recipe {
		return "the lane's command, variables, targets or toolchain"
	}
	for _, path := range slices.Sorted(maps.Keys(p.last.Sources)) {
		if p.sources[path].digest != p.last.Sources[path] {
			return path
		}
	}
	for _, path := range slices.Sorted(maps.Keys(p.sources)) {
		s := p.sources[path]
		if _, known := p.last.Sources[path]; !known && (s.tracked || isCode.MatchString(path) && s.modified.After(ended)) {
			return path
		}
	}
	return ""
}

// outdatedBy names something that changed after an input was built, or returns "". An input that the
// last run judged goes by the receipt. One that was built by hand since then goes by its time.
func (p *pedigree) outdatedBy(input string) string {
	built := modified(input)
	switch {
	case p.sources[input].tracked: // it is a source itself
		return ""
	case p.last.Inputs[input] == built.UnixNano():
		return p.change
	case p.sources[p.newest].modified.After(built):
		return p.newest
	}
	return ""
}

// checkFreshness fails the lane for inputs that this run did not write, unless they are of the same
// sources. If there are none, it stores the receipt for the next run.
func (j *job) checkFreshness() {
	p := j.pedigree
	if p == nil {
		return
	}
	const most = 5
	var stale []string
	change := ""
	next := receipt{Recipe: j.recipe(), Sources: map[string]string{}, Inputs: map[string]int64{}}
	for path, stamp := range checkout.Files(j.paths(j.Inputs)) {
		next.Inputs[path] = modified(path).UnixNano()
		cause := p.outdatedBy(path)
		if len(stale) <= most && stamp.Before(j.began) && (cause != "" || j.FreshInputs) && holdsKernels(path) {
			stale = append(stale, strings.TrimPrefix(path, j.Source+"/"))
			change = strings.TrimPrefix(cause, j.Source+"/")
		}
	}
	if len(stale) > most {
		stale[most] = "and more"
	}
	switch names := strings.Join(stale, ", "); {
	case stale == nil:
		j.storeReceipt(next)
	case j.FreshInputs:
		j.fault(Broken, j.Name+"-stale", junit.Harness, "inputs are left from an earlier build, and were not written by this run: %s", names)
	default:
		j.fault(Broken, j.Name+"-stale", junit.Harness,
			"inputs are left from a build before a change to %s: %s; delete them and build again, or build in $SPILLRUN_WORK", change, names)
	}
}

// storeReceipt adds the sources, without the untracked files that the build has just written.
func (j *job) storeReceipt(r receipt) {
	for path, s := range j.pedigree.sources {
		if stamp, _ := checkout.StampOf(path); s.tracked || stamp == s.stamp {
			r.Sources[path] = s.digest
		}
	}
	text, err := json.Marshal(r)
	if err == nil {
		err = files.WriteBytes(filepath.Join(j.work, receiptFile), text)
	}
	if err != nil {
		j.fault(Broken, j.Name+"-folder", junit.Harness, "%v", err)
	}
}

// modified returns the zero time for a file that is gone.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func holdsKernels(path string) bool { return len(scan.File(path).Kernels) > 0 }
