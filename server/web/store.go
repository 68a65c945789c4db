package web

import (
	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/tokens"
)

func (u *UI) rdf(c *gin.Context) error {
	graph, err := u.app.Graph()
	if err != nil {
		return err
	}
	return render(c, "rdf", "rdf", "RDF", struct {
		Quads   int
		Formats []*formats.Format
	}{graph.Snapshot().Len(), formats.All()})
}

func (u *UI) analyzers(c *gin.Context) error {
	plugins, err := u.app.Plugins(api.Scope(c).Allows(tokens.Admin))
	if err != nil {
		return err
	}
	return render(c, "analyzers", "analyzers", "Analyzers", plugins)
}
