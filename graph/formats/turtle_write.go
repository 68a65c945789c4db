package formats

import (
	"bufio"
	"fmt"
	"maps"
	"slices"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// turtleWriter writes Turtle and TriG.
type turtleWriter struct {
	grouper
	out      *bufio.Writer
	prefixes rdf.Prefixes
	graphs   bool
	indent   string // not empty between braces
}

func newTurtleWriter(out *bufio.Writer, prefixes rdf.Prefixes) Writer {
	for _, prefix := range slices.Sorted(maps.Keys(prefixes)) {
		fmt.Fprintf(out, "@prefix %s: <%s> .\n", prefix, prefixes[prefix])
	}
	return &turtleWriter{out: out, prefixes: prefixes}
}

func newTriGWriter(out *bufio.Writer, prefixes rdf.Prefixes) Writer {
	w := newTurtleWriter(out, prefixes).(*turtleWriter)
	w.graphs = true
	return w
}

func (w *turtleWriter) Write(q rdf.Quad) error {
	if !w.graphs {
		q.G = ""
	}
	text, started := w.out.AvailableBuffer(), w.started
	change := w.next(q)
	switch change {
	case newGraph:
		if started {
			text = w.appendEnd(text)
		}
		if w.indent = ""; q.G != "" {
			w.indent = "  "
			text = append(AppendTurtle(append(text, '\n'), q.G, w.prefixes), " {"...)
		}
	case newSubject:
		text = append(text, " .\n"...)
	case newPredicate:
		text = append(append(append(text, " ;\n"...), w.indent...), "    "...)
	case newObject:
		text = append(text, ',')
	}
	if change >= newSubject {
		text = append(AppendTurtle(append(append(text, '\n'), w.indent...), q.S, w.prefixes), ' ')
	}
	if change >= newPredicate && q.P == rdf.Type {
		text = append(text, 'a')
	} else if change >= newPredicate {
		text = AppendTurtle(text, q.P, w.prefixes)
	}
	_, err := w.out.Write(AppendTurtle(append(text, ' '), q.O, w.prefixes))
	return err
}

func (w *turtleWriter) appendEnd(text []byte) []byte {
	if text = append(text, " .\n"...); w.indent != "" {
		text = append(text, "}\n"...)
	}
	return text
}

func (w *turtleWriter) Close() error {
	if w.started {
		_, _ = w.out.Write(w.appendEnd(nil)) // Flush repeats any error
	}
	return w.out.Flush()
}

// AppendTurtle appends the shortest Turtle spelling of t that reads back as t.
func AppendTurtle(text []byte, t rdf.Term, prefixes rdf.Prefixes) []byte {
	switch {
	case t.Kind() == rdf.KindIRI:
		if name, ok := prefixes.Shorten(t.Value()); ok {
			return append(text, name...)
		}
	case t == rdf.True, t == rdf.False:
		return append(text, t.Value()...)
	case t.Kind() == rdf.KindLiteral && t[len(t)-1] == '>':
		datatype := t.Datatype()
		quoted := t[:len(t)-len(datatype)-len("^^<>")]
		if kind, length := syntax.Number(string(quoted[1:])); length == len(quoted)-2 && kind.Datatype() == datatype && length > 0 {
			return append(text, quoted[1:1+length]...)
		}
		return AppendTurtle(append(text, t[:len(quoted)+2]...), t[len(quoted)+2:], prefixes)
	}
	return append(text, t...)
}
