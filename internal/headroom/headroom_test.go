package headroom

import "testing"

func TestOnlyALargeHeapWithFewPointersIsCollectedSooner(t *testing.T) {
	const mib = 1 << 20
	for heap, want := range map[[2]uint64]int{
		{0, 0}: 100, {100 * mib, mib}: 100, {1000 * mib, 600 * mib}: 100, {1000 * mib, 10 * mib}: 30, {10_000 * mib, 10 * mib}: 20,
	} {
		if got := percent(heap[0], heap[1]); got != want {
			t.Errorf("%d MiB live and %d with pointers: %d%%, want %d%%", heap[0]/mib, heap[1]/mib, got, want)
		}
	}
}
