package describe

import (
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/ontology"
)

// VocabularyGraph holds the facts about each property that the graph mentions.
const VocabularyGraph rdf.Term = "<" + graphs + "vocabulary>"

// PropertyPredicates are those through which the graph mentions a property.
var PropertyPredicates = [...]rdf.Term{"<" + ontology.SG + "property>", "<" + ontology.SOSA + "observedProperty>"}

// Property states the facts about the property with this IRI. It has none for an IRI that is not in the ontology.
func Property(term rdf.Term) []rdf.Quad {
	name := term.Value()
	p, ok := ontology.LookupProperty(name[strings.LastIndexAny(name, "/:")+1:])
	if !ok || p.IRI != name {
		return nil
	}
	g := Graph{Name: VocabularyGraph}
	g.say(term, rdf.Type, sosa("ObservableProperty"), label, text(strings.ReplaceAll(p.Name, "_", " ")),
		rdf.IRI(ontology.QU+"generalQuantityKind"), kind(p.Kind), sg("canonicalUnit"), text(p.CanonicalUnit))
	if p.Feature != "" {
		g.say(term, rdf.IRI(ontology.SSN+"isPropertyOf"), sg(p.Feature))
	}
	if strings.HasPrefix(p.IRI, ontology.CF) {
		g.say(term, rdf.IRI(ontology.SKOS+"exactMatch"), rdf.IRI("http://vocab.nerc.ac.uk/standard_name/"+p.Name+"/"))
	}
	return g.Quads
}
