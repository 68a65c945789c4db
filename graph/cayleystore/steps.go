package cayleystore

import (
	"github.com/cayleygraph/cayley/graph"
	"github.com/cayleygraph/cayley/graph/iterator"
	"github.com/cayleygraph/cayley/graph/refs"
	"github.com/cayleygraph/cayley/query/path"
	"github.com/cayleygraph/quad"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// A path takes no steps but Cayley's own, so ours travel in it as filters and values, and the planner picks them out.

// Selector is a test of terms. It is a filter for Path.Filters, and a value that stands for every node that passes.
type Selector func(rdf.Term) bool

func (Selector) String() string { return "selector" }

// Native implements quad.Value.
func (s Selector) Native() any { return s }

// BuildIterator implements shape.ValueFilter.
func (s Selector) BuildIterator(qs graph.QuadStore, it iterator.Shape) iterator.Shape {
	return iterator.NewValueFilter(exactNamer{qs}, it, func(v quad.Value) (bool, error) { return s(Term(v)), nil })
}

type selectorRef struct{ test *Selector }

func (s selectorRef) Key() any { return s }

type exactNamer struct{ refs.Namer }

func (exactNamer) NameOf(ref refs.Ref) (quad.Value, error) { return Exact(TermOf(ref)), nil }

// ByValue returns a value that also stands for the other spellings of a number, boolean or time, such as 01 and 1.0 for 1.
func ByValue(t rdf.Term) quad.Value {
	want := t.Parse()
	if !want.IsNumber() && !want.IsTime() && want.Class != rdf.ClassBoolean {
		return Exact(t)
	}
	return Selector(func(other rdf.Term) bool {
		order, ok := other.Parse().Compare(want)
		return ok && order == 0 || other == t
	})
}

// Order is a step for Path.Filters that sorts by value: of the nodes, or of a tag. Rows that tie keep their order.
type Order struct {
	Tag        string
	Descending bool
}

// BuildIterator implements shape.ValueFilter.
func (o Order) BuildIterator(_ graph.QuadStore, it iterator.Shape) iterator.Shape {
	return sorted(adopt(it), o, func(int) {})
}

// Closure is a predicate for Path.Out and Path.In that leads wherever repeating a path does.
// It is Path.FollowRecursive in a form that the planner can see into.
type Closure struct {
	Path      *path.Path
	MaxDepth  int // none if not positive
	DepthTags []string
}

func (*Closure) String() string { return "closure" }

// Native implements quad.Value.
func (c *Closure) Native() any { return c }
