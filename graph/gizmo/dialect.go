package gizmo

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cayleygraph/cayley/graph/refs"
	"github.com/cayleygraph/cayley/query/graphql"
	"github.com/cayleygraph/quad"

	"github.com/sensegraph/sensegraph/graph/cayleystore"
	"github.com/sensegraph/sensegraph/graph/store"
)

// The dialect's parser and optimizer cannot be interrupted, so the size of a query bounds them.
const (
	maxDialectBytes   = 64 << 10
	maxDialectOpeners = 500
)

// GraphQL runs a query in Cayley's dialect, whose fields are predicates, and returns its data as a JSON object.
func (e *Engine) GraphQL(ctx context.Context, snap *store.Snapshot, query string) ([]byte, error) {
	return e.run(ctx, snap, query, func(s *session) ([]byte, error) {
		if len(query) > maxDialectBytes || strings.Count(query, "{")+strings.Count(query, "[") > maxDialectOpeners {
			return nil, fmt.Errorf("%w: it is past the limit of %d KiB or %d brackets", ErrLimit, maxDialectBytes>>10, maxDialectOpeners)
		}
		parsed, err := graphql.Parse(strings.NewReader(query))
		if err != nil {
			return nil, err
		}
		data, err := parsed.Execute(s.ctx, dialectStore{s.qs, s})
		if err != nil {
			return nil, err
		}
		return s.appendData(nil, data), nil
	})
}

// dialectStore gives the dialect our prefixes and comparison by value, and counts the memory of what it collects.
type dialectStore struct {
	*cayleystore.QuadStore
	session *session
}

func (d dialectStore) ValueOf(v quad.Value) (refs.Ref, error) {
	ref, err := d.QuadStore.ValueOf(cayleystore.ByValue(cayleystore.Term(v)))
	if iri, ok := v.(quad.IRI); ok && ref == nil {
		return d.QuadStore.ValueOf(d.session.expand(iri))
	}
	return ref, err
}

func (d dialectStore) NameOf(ref refs.Ref) (quad.Value, error) {
	d.session.spend(400)
	return cayleystore.Exact(cayleystore.TermOf(ref)), nil
}

func (d dialectStore) Quad(ref refs.Ref) (quad.Quad, error) {
	d.session.spend(200)
	return d.QuadStore.Quad(ref)
}

func (s *session) appendData(out []byte, data any) []byte {
	if !s.fits(len(out)) {
		return out
	}
	switch data := data.(type) {
	case map[string]any:
		out = append(out, '{')
		for _, key := range slices.Sorted(maps.Keys(data)) {
			out = s.appendData(append(appendString(comma(out), key), ':'), data[key])
		}
		return append(out, '}')
	case []map[string]any:
		return appendList(s, out, data)
	case []quad.Value:
		return appendList(s, out, data)
	case quad.Value:
		t := cayleystore.Term(data)
		if t[0] == '<' {
			return appendString(out, cayleystore.Name(t))
		}
		return s.appendTerm(out, t)
	}
	return append(out, "null"...)
}

func appendList[T any](s *session, out []byte, list []T) []byte {
	out = append(out, '[')
	for _, element := range list {
		out = s.appendData(comma(out), element)
	}
	return append(out, ']')
}
