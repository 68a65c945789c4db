package slope

// point is a reading. x is hours since the series began.
type point struct{ x, y float64 }

// hull is a convex hull as its upper and lower chains, each from left to right. The lower one is stored upside down,
// so that one routine serves both.
type hull struct{ upper, lower []point }

// extend appends to chain another that lies to its right, and drops the vertices that are no longer on the hull.
// The result may overwrite right if that follows chain in one array.
func extend(chain, right []point) []point {
	for _, p := range right {
		n := len(chain)
		for n >= 2 {
			a, b := chain[n-2], chain[n-1]
			if (b.x-a.x)*(p.y-a.y) < (b.y-a.y)*(p.x-a.x) {
				break
			}
			n--
		}
		chain = append(chain[:n], p)
	}
	return chain
}

// strip is the thinnest band that holds a hull of two points or more: its middle line, and its height.
type strip struct {
	slope, height float64
	through       point
}

// thinnest finds the strip by rotating calipers. Thickness is measured along the value axis, because a distance that
// mixed hours with values would make the segments depend on the unit.
func (h hull) thinnest() strip {
	// Raising the slope moves the upper contact left and the lower contact right. The strip is thinnest where they pass.
	top, bottom := len(h.upper)-1, 0
	var rise, run float64
	for h.upper[top].x > h.lower[bottom].x {
		upRise, upRun := h.upper[top].y-h.upper[top-1].y, h.upper[top].x-h.upper[top-1].x
		lowRise, lowRun := h.lower[bottom].y-h.lower[bottom+1].y, h.lower[bottom+1].x-h.lower[bottom].x
		if upRise*lowRun < lowRise*upRun {
			rise, run = upRise, upRun
			top--
		} else {
			rise, run = lowRise, lowRun
			bottom++
		}
	}
	slope, above, below := rise/run, h.upper[top], h.lower[bottom]
	height := above.y + below.y - slope*(above.x-below.x)
	return strip{slope, height, point{above.x, above.y - height/2}}
}
