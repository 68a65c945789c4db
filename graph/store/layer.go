package store

import "slices"

// change is the net effect of one or more transactions: adds were absent before it and dels were present.
type change struct{ adds, dels []Quad }

func (c change) size() int { return len(c.adds) + len(c.dels) }

// net sorts a change that was gathered from several, and drops each add that a del undoes.
func (c change) net() change {
	adds, dels := sortRows(c.adds), sortRows(c.dels)
	if len(adds) == 0 || len(dels) == 0 {
		return change{adds, dels}
	}
	kept := change{adds[:0], dels[:0]}
	for len(adds) > 0 && len(dels) > 0 {
		switch SPOG.compare(&adds[0], &dels[0]) {
		case -1:
			kept.adds, adds = append(kept.adds, adds[0]), adds[1:]
		case 1:
			kept.dels, dels = append(kept.dels, dels[0]), dels[1:]
		default:
			adds, dels = adds[1:], dels[1:]
		}
	}
	return change{append(kept.adds, adds...), append(kept.dels, dels...)}
}

// layer is an immutable change in every order. A quad is in a stack of layers if they add it once more
// than they delete it, so counts are sums and reading needs no notion of which layer is newer.
type layer struct{ adds, dels [orders]index }

const (
	maxLayers  = 6
	layerRatio = 16      // a layer is merged with those above it until it is this many times their size
	quickMerge = 1 << 14 // rows that a commit merges itself; more go to the background
)

// newLayer indexes a sorted change.
func newLayer(c change) *layer { return &layer{indexAll(c.adds), indexAll(c.dels)} }

func indexAll(rows []Quad) (all [orders]index) {
	rows = trim(rows)
	top := highest(rows)
	all[SPOG] = newIndex(rows, SPOG)
	all[GSPO] = resort(rows, GSPO, top)
	all[OSPG] = resort(rows, OSPG, top)
	all[POSG] = resort(all[OSPG].rows, POSG, top)
	return all
}

// trim gives up the spare capacity of rows that will be kept for long.
func trim(rows []Quad) []Quad {
	if cap(rows)-len(rows) > len(rows)/8+64 {
		return slices.Clone(rows)
	}
	return rows
}

func (l *layer) change() change { return change{l.adds[SPOG].rows, l.dels[SPOG].rows} }

func (l *layer) size() int { return l.change().size() }

// merge returns one layer with the effect of several.
func merge(layers []*layer) *layer {
	if len(layers) == 1 {
		return layers[0]
	}
	adds := 0
	for _, l := range layers {
		adds += len(l.change().adds)
	}
	merged := new(layer)
	for o := range Order(orders) {
		var c Cursor
		c.open(layers, &Quad{}, o, 0)
		out := change{adds: make([]Quad, 0, adds)}
		for run, added := c.step(); run != nil; run, added = c.step() {
			if added {
				out.adds = append(out.adds, run...)
			} else {
				out.dels = append(out.dels, run...)
			}
		}
		adds = len(out.adds)
		merged.adds[o], merged.dels[o] = newIndex(trim(out.adds), o), newIndex(out.dels, o)
	}
	return merged
}

// push returns a new stack with l on top and small layers merged. The lowest frozen layers stay as they are.
func push(layers []*layer, l *layer, frozen int) []*layer {
	layers = append(slices.Clip(layers), l)
	for n := len(layers); n-frozen >= 2; n-- {
		below, above := layers[n-2].size(), layers[n-1].size()
		if n <= maxLayers && (below+above > quickMerge || below > layerRatio*max(above, 64)) {
			break
		}
		layers = append(layers[:n-2:n-2], merge(layers[n-2:]))
	}
	return layers
}
