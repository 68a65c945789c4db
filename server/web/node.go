package web

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/web/picture"
)

// A node's page shows a few triples of each of its first predicates, and more of one on request.
const (
	fewTriples    = 20
	manyTriples   = 200
	maxPredicates = 300
)

type nodeQuery struct {
	IRI string `form:"iri"`
	// Out or In names the one predicate to page through.
	Out    string `form:"out"`
	In     string `form:"in"`
	Offset int    `form:"offset"`
	Format string `form:"format"`
}

type nodePage struct {
	Node term
	// Stream is the ID of the stream that the node is, if it is one.
	Stream string
	Sides  []nodeSide
	Pager  pager
}

type nodeSide struct {
	// Direction is out or in.
	Direction string
	Groups    []nodeGroup
	// Unlisted counts further predicates.
	Unlisted int
}

type nodeGroup struct {
	Predicate term
	Count     int
	Others    []term
}

func (u *UI) node(c *gin.Context) error {
	var q nodeQuery
	if err := api.ReadQuery(c, &q); err != nil {
		return err
	}
	n, err := u.namer()
	if err != nil {
		return err
	}
	node := n.parse(q.IRI)
	if !n.holds(node) {
		return fault.NotFound.Errorf("the graph says nothing of %s", q.IRI)
	}
	c.Header("Vary", "Accept")
	if format := wantedFormat(c, q.Format); format != nil {
		return writeNode(c, n, node, format)
	}

	p := nodePage{Node: n.show(node)}
	if id, ok := u.app.Base.StreamID(node.Value()); ok {
		p.Stream = id
	}
	for _, direction := range []string{"out", "in"} {
		var groups []picture.Group
		switch only := map[string]string{"out": q.Out, "in": q.In}[direction]; {
		case only != "":
			if groups = picture.Groups(n.graph, node, direction == "in", n.parse(only), q.Offset, manyTriples); len(groups) > 0 {
				p.Pager = pager{max(q.Offset, 0), manyTriples, groups[0].Count}
			}
		case q.Out == "" && q.In == "":
			groups = picture.Groups(n.graph, node, direction == "in", "", 0, fewTriples)
		default:
			continue
		}
		side := nodeSide{Direction: direction, Unlisted: max(len(groups)-maxPredicates, 0)}
		for _, g := range groups[:len(groups)-side.Unlisted] {
			shown := nodeGroup{Predicate: n.predicate(g.Predicate), Count: g.Count}
			for _, other := range g.Others {
				shown.Others = append(shown.Others, n.show(other))
			}
			side.Groups = append(side.Groups, shown)
		}
		p.Sides = append(p.Sides, side)
	}
	return render(c, "node", "graph", p.Node.Text, p)
}

// wantedFormat is the RDF format that a request names or accepts, or nil for a page.
func wantedFormat(c *gin.Context, name string) *formats.Format {
	format, ok := formats.ByName(name)
	for accepted := range strings.SplitSeq(c.GetHeader("Accept"), ",") {
		if ok && format.Writable() || strings.HasPrefix(strings.TrimSpace(accepted), "text/html") {
			break
		}
		format, ok = formats.ByMediaType(accepted)
	}
	if ok && format.Writable() {
		return format
	}
	return nil
}

// writeNode sends the triples that a node is the subject or object of.
func writeNode(c *gin.Context, n *namer, node rdf.Term, format *formats.Format) error {
	c.Header("Content-Type", format.MediaTypes[0])
	w, err := formats.NewWriter(c.Writer, format, n.prefixes)
	if err != nil {
		return err
	}
	for _, by := range []rdf.Quad{{S: node}, {O: node}} {
		pattern, _ := n.graph.Pattern(by)
		for ids := range n.graph.Triples(pattern) {
			q := n.graph.Quad(ids)
			if q.G = ""; by.S == "" && q.S == node {
				continue
			}
			if err := w.Write(q); err != nil {
				return err
			}
		}
	}
	return w.Close()
}

// dereference answers for the IRIs under a base of this server's /id/.
func (u *UI) dereference(c *gin.Context) error {
	iri := string(u.app.Base) + strings.TrimPrefix(api.PathParam(c, "path"), "/")
	c.Redirect(http.StatusSeeOther, "/node?iri="+url.QueryEscape(iri))
	return nil
}
