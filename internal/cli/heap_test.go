package cli

import "testing"

func TestASmallHeapGrowsByAFixedAmountAndALargeOneByATenth(t *testing.T) {
	for live, want := range map[uint64]int{0: 600, 12 << 20: 200, 48 << 20: 50, 1 << 30: 10} {
		if got := growthPercent(live); got != want {
			t.Errorf("a heap of %d bytes may grow by %d%%, want %d%%", live, got, want)
		}
	}
}
