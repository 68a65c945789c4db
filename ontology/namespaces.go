// Package ontology holds the vocabulary of the graph: namespaces, observable properties (the CF standard
// names and a few of our own), quantity kinds and units.
package ontology

// Namespaces. A term's IRI is its namespace and its local name, as in SOSA + "Sensor".
const (
	SOSA         = "http://www.w3.org/ns/sosa/"
	SSN          = "http://www.w3.org/ns/ssn/"
	CF           = "http://mmisw.org/ont/cf/parameter/"
	QU           = "http://purl.oclc.org/NET/ssnx/qu/qu#"
	QuantityKind = "http://qudt.org/vocab/quantitykind/"
	Unit         = "http://qudt.org/vocab/unit/"
	Sim          = "http://purl.org/ontology/similarity/"
	Prov         = "http://www.w3.org/ns/prov#"
	SG           = "urn:sensegraph:vocab:"
	RDF          = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
	RDFS         = "http://www.w3.org/2000/01/rdf-schema#"
	XSD          = "http://www.w3.org/2001/XMLSchema#"
	Geo          = "http://www.w3.org/2003/01/geo/wgs84_pos#"
	SKOS         = "http://www.w3.org/2004/02/skos/core#"
)

// Prefixes returns a new map from each usual prefix, without its colon, to its namespace.
func Prefixes() map[string]string {
	return map[string]string{
		"sosa": SOSA, "ssn": SSN, "cf": CF, "qu": QU, "quantitykind": QuantityKind, "unit": Unit, "sim": Sim,
		"prov": Prov, "sg": SG, "rdf": RDF, "rdfs": RDFS, "xsd": XSD, "geo": Geo, "skos": SKOS,
	}
}
