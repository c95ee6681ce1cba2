package main

import (
	"math"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// delayFirstCollection lets the heap reach 80 MiB, not 4, before it is first collected.
// What a scan allocates is nearly all in use, so the collections up to there free
// nothing, and cost a fifth of its time.
func delayFirstCollection() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	debug.SetMemoryLimit(firstCollection)
	afterCollection(func() {
		pace()
		debug.SetMemoryLimit(math.MaxInt64)
	})
}

const firstCollection, leastGrowth = 80 << 20, 64 << 20

// pace lets the heap grow by as much as a collection must scan, where Go would let it double.
// The two differ when much of it is buffers, such as a zstd window, which cost nothing to collect.
// On rocSPARSE packed with a window of 128 MiB, that saves 15 to 60 MB of about 280.
func pace() {
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	metrics.Read(samples)
	live, scanned := samples[0].Value.Uint64(), samples[1].Value.Uint64()
	debug.SetGCPercent(int(min(100, 1+100*max(scanned, leastGrowth)/max(live, 1))))
	afterCollection(pace)
}

func afterCollection(f func()) {
	runtime.AddCleanup(new([64]byte), func(f func()) { f() }, f)
}
