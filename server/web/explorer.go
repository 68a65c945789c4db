package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/web/picture"
)

// quietEdges are hidden until asked for: they are bookkeeping, and would crowd out the rest.
var quietEdges = []string{
	"rdf:type", "sg:candidate", "sg:findings", "sg:verdict", "sg:flaggedPeriod", "sg:property", "sg:labelledAs",
	"prov:wasDerivedFrom", "sosa:observes", "sosa:isHostedBy", "skos:exactMatch", "sg:quantityKind", "sg:inferredUnit", "sg:samplingAdvice", "ssn:isPropertyOf",
}

type explorerQuery struct {
	Open []string `form:"open"`
	Show []string `form:"show"`
	// Flip lists the predicates whose usual state, shown or hidden, is reversed.
	Flip   []string `form:"flip"`
	Method string   `form:"method"`
	Min    float64  `form:"min"`
}

type explorerPage struct {
	explorerQuery
	Methods []string
	ViewBox string
	Nodes   []drawnNode
	Edges   []drawnEdge
	Kinds   []edgeKind
	Full    bool
}

type drawnNode struct {
	picture.Node
	term
	Sort, Label string
}

type drawnEdge struct {
	picture.Edge
	A, B    picture.Node
	Label   string
	Similar bool
}

type edgeKind struct {
	Name  string
	Shown bool
}

func (u *UI) explorer(c *gin.Context) error {
	p, err := u.explore(c)
	if err != nil {
		return err
	}
	return render(c, "graph", "graph", "Graph", p)
}

func (u *UI) picture(c *gin.Context) error {
	p, err := u.explore(c)
	if err != nil {
		return err
	}
	return fragment(c, "graph", "picture", p)
}

func (u *UI) explore(c *gin.Context) (*explorerPage, error) {
	p := &explorerPage{Methods: u.app.Methods()}
	if err := api.ReadQuery(c, &p.explorerQuery); err != nil {
		return nil, err
	}
	n, err := u.namer()
	if err != nil {
		return nil, err
	}
	p.Method = cmp.Or(p.Method, p.Methods[0])
	r := picture.Request{Method: p.Method, MinWeight: p.Min, Hidden: func(predicate rdf.Term) bool {
		name := n.short(predicate.Value())
		return slices.Contains(quietEdges, name) != slices.Contains(p.Flip, name)
	}}
	for _, text := range p.Open[:min(len(p.Open), picture.MaxNodes)] {
		node, err := u.findNode(n, text)
		if err != nil {
			return nil, err
		}
		r.Open = append(r.Open, node)
	}
	for _, text := range p.Show {
		r.Show = append(r.Show, n.parse(text))
	}
	if len(r.Open)+len(r.Show) == 0 {
		r.Open = u.firstNodes(c, n)
	}

	drawn := picture.Draw(n.graph, r)
	p.Full = drawn.Full
	left, top, right, bottom := -300.0, -150.0, 300.0, 150.0
	for _, node := range drawn.Nodes {
		d := drawnNode{Node: node, term: n.show(node.Term), Sort: n.sort(node.Term)}
		if node.More > 0 {
			d.Sort, d.Text = "more", humanize.Comma(int64(node.More))+" more"
		}
		if d.Label = d.Text; len([]rune(d.Text)) > 30 {
			d.Label = string([]rune(d.Text)[:29]) + "…"
		}
		left, top, right, bottom = min(left, node.X), min(top, node.Y), max(right, node.X), max(bottom, node.Y)
		p.Nodes = append(p.Nodes, d)
	}
	p.ViewBox = fmt.Sprint(left-100, top-40, right-left+200, bottom-top+90)
	for _, e := range drawn.Edges {
		d := drawnEdge{e, drawn.Nodes[e.From], drawn.Nodes[e.To], n.short(e.Predicate.Value()), e.Predicate == picture.Similar}
		if d.Similar {
			d.Label = fmt.Sprintf("%.2f", e.Weight)
		}
		p.Edges = append(p.Edges, d)
	}
	for _, predicate := range drawn.Predicates {
		p.Kinds = append(p.Kinds, edgeKind{n.short(predicate.Value()), !r.Hidden(predicate)})
	}
	slices.SortFunc(p.Kinds, func(a, b edgeKind) int { return cmp.Compare(a.Name, b.Name) })
	return p, nil
}

// findNode takes a node's IRI or label, or the name of a stream, station or property.
func (u *UI) findNode(n *namer, text string) (rdf.Term, error) {
	if node := n.parse(text); n.holds(node) {
		return node, nil
	}
	if st, err := u.app.Resolve(text); err == nil {
		return rdf.IRI(u.app.Base.Stream(st.ID)), nil
	}
	for _, label := range []string{text, strings.ReplaceAll(text, "_", " ")} {
		for q := range n.graph.Quads(rdf.Quad{P: labelPredicate, O: rdf.Text(label)}) {
			return q.S, nil
		}
	}
	return "", fault.NotFound.Errorf("no node is called %q: give a station, a STATION/COLUMN, a property or an IRI", text)
}

// firstNodes is somewhere to start: a well-identified stream with its sensor and station, or else any subject.
func (u *UI) firstNodes(c *gin.Context, n *namer) []rdf.Term {
	if s := u.someStream(c); s != nil {
		return []rdf.Term{rdf.IRI(s.IRI), rdf.IRI(u.app.Base.Sensor(s.ID)), rdf.IRI(u.app.Base.Station(s.StationID))}
	}
	for id := range n.graph.Distinct(store.S) {
		return []rdf.Term{n.graph.Term(id)}
	}
	return nil
}
