package jitcache

import (
	"bytes"
	"regexp"
)

// unread lists the caches that hold GPU code in a form that is not read. Each is known by the
// path of a file, and by some bytes at its start.
var unread = []struct {
	whose string
	path  *regexp.Regexp
	holds string
}{
	{"MIOpen's kernel database", regexp.MustCompile(`\.u?kdb$`), "SQLite format 3\x00"},
	{"Numba's cache", regexp.MustCompile(`\.nbc$`), ""},
	{"JAX's compilation cache", regexp.MustCompile(`(^|[/\\])(jit|pmap)_[^/\\]*-[0-9a-f]{64}(-cache)?$`), ""},
	{"the CUDA driver's cache", regexp.MustCompile(`ComputeCache[/\\][0-9a-f][/\\][0-9a-f][/\\][0-9a-f]+$`), ""},
}

// Unread names the cache that a file is part of, if it is one that is not read, or returns "".
func Unread(path string, head []byte) string {
	for _, cache := range unread {
		if bytes.HasPrefix(head, []byte(cache.holds)) && cache.path.MatchString(path) {
			return cache.whose
		}
	}
	return ""
}
