// Package headroom keeps a server's memory near what it holds.
//
// Go lets the heap double between collections, since a collection costs as much as the heap has pointers.
// A large graph has almost none, so it would double the memory and save nothing.
package headroom

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Tune adjusts the collector until ctx ends, unless the user has set GOGC.
func Tune(ctx context.Context) {
	if os.Getenv("GOGC") != "" {
		return
	}
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/heap:bytes"}}
	tick := time.NewTicker(250 * time.Millisecond)
	defer tick.Stop()
	for current := 100; ; {
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
		metrics.Read(samples)
		if next := percent(samples[0].Value.Uint64(), samples[1].Value.Uint64()); next != current {
			debug.SetGCPercent(next)
			current = next
		}
	}
}

// percent allows as much garbage as twice the memory that holds pointers, and 256 MiB or a fifth of the heap at least.
func percent(live, scanned uint64) int {
	allowed := max(256<<20, 2*scanned, live/5)
	return int(min(10, (10*allowed+live-1)/max(live, 1))) * 10
}
