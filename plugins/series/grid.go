package series

// Grid holds values at whole multiples of a step. Gaps take no room, so a stray time costs nothing.
type Grid struct {
	Step int64
	// Slots rise strictly. Values[i] is at the time Slots[i]*Step.
	Slots  []int64
	Values []float64
}

// Len is the number of values.
func (g Grid) Len() int { return len(g.Slots) }

// Follows reports whether value i comes n steps after value i-n, with no gap between.
func (g Grid) Follows(i, n int) bool { return i >= n && g.Slots[i]-g.Slots[i-n] == int64(n) }

// Resample gives each slot the nearest reading within half a step. Slots with none are interpolated
// if the readings on either side are at most bridge apart, and otherwise left out.
func Resample(times []int64, values []float64, step, bridge int64) Grid {
	g := Grid{Step: step}
	if len(times) == 0 {
		return g
	}
	room := min(int64(len(times)), Elapsed(times[0], times[len(times)-1])/step) + 2
	g.Slots, g.Values = make([]int64, 0, room), make([]float64, 0, room)
	var slot, nearest int64
	for i, t := range times {
		off := t - slot*step
		switch {
		case i > 0 && off >= 0 && off < step-step/2 || i > 0 && off < 0 && off >= -step/2:
			if off = max(off, -off); off < nearest {
				nearest, g.Values[len(g.Values)-1] = off, values[i]
			}
			continue
		case i > 0 && off == step:
			slot++
		default:
			next := FloorDiv(t+step/2, step)
			if i > 0 && Elapsed(times[i-1], t) <= bridge {
				for slot++; slot < next; slot++ {
					share := float64(slot*step-times[i-1]) / float64(t-times[i-1])
					g.Slots, g.Values = append(g.Slots, slot), append(g.Values, values[i-1]+share*(values[i]-values[i-1]))
				}
			}
			slot = next
		}
		nearest = max(t-slot*step, slot*step-t)
		g.Slots, g.Values = append(g.Slots, slot), append(g.Values, values[i])
	}
	return g
}

// Means gives each slot the mean of the readings from its time up to the next slot's. Slots with none are left out.
func Means(times []int64, values []float64, step int64) Grid {
	g := Grid{Step: step}
	for i := 0; i < len(times); {
		slot, first, sum := FloorDiv(times[i], step), i, 0.0
		for ; i < len(times) && (i == first || Elapsed(slot*step, times[i]) < step); i++ {
			sum += values[i]
		}
		g.Slots, g.Values = append(g.Slots, slot), append(g.Values, sum/float64(i-first))
	}
	return g
}

// FloorDiv divides by a positive b and rounds down, as times before 1970 need.
func FloorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}
