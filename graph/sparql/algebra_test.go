package sparql_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sensegraph/sensegraph/graph/internal/w3c"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/sparql"
)

// TestPlansKeepTheMeaning compares the engine, which reorders joins and passes bindings inwards, with the
// standard's bottom-up definitions, on random patterns whose variables overlap in every way.
func TestPlansKeepTheMeaning(t *testing.T) {
	for seed := range uint64(3000) {
		g := generator{Rand: rand.New(rand.NewPCG(seed, 1))}
		for range 12 {
			g.quads = append(g.quads, rdf.Quad{S: g.iri(), P: g.iri(), O: g.iri(), G: []rdf.Term{"", "<u:0>", "<u:1>"}[g.IntN(3)]})
		}
		pattern, filter := g.group(3)
		query := "SELECT * " + pattern.text
		got, want := fromJSON(t, written(t, run(t, load(t, g.quads), query), sparql.JSON)), keep(pattern.solve(""), filter)
		if !w3c.Same(got.graph(false, false), want.graph(false, false)) {
			t.Fatalf("%s\non %v\n got %v\nwant %v", query, g.quads, got, want)
		}
	}
}

type solution = map[string]rdf.Term

// model is a pattern and its solutions in a graph, where "" is the union.
type model struct {
	text  string
	solve func(graph rdf.Term) solutions
}

type generator struct {
	*rand.Rand
	quads w3c.Graph
	binds int
}

func (g *generator) iri() rdf.Term    { return rdf.IRI(fmt.Sprint("u:", g.IntN(3))) }
func (g *generator) variable() string { return string(rune('a' + g.IntN(4))) }

func (g *generator) node() rdf.Term {
	if g.IntN(4) == 0 {
		return g.iri()
	}
	return rdf.Term("?" + g.variable())
}

func merge(a, b solution) (solution, bool) {
	merged := solution{}
	maps.Copy(merged, a)
	for name, value := range b {
		if merged[name] != "" && merged[name] != value {
			return nil, false
		}
		merged[name] = value
	}
	return merged, true
}

func join(left, right solutions) (joined solutions) {
	for _, a := range left {
		for _, b := range right {
			if merged, ok := merge(a, b); ok {
				joined = append(joined, merged)
			}
		}
	}
	return joined
}

func keep(s solutions, test func(solution) bool) solutions {
	return slices.DeleteFunc(s, func(row solution) bool { return !test(row) })
}

func match(node, value rdf.Term) solutions {
	if node[0] == '?' {
		return solutions{{string(node[1:]): value}}
	} else if node == value {
		return solutions{{}}
	}
	return nil
}

func (g *generator) triple() model {
	s, p, o := g.node(), g.iri(), g.node()
	operator := []string{"", "", "", "+"}[g.IntN(4)]
	return model{fmt.Sprintf("%s %s%s %s .", s, p, operator, o), func(graph rdf.Term) (found solutions) {
		edges := map[[2]rdf.Term]bool{}
		for range 3 {
			for _, q := range g.quads {
				if q.P == p && (graph == "" || q.G == graph) {
					edges[[2]rdf.Term{q.S, q.O}] = true
					for edge := range edges {
						if operator == "+" && edge[1] == q.S {
							edges[[2]rdf.Term{edge[0], q.O}] = true
						}
					}
				}
			}
		}
		for edge := range edges {
			found = append(found, join(match(s, edge[0]), match(o, edge[1]))...)
		}
		return found
	}}
}

// group returns a pattern without its filter applied, and the filter.
func (g *generator) group(depth int) (model, func(solution) bool) {
	text, steps := "{ ", []func(solutions, rdf.Term) solutions{}
	for range g.IntN(3) + depth/3 {
		part, step := g.part(depth - 1)
		text, steps = text+part+" ", append(steps, step)
	}
	filter := func(solution) bool { return true }
	switch a, b, iri := g.variable(), g.variable(), g.iri(); g.IntN(10) {
	case 0:
		text, filter = text+"FILTER(!BOUND(?"+a+"))", func(s solution) bool { return s[a] == "" }
	case 1:
		text, filter = text+"FILTER(?"+a+" != ?"+b+")", func(s solution) bool { return s[a] != "" && s[b] != "" && s[a] != s[b] }
	case 2:
		text, filter = text+"FILTER(?"+a+" = "+string(iri)+")", func(s solution) bool { return s[a] == iri }
	}
	return model{text + "}", func(graph rdf.Term) solutions {
		s := solutions{{}}
		for _, step := range steps {
			s = step(s, graph)
		}
		return s
	}}, filter
}

func (g *generator) part(depth int) (string, func(solutions, rdf.Term) solutions) {
	joined := func(m model) (string, func(solutions, rdf.Term) solutions) {
		return m.text, func(left solutions, graph rdf.Term) solutions { return join(left, m.solve(graph)) }
	}
	if depth == 0 || g.IntN(3) == 0 {
		return joined(g.triple())
	}
	open, filter := g.group(depth)
	inner := func(graph rdf.Term) solutions { return keep(open.solve(graph), filter) }
	switch a, iri, other := g.variable(), g.iri(), g.triple(); g.IntN(9) {
	case 0, 1:
		return "OPTIONAL " + open.text, func(left solutions, graph rdf.Term) (result solutions) {
			right := open.solve(graph)
			for _, row := range left {
				extended := keep(join(solutions{row}, right), filter)
				if result = append(result, extended...); len(extended) == 0 {
					result = append(result, row)
				}
			}
			return result
		}
	case 2:
		return "MINUS " + open.text, func(left solutions, graph rdf.Term) solutions {
			right := inner(graph)
			return keep(left, func(a solution) bool {
				return !slices.ContainsFunc(right, func(b solution) bool { merged, ok := merge(a, b); return ok && len(merged) < len(a)+len(b) })
			})
		}
	case 3:
		return joined(model{open.text + " UNION {" + other.text + "}", func(graph rdf.Term) solutions { return append(inner(graph), other.solve(graph)...) }})
	case 4:
		return joined(model{"VALUES ?" + a + " { UNDEF " + string(iri) + " }", func(rdf.Term) solutions { return solutions{{}, {a: iri}} }})
	case 5:
		name := g.node()
		return joined(model{"GRAPH " + string(name) + open.text, func(rdf.Term) (found solutions) {
			for _, graph := range []rdf.Term{"<u:0>", "<u:1>"} {
				if slices.ContainsFunc(g.quads, func(q rdf.Quad) bool { return q.G == graph }) {
					found = append(found, join(inner(graph), match(name, graph))...)
				}
			}
			return found
		}})
	case 6:
		return joined(model{"{ SELECT DISTINCT ?" + a + open.text + "}", func(graph rdf.Term) solutions {
			found := inner(graph)
			for _, row := range found {
				maps.DeleteFunc(row, func(name string, _ rdf.Term) bool { return name != a })
			}
			return found.distinct()
		}})
	case 7:
		g.binds++
		target := fmt.Sprint("v", g.binds)
		return "BIND(?" + a + " AS ?" + target + ")", func(left solutions, _ rdf.Term) solutions {
			for _, row := range left {
				if row[a] != "" {
					row[target] = row[a]
				}
			}
			return left
		}
	}
	return joined(model{open.text, inner})
}
