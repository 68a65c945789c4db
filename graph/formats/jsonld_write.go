package formats

import (
	"bufio"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// jsonldWriter writes a node on each line. Values are always strings, since JSON numbers lose their spelling.
type jsonldWriter struct {
	grouper
	out      *bufio.Writer
	prefixes rdf.Prefixes
	keys     map[string]bool // those of the open node
	closers  [newGraph + 1]string
}

func newJSONLDWriter(out *bufio.Writer, prefixes rdf.Prefixes) Writer {
	// JSON-LD takes a term as a prefix only if its IRI ends in a delimiter.
	usable := rdf.Prefixes{}
	maps.Copy(usable, prefixes)
	maps.DeleteFunc(usable, func(prefix, namespace string) bool {
		scheme, _, _ := strings.Cut(namespace, ":")
		_, clash := prefixes[scheme]
		return prefix == "" || clash || strings.TrimRight(namespace, ":/?#[]@") == namespace
	})
	context, _ := json.MarshalIndent(usable, "", "  ")
	_, _ = out.WriteString(`{"@context": ` + string(context) + ",\n" + `"@graph": [`) // later writes repeat any error
	return &jsonldWriter{out: out, prefixes: usable, keys: map[string]bool{}}
}

func (w *jsonldWriter) Write(q rdf.Quad) error {
	change := w.next(q)
	if change == newPredicate && w.keys[string(q.P)] { // a key cannot repeat, but a node can
		change = newSubject
	}
	// An IRI such as <geo:1,2> would be read as a prefixed name, so its quad stands alone, without a context.
	prefixes, context := w.prefixes, ""
	shadowed := slices.ContainsFunc([]rdf.Term{q.S, q.P, q.O, q.G, rdf.IRI(q.O.Datatype())}, func(t rdf.Term) bool {
		_, clash := w.prefixes.Expand(t.Value())
		return clash && t.Kind() == rdf.KindIRI
	})
	if shadowed {
		prefixes, context, change, w.started = nil, `"@context": null, `, newGraph, false
	}

	text := w.appendClosers(w.out.AvailableBuffer(), change)
	if w.closers[newPredicate] != "" {
		text = append(text, ',')
	}
	if change == newGraph {
		if w.closers[newGraph] = ""; q.G != "" {
			text = append(appendID(append(append(text, "\n{"...), context...), q.G, prefixes), `, "@graph": [`...)
			w.closers[newGraph] = "\n]}"
		}
	}
	if change >= newSubject {
		text = append(appendID(append(append(text, "\n{"...), context...), q.S, prefixes), ',')
		w.closers[newSubject] = "}"
		w.keys = map[string]bool{}
	}
	if change >= newPredicate {
		text = append(appendName(append(text, ' '), q.P, prefixes), ": ["...)
		w.closers[newPredicate] = "]"
		w.keys[strings.Clone(string(q.P))] = true
	}
	_, err := w.out.Write(appendValue(text, q.O, prefixes))
	return err
}

func (w *jsonldWriter) appendClosers(text []byte, change int) []byte {
	for _, closer := range w.closers[:change+1] {
		text = append(text, closer...)
	}
	return text
}

func (w *jsonldWriter) Close() error {
	_, _ = w.out.Write(append(w.appendClosers(nil, newGraph), "\n]}\n"...)) // Flush repeats any error
	return w.out.Flush()
}

func appendName(text []byte, t rdf.Term, prefixes rdf.Prefixes) []byte {
	if t.Kind() == rdf.KindBlank {
		return AppendJSONString(text, string(t))
	}
	name, _ := prefixes.Shorten(t.Value())
	return AppendJSONString(text, name)
}

func appendID(text []byte, t rdf.Term, prefixes rdf.Prefixes) []byte {
	return appendName(append(text, `"@id": `...), t, prefixes)
}

func appendValue(text []byte, t rdf.Term, prefixes rdf.Prefixes) []byte {
	switch datatype := t.Datatype(); datatype {
	case "":
		text = appendID(append(text, '{'), t, prefixes)
	case rdf.XSDString:
		return AppendJSONString(text, t.Value())
	default:
		if text = AppendJSONString(append(text, `{"@value": `...), t.Value()); t.Lang() != "" {
			text = AppendJSONString(append(text, `, "@language": `...), t.Lang())
		} else {
			text = appendName(append(text, `, "@type": `...), rdf.IRI(datatype), prefixes)
		}
	}
	return append(text, '}')
}

// AppendJSONString appends s as a JSON string.
func AppendJSONString(text []byte, s string) []byte {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c == '"' || c == '\\' {
			quoted, _ := json.Marshal(s)
			return append(text, quoted...)
		}
	}
	return append(append(append(text, '"'), s...), '"')
}
