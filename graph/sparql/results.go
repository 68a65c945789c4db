package sparql

import (
	"encoding/csv"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// Result is a query's answer: solutions for SELECT, one empty solution or none for ASK, and otherwise triples.
type Result struct {
	Form      Form
	Variables []string // of SELECT, without their question marks
	query     *Query
	table     *table
	terms     *terms
}

// Len is the number of solutions or triples.
func (r *Result) Len() int { return r.table.rows }

// Term is the value of a variable in a solution, or "" if it is unbound. The columns of a triple are 0, 1 and 2.
func (r *Result) Term(row, column int) rdf.Term { return r.terms.term(r.table.row(row)[column]) }

// The media types of solutions and booleans.
const (
	JSON = "application/sparql-results+json"
	XML  = "application/sparql-results+xml"
	CSV  = "text/csv"
	TSV  = "text/tab-separated-values"
)

// MediaTypes lists those in which a form's results can be written, the best first.
func (f Form) MediaTypes() []string {
	if f == Select || f == Ask {
		return []string{JSON, XML, CSV, TSV}
	}
	var types []string
	for _, format := range []*formats.Format{formats.Turtle, formats.NTriples, formats.NQuads, formats.TriG, formats.JSONLD, formats.RDFXML} {
		types = append(types, format.MediaTypes[0])
	}
	return types
}

// Write writes the result in one of its form's MediaTypes. Triples are shortened with the query's prefixes.
// It may write a row at a time, so w should be buffered.
func (r *Result) Write(w io.Writer, mediaType string) (err error) {
	if !slices.Contains(r.Form.MediaTypes(), mediaType) {
		return fmt.Errorf("this result can be written as %s, but not as %s", strings.Join(r.Form.MediaTypes(), ", "), mediaType)
	}
	var l layout
	switch mediaType {
	case JSON:
		l = r.json()
	case XML:
		l = r.xml()
	case TSV:
		l = r.tsv()
	case CSV:
		return r.writeCSV(w)
	case formats.RDFXML.MediaTypes[0]:
		if l, err = r.rdfXML(); err != nil {
			return err
		}
	default:
		format, _ := formats.ByMediaType(mediaType)
		return r.writeTriples(w, format)
	}
	text := append(make([]byte, 0, 512), l.head...)
	for i := 0; i < r.Len() && r.Form != Ask; i++ {
		text = l.row(text, i)
		if _, err := w.Write(text); err != nil {
			return err
		}
		text = text[:0]
	}
	_, err = w.Write(append(text, l.tail...))
	return err
}

func (r *Result) writeTriples(w io.Writer, format *formats.Format) error {
	prefixes := rdf.Prefixes{}
	for _, more := range r.query.prefixes {
		maps.Copy(prefixes, more)
	}
	maps.DeleteFunc(prefixes, func(_, namespace string) bool { return !rdf.ValidIRI(namespace) })
	out, err := formats.NewWriter(w, format, prefixes)
	for i := 0; err == nil && i < r.Len(); i++ {
		err = out.Write(rdf.Quad{S: r.Term(i, 0), P: r.Term(i, 1), O: r.Term(i, 2)})
	}
	if err != nil {
		return err
	}
	return out.Close()
}

// layout is a format that writes each row by itself.
type layout struct {
	head, tail string
	row        func(text []byte, i int) []byte
}

func (r *Result) boolean() string { return strconv.FormatBool(r.Len() > 0) }

// each wraps every variable's name. Names hold nothing that JSON or XML must escape.
func (r *Result) each(before, after string) []string {
	wrapped := make([]string, len(r.Variables))
	for i, name := range r.Variables {
		wrapped[i] = before + name + after
	}
	return wrapped
}

func (r *Result) json() layout {
	if r.Form == Ask {
		return layout{head: `{"head":{},"boolean":` + r.boolean() + "}\n"}
	}
	keys := r.each(`"`, `":{"type":`)
	row := func(text []byte, i int) []byte {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, "\n{"...)
		for column, key := range keys {
			if t := r.Term(i, column); t != "" {
				if text[len(text)-1] != '{' {
					text = append(text, ',')
				}
				text = appendJSONTerm(append(text, key...), t)
			}
		}
		return append(text, '}')
	}
	return layout{`{"head":{"vars":[` + strings.Join(r.each(`"`, `"`), ",") + `]},"results":{"bindings":[`, "\n]}}\n", row}
}

func appendJSONTerm(text []byte, t rdf.Term) []byte {
	switch t.Kind() {
	case rdf.KindIRI: // holds nothing to escape
		return append(append(append(text, `"uri","value":"`...), t.Value()...), `"}`...)
	case rdf.KindBlank:
		text = append(text, `"bnode"`...)
	default:
		if text = append(text, `"literal"`...); t.Lang() != "" {
			text = formats.AppendJSONString(append(text, `,"xml:lang":`...), t.Lang())
		} else if datatype := t.Datatype(); datatype != rdf.XSDString {
			text = append(append(append(text, `,"datatype":"`...), datatype...), '"')
		}
	}
	return append(formats.AppendJSONString(append(text, `,"value":`...), t.Value()), '}')
}

func (r *Result) tsv() layout {
	if r.Form == Ask {
		return layout{head: r.boolean() + "\n"}
	}
	return layout{head: strings.Join(r.each("?", ""), "\t") + "\n", row: func(text []byte, i int) []byte {
		for column := range r.Variables {
			if column > 0 {
				text = append(text, '\t')
			}
			text = formats.AppendTurtle(text, rdf.Term(strings.ReplaceAll(string(r.Term(i, column)), "\t", `\t`)), nil)
		}
		return append(text, '\n')
	}}
}

func (r *Result) writeCSV(w io.Writer) error {
	out := csv.NewWriter(w)
	out.UseCRLF = true
	if r.Form == Ask {
		return out.WriteAll([][]string{{r.boolean()}})
	}
	record := slices.Clone(r.Variables)
	err := out.Write(record)
	for i := 0; err == nil && i < r.Len(); i++ {
		for column := range record {
			record[column] = csvField(r.Term(i, column))
		}
		err = out.Write(record)
	}
	out.Flush()
	return out.Error()
}

// csvField is a term's plain value. Text that a spreadsheet would run as a formula gets an apostrophe in front.
func csvField(t rdf.Term) string {
	value := t.Value()
	if t.Kind() == rdf.KindBlank {
		return string(t)
	}
	if value != "" && strings.ContainsRune("=+-@\t\r", rune(value[0])) {
		if _, err := strconv.ParseFloat(value, 64); err != nil && !t.Parse().IsTime() {
			return "'" + value
		}
	}
	return value
}
