// Package formats reads and writes RDF: N-Triples, N-Quads, Turtle, TriG, JSON-LD and, for reading only, RDF/XML.
// Nothing here opens a file or a URL that the input names.
package formats

import (
	"bufio"
	"mime"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// Format is a syntax for RDF.
type Format struct {
	Name       string
	Title      string
	MediaTypes []string // the first is the registered one
	Extensions []string // with their dot; the first is the usual one
	Graphs     bool     // whether it can hold named graphs

	read   func(*reading) error
	writer func(*bufio.Writer, rdf.Prefixes) Writer
}

// The formats.
var (
	NQuads = &Format{
		Name: "nquads", Title: "N-Quads", MediaTypes: []string{"application/n-quads", "text/x-nquads"}, Extensions: []string{".nq", ".nquads"},
		Graphs: true, read: readLines, writer: newNQuadsWriter,
	}
	NTriples = &Format{
		Name: "ntriples", Title: "N-Triples", MediaTypes: []string{"application/n-triples"}, Extensions: []string{".nt", ".ntriples"},
		read: readLines, writer: newNTriplesWriter,
	}
	Turtle = &Format{
		Name: "turtle", Title: "Turtle", MediaTypes: []string{"text/turtle", "application/x-turtle"}, Extensions: []string{".ttl", ".turtle"},
		read: readTurtle, writer: newTurtleWriter,
	}
	TriG = &Format{
		Name: "trig", Title: "TriG", MediaTypes: []string{"application/trig", "application/x-trig"}, Extensions: []string{".trig"},
		Graphs: true, read: readTurtle, writer: newTriGWriter,
	}
	JSONLD = &Format{
		Name: "jsonld", Title: "JSON-LD", MediaTypes: []string{"application/ld+json"}, Extensions: []string{".jsonld", ".json"},
		Graphs: true, read: readJSONLD, writer: newJSONLDWriter,
	}
	RDFXML = &Format{
		Name: "rdfxml", Title: "RDF/XML", MediaTypes: []string{"application/rdf+xml"}, Extensions: []string{".rdf", ".owl", ".xml", ".rdfs"},
		read: readRDFXML,
	}
)

// All lists the formats.
func All() []*Format { return []*Format{NQuads, NTriples, Turtle, TriG, JSONLD, RDFXML} }

// Writable reports whether NewWriter accepts f.
func (f *Format) Writable() bool { return f.writer != nil }

// ByName finds a format by its name, title or extension, in any letter case.
func ByName(name string) (*Format, bool) {
	name = strings.ToLower(name)
	return find(func(f *Format) bool {
		return f.Name == name || strings.EqualFold(f.Title, name) || slices.Contains(f.Extensions, "."+name)
	})
}

// ByFile finds a format by a file's extension, looking past a final .gz.
func ByFile(path string) (*Format, bool) {
	extension := filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
	return find(func(f *Format) bool { return slices.Contains(f.Extensions, extension) })
}

// ByMediaType finds a format by a Content-Type header.
func ByMediaType(header string) (*Format, bool) {
	mediaType, _, _ := mime.ParseMediaType(header)
	return find(func(f *Format) bool { return slices.Contains(f.MediaTypes, mediaType) })
}

func find(match func(*Format) bool) (*Format, bool) {
	for _, f := range All() {
		if match(f) {
			return f, true
		}
	}
	return nil, false
}
