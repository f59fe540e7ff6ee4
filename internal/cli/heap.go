package cli

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// paceCollector sets how far the heap grows between collections, after each one,
// until ctx ends. Go's default is to let it double. That collects a small server
// dozens of times a second, and doubles a large catalog's index, which has no
// pointers and so is cheap to collect around. GOGC, if set, is left in charge.
func paceCollector(ctx context.Context) {
	if ctx.Err() != nil || os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growthPercent(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), paceCollector, ctx) // The next collection frees it.
}

// growthPercent allows 24 MiB of garbage, or a tenth of the live heap if that is more.
func growthPercent(live uint64) int {
	const garbage, smallestHeap = 24 << 20, 4 << 20 // The runtime counts a smaller heap as that.
	return int(max(10, 100*garbage/max(live, smallestHeap)))
}
