package jitcache

import (
	"crypto/sha256"
	"fmt"
	"hash/crc32"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// This file says what an entry is among the others of its kernel.

// Relate compares the entries of a folder or an archive, before they are completed. winners are
// the sidecars of other files, some of which name the entry that an autotuner chose.
func Relate(entries []*Entry, winners []*Sidecar) {
	entries = slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return e.metadata == nil || e.module == nil })
	markLosers(entries, winners)

	type shape struct {
		name, target, fields string
		size                 int
	}
	alike := map[shape][]*Entry{}
	for _, e := range entries {
		s := shape{e.module.name, fmt.Sprint(e.metadata.options["target"]), fmt.Sprint(e.warps(), e.metadata.Stages, e.fields()), e.module.size}
		alike[s] = append(alike[s], e)
	}
	for _, siblings := range alike {
		if len(siblings) > 1 {
			tellApart(siblings)
		}
	}
}

// A function is one kernel's source, as one cache has it.
type function struct{ cache, name, file string }

// place splits the entry's folder into its cache and its own name.
func (e *Entry) place() (cache, folder string) {
	dir := strings.TrimRight(e.Dir, `/\`)
	at := strings.LastIndexAny(dir, `/\`) + 1
	return dir[:at], dir[at:]
}

func (e *Entry) function() function {
	cache, _ := e.place()
	return function{cache, e.module.name, e.module.file}
}

// markLosers finds the configurations that Inductor tried and did not choose. It writes a Python
// file for each kernel, so all entries from the winner's file are its rivals.
func markLosers(entries []*Entry, winners []*Sidecar) {
	won := map[string]bool{}
	for _, s := range winners {
		won[s.winner] = s.winner != ""
	}
	decided := map[function]bool{}
	for _, e := range entries {
		if _, folder := e.place(); won[folder] && e.module.file != "" {
			decided[e.function()] = true
		}
	}
	for _, e := range entries {
		_, folder := e.place()
		e.lost = decided[e.function()] && !won[folder]
	}
}

// tellApart gives each sibling a digest of the statements and options that not all of them have,
// such as the value of a constexpr. An edit of the code that they share leaves it as it was.
func tellApart(siblings []*Entry) {
	traits := make([]map[uint32]int, len(siblings))
	for i, e := range siblings {
		traits[i] = e.traits()
	}
	common := maps.Clone(traits[0])
	for _, counts := range traits {
		for trait, n := range common {
			common[trait] = min(n, counts[trait])
		}
	}
	for i, counts := range traits {
		hash, isOwn := sha256.New(), false
		for _, trait := range slices.Sorted(maps.Keys(counts)) {
			if more := counts[trait] - common[trait]; more > 0 {
				fmt.Fprintln(hash, trait, more)
				isOwn = true
			}
		}
		if isOwn {
			siblings[i].own = fmt.Sprintf("%.2x", hash.Sum(nil))
		}
	}
}

// outcomeKey matches the keys of the metadata that the compiler works out, and an edit can change.
var outcomeKey = regexp.MustCompile(`^(shared|num_warps|tmem_size)$|_scratch_`)

// traits counts the entry's statements and options, by their checksums.
func (e *Entry) traits() map[uint32]int {
	counts := map[uint32]int{}
	for _, statement := range e.module.statements {
		counts[statement]++
	}
	for key, value := range e.metadata.options {
		if !outcomeKey.MatchString(key) {
			counts[crc32.ChecksumIEEE(fmt.Append(nil, key, value))]++
		}
	}
	return counts
}

// checksum is equal for lines of IR that differ only in the names of their values, which any edit renumbers.
func checksum(line string) uint32 {
	kept, inName := make([]byte, 0, len(line)), false
	for _, c := range []byte(line) {
		inName = c == '%' || inName && !strings.ContainsRune(" ,:()[]", rune(c))
		if !inName {
			kept = append(kept, c)
		}
	}
	return crc32.ChecksumIEEE(kept)
}
