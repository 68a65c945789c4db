package picture

import (
	"math"

	"gonum.org/v1/gonum/graph/path"
	"gonum.org/v1/gonum/graph/simple"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/mds"
)

// edgeLength is in the picture's units, where text is 12 high.
const edgeLength = 130

// place sets positions whose distances follow those in the graph: classical scaling gives the outline,
// and stress majorization then parts the nodes that it leaves together.
func place(nodes []Node, edges []Edge) {
	n := len(nodes)
	if n < 2 {
		return
	}
	wanted := distances(n, edges)
	var outline mat.Dense
	dims, _ := mds.TorgersonScaling(&outline, nil, wanted)
	for i := range nodes {
		// The golden angle breaks ties the same way each time.
		dy, dx := math.Sincos(float64(i) * 2.39996)
		nodes[i].X, nodes[i].Y = dx*edgeLength/3, dy*edgeLength/3
		if dims > 0 {
			nodes[i].X += outline.At(i, 0)
		}
		if dims > 1 {
			nodes[i].Y += outline.At(i, 1)
		}
	}
	for range 80 {
		for i := range nodes {
			var x, y, total float64
			for j, other := range nodes {
				dx, dy, d := nodes[i].X-other.X, nodes[i].Y-other.Y, wanted.At(i, j)
				if apart := math.Sqrt(dx*dx + dy*dy); apart > 0 {
					weight := 1 / (d * d)
					if apart < edgeLength/2 {
						weight *= 4
					}
					x, y, total = x+weight*(other.X+d*dx/apart), y+weight*(other.Y+d*dy/apart), total+weight
				}
			}
			if total > 0 {
				nodes[i].X, nodes[i].Y = x/total, y/total
			}
		}
	}
	for i := range nodes {
		// Labels and screens are wider than they are high.
		nodes[i].X, nodes[i].Y = math.Round(nodes[i].X*1.4), math.Round(nodes[i].Y*0.9)
	}
}

// distances are the lengths of shortest paths. Edges at busy nodes are longer, to leave room for their labels.
func distances(n int, edges []Edge) *mat.SymDense {
	g, degree := simple.NewWeightedUndirectedGraph(0, math.Inf(1)), make([]float64, n)
	for i := range n {
		g.AddNode(simple.Node(i))
	}
	for _, e := range edges {
		degree[e.From]++
		degree[e.To]++
	}
	for _, e := range edges {
		length := edgeLength * (0.7 + math.Sqrt(max(degree[e.From], degree[e.To]))/8)
		g.SetWeightedEdge(g.NewWeightedEdge(simple.Node(e.From), simple.Node(e.To), length))
	}
	wanted, longest := mat.NewSymDense(n, nil), edgeLength*math.Sqrt(float64(n))/3
	for i := range n {
		from := path.DijkstraFrom(simple.Node(i), g)
		for j := range i {
			d := from.WeightTo(int64(j))
			if wanted.SetSym(i, j, d); !math.IsInf(d, 1) {
				longest = max(longest, d)
			}
		}
	}
	// Parts that are not joined stand as far apart as any that are.
	for i := range n {
		for j := range i {
			wanted.SetSym(i, j, min(wanted.At(i, j), max(longest, edgeLength)))
		}
	}
	return wanted
}
