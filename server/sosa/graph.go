package sosa

import (
	"cmp"
	"net/url"
	"strings"
	"unicode"

	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/input/number"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

const owlTime = "http://www.w3.org/2006/time#"

// graph finds the parts of observations in a snapshot. The zero ID is "none" throughout.
type graph struct {
	*store.Snapshot
	// Each holds the IDs of those spellings of a predicate that the snapshot uses.
	simpleResult, result, numericValue, unit       []store.ID
	resultTime, phenomenonTime, instant, end       []store.ID
	madeBy, made, property, feature, member, hosts []store.ID
	hostedBy, label, column, unitText, observes    []store.ID
}

func newGraph(s *store.Snapshot) *graph {
	g := &graph{Snapshot: s}
	var values, units []string
	for _, namespace := range []string{QUDT, "http://qudt.org/schema/qudt#", "http://qudt.org/1.1/schema/qudt#"} {
		values, units = append(values, namespace+"numericValue", namespace+"value"), append(units, namespace+"unit", namespace+"hasUnit")
	}
	const sosa = ontology.SOSA
	g.simpleResult, g.result, g.numericValue, g.unit = g.ids(sosa+"hasSimpleResult"), g.ids(sosa+"hasResult"), g.ids(values...), g.ids(units...)
	g.resultTime, g.phenomenonTime, g.end = g.ids(sosa+"resultTime"), g.ids(sosa+"phenomenonTime"), g.ids(owlTime+"hasEnd")
	g.instant = g.ids(owlTime+"inXSDDateTimeStamp", owlTime+"inXSDDateTime", owlTime+"inXSDDate")
	g.madeBy, g.made, g.member = g.ids(sosa+"madeBySensor"), g.ids(sosa+"madeObservation"), g.ids(sosa+"hasMember")
	g.property, g.feature, g.observes = g.ids(sosa+"observedProperty"), g.ids(sosa+"hasFeatureOfInterest"), g.ids(sosa+"observes")
	g.hosts, g.hostedBy, g.label = g.ids(sosa+"hosts"), g.ids(sosa+"isHostedBy"), g.ids(ontology.RDFS+"label")
	g.column, g.unitText = g.ids(ontology.SG+"column"), g.ids(ontology.SG+"unitText")
	return g
}

func (g *graph) ids(iris ...string) (ids []store.ID) {
	for _, iri := range iris {
		if id, ok := g.Lookup(rdf.IRI(iri)); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

// object finds one object of a subject under any of the predicates.
func (g *graph) object(subject store.ID, predicates []store.ID) store.ID {
	for i := 0; i < len(predicates) && subject != 0; i++ {
		for q := range g.Match(store.Quad{store.S: subject, store.P: predicates[i]}) {
			return q[store.O]
		}
	}
	return 0
}

// subject is the reverse of object.
func (g *graph) subject(predicates []store.ID, object store.ID) store.ID {
	for i := 0; i < len(predicates) && object != 0; i++ {
		for q := range g.Match(store.Quad{store.P: predicates[i], store.O: object}) {
			return q[store.S]
		}
	}
	return 0
}

// shared is object for what an observation may leave to its collection.
func (g *graph) shared(observation store.ID, predicates []store.ID) store.ID {
	for depth := 0; observation != 0 && depth < 4 && predicates != nil; depth++ {
		if found := g.object(observation, predicates); found != 0 {
			return found
		}
		observation = g.subject(g.member, observation)
	}
	return 0
}

func (g *graph) text(id store.ID) string {
	if id == 0 {
		return ""
	}
	return g.Term(id).Value()
}

// name is a node's label, else the end of its IRI.
func (g *graph) name(id store.ID) string {
	if label := g.text(g.object(id, g.label)); label != "" || id == 0 || g.Term(id).Kind() != rdf.KindIRI {
		return label
	}
	return localName(g.text(id))
}

// localName keeps a number together with what it numbers, as in sensor/926.
func localName(iri string) string {
	iri = strings.TrimRight(iri, "/#")
	cut := strings.LastIndexAny(iri, "/#:")
	if cut > 0 && !strings.ContainsFunc(iri[cut+1:], unicode.IsLetter) {
		cut = strings.LastIndexAny(iri[:cut], "/#:")
	}
	if name, err := url.PathUnescape(iri[cut+1:]); err == nil {
		return strings.ToValidUTF8(name, "?")
	}
	return iri[cut+1:]
}

// timeOf prefers the time, or the end of the time, that the result applies to. The result time is when it became
// known, which a whole batch may share. An observation's own times come before its collection's.
func (g *graph) timeOf(observation store.ID, s *stamp.Stamp) (text string, ok bool) {
	for _, find := range [...]func(store.ID, []store.ID) store.ID{g.object, g.shared} {
		for _, predicates := range [...][]store.ID{g.phenomenonTime, g.resultTime} {
			at := find(observation, predicates)
			for _, step := range [...][]store.ID{g.end, g.instant} {
				at = cmp.Or(g.object(at, step), at)
			}
			if text = cmp.Or(g.text(at), text); at != 0 && s.Parse([]byte(text)) {
				return text, true
			}
		}
	}
	return text, false
}

// valueOf reads a QUDT quantity, else a simple result such as 22.4 or "22.4 kWh".
func (g *graph) valueOf(observation store.ID) (value float64, unit string, ok bool) {
	result := g.object(observation, g.result)
	literal := g.object(result, g.numericValue)
	if literal == 0 {
		literal = g.object(observation, g.simpleResult)
	}
	if literal == 0 && result != 0 && g.Term(result).Kind() == rdf.KindLiteral {
		literal = result
	}
	digits, unit, _ := strings.Cut(strings.TrimSpace(g.text(literal)), " ")
	if value, ok = number.Plain([]byte(digits), '.'); !ok {
		value, ok = number.Switch([]byte(digits))
	}
	if stated := g.text(g.object(result, g.unit)); stated != "" {
		return value, stated, ok
	}
	return value, unit, ok && !strings.Contains(unit, " ")
}

// unitSpelling turns a unit's IRI into text that people and LookupUnit read.
func unitSpelling(unit string) string {
	if !strings.Contains(unit, "://") {
		return unit
	}
	if symbol := ontology.UnitSymbol(unit); symbol != "" {
		return symbol
	}
	// The older vocabularies have names such as DegreeCelsius.
	var words []rune
	for i, r := range localName(unit) {
		if i > 0 && unicode.IsUpper(r) {
			words = append(words, ' ')
		}
		words = append(words, unicode.ToLower(r))
	}
	if info, ok := ontology.LookupUnit(string(words)); ok && strings.ToUpper(localName(unit)) != localName(unit) {
		return info.Symbol
	}
	return localName(unit)
}
