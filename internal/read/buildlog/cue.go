package buildlog

import (
	"encoding/binary"

	"github.com/spillstat/spillstat/internal/base/logline"
)

// This file searches a line for the cues of all dialects at once, so that a new row costs
// other lines nothing. It looks at four bytes in every three. Wherever a cue stands, one of
// those looks falls on its first, second or third byte.

const (
	lookSize    = 4
	stride      = 3
	shortestCue = lookSize + stride - 1
	hashBits    = 14
)

// A rowSet says which rows of the table a line is for, one bit for each.
type rowSet uint32

// An anchor is a place in a cue on which a look can fall.
type anchor struct {
	cue    string
	offset int
	row    rowSet
}

var (
	buckets  = [][]anchor{nil}
	bucketOf [1 << hashBits]uint16 // by the hash of a look; 0 if no cue has it
)

func hash(look []byte) uint32 {
	const goldenRatio = 0x9e3779b1
	return binary.LittleEndian.Uint32(look) * goldenRatio >> (32 - hashBits)
}

func init() {
	addCue(allocatorCue, allocatorRow)
	for i, d := range dialects {
		for _, cue := range d.cues {
			addCue(cue, 1<<i)
		}
	}
}

func addCue(cue string, row rowSet) {
	for offset := range stride {
		b := &bucketOf[hash([]byte(cue[:shortestCue][offset:]))]
		if *b == 0 {
			*b = uint16(len(buckets))
			buckets = append(buckets, nil)
		}
		buckets[*b] = append(buckets[*b], anchor{cue, offset, row})
	}
}

// cuedBy returns the dialects that have a cue in text. Many goroutines may call it at once.
func cuedBy(text []byte) rowSet {
	var cued rowSet
	for i := 0; i+lookSize <= len(text); i += stride {
		b := bucketOf[hash(text[i:i+lookSize])]
		if b == 0 {
			continue
		}
		for _, a := range buckets[b] {
			if i >= a.offset && logline.HasPrefix(text[i-a.offset:], a.cue) {
				cued |= a.row
			}
		}
	}
	return cued
}
