package gizmo

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/cayleygraph/cayley/query/shape"
	"github.com/cayleygraph/quad"

	"github.com/sensegraph/sensegraph/graph/cayleystore"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// constructors make values of strings, and filters test nodes. Both are global functions in a script.
var (
	constructors = []string{"iri", "bnode", "raw", "str", "lang", "typed"}
	filters      = []string{"lt", "lte", "gt", "gte", "regex", "like"}
)

// evaluate turns the chains among arguments into paths, values and filters.
func (s *session) evaluate(args []any) (_ []any, err error) {
	values := make([]any, len(args))
	for i, arg := range args {
		switch arg := arg.(type) {
		case []any:
			values[i], err = s.evaluate(arg)
		case chain:
			if first := arg.calls[0]; !arg.onGraph || len(arg.calls) == 1 && (first.name == "IRI" || first.name == "Uri") {
				values[i], err = s.function(first)
			} else {
				values[i], err = s.path(arg.calls)
			}
		default:
			values[i] = arg
		}
		if err != nil {
			return nil, err
		}
	}
	return values, nil
}

func (s *session) function(c call) (result any, err error) {
	args, err := s.evaluate(c.args)
	if err != nil {
		return nil, err
	}
	switch c.name {
	case "lt", "lte", "gt", "gte":
		result, err = s.comparison(c.name, args)
	case "regex", "like":
		result, err = s.pattern(c.name, args)
	default:
		result, err = s.construct(c.name, args)
	}
	if err != nil {
		return nil, fmt.Errorf("%s(): %w", c.name, err)
	}
	return result, nil
}

func (s *session) construct(name string, args []any) (quad.Value, error) {
	texts, err := toStrings(args)
	if err != nil {
		return nil, err
	}
	switch name + "/" + fmt.Sprint(len(texts)) {
	case "iri/1":
		return quad.IRI(texts[0]), nil
	case "IRI/1", "Uri/1":
		return s.expand(quad.IRI(texts[0])), nil
	case "bnode/1":
		return quad.BNode(texts[0]), nil
	case "raw/1":
		return cayleystore.Spelled(texts[0]), nil
	case "str/1":
		return quad.String(texts[0]), nil
	case "lang/2":
		return quad.LangString{Value: quad.String(texts[0]), Lang: texts[1]}, nil
	case "typed/2":
		datatype := quad.IRI(strings.TrimSuffix(strings.TrimPrefix(texts[1], "<"), ">"))
		return quad.TypedString{Value: quad.String(texts[0]), Type: s.expand(datatype)}, nil
	}
	return nil, fmt.Errorf("no such function takes %d arguments", len(texts))
}

func (s *session) expand(iri quad.IRI) quad.IRI {
	full, _ := s.prefixes.Expand(string(iri))
	return quad.IRI(full)
}

// toValue reads one argument as a node.
func toValue(arg any) (quad.Value, error) {
	if text, ok := arg.(string); ok && text != "" {
		return quad.StringToValue(text), nil
	}
	if _, isFilter := arg.(cayleystore.Selector); !isFilter && arg != nil {
		if v, ok := quad.AsValue(arg); ok {
			return v, nil
		}
	}
	return nil, fmt.Errorf("expected a node, not %s", describe(arg))
}

// nodes reads arguments, and lists of them, as the nodes that they stand for: a prefixed name also stands for its IRI,
// and a number for its other spellings. An empty list stands for no node, where no arguments at all stand for every node.
func (s *session) nodes(args []any) (values []quad.Value, err error) {
	for _, arg := range flatten(args) {
		v, err := toValue(arg)
		if err != nil {
			return nil, err
		}
		values = append(values, cayleystore.ByValue(cayleystore.Term(v)))
		name, isName := v.(quad.IRI)
		if text, bare := arg.(string); bare && !isName {
			name = quad.IRI(text)
		}
		if full := s.expand(name); full != name {
			values = append(values, full)
		}
	}
	if len(values) == 0 && len(args) > 0 {
		values = append(values, cayleystore.Exact("<>")) // no term is spelled so
	}
	return values, nil
}

func flatten(args []any) (flat []any) {
	for _, arg := range args {
		if list, ok := arg.([]any); ok {
			flat = append(flat, flatten(list)...)
		} else {
			flat = append(flat, arg)
		}
	}
	return flat
}

func toStrings(args []any) (texts []string, err error) {
	for _, arg := range flatten(args) {
		switch arg := arg.(type) {
		case string:
			texts = append(texts, arg)
		case quad.Value:
			texts = append(texts, arg.String())
		default:
			return nil, fmt.Errorf("expected a string, not %s", describe(arg))
		}
	}
	return texts, nil
}

func describe(arg any) string {
	switch arg.(type) {
	case nil:
		return "null"
	case route:
		return "a path"
	case []any:
		return "a list"
	case cayleystore.Selector:
		return "a filter"
	}
	return fmt.Sprintf("%.40q", fmt.Sprint(arg))
}

func (s *session) comparison(name string, args []any) (cayleystore.Selector, error) {
	if len(args) != 1 {
		return nil, fmt.Errorf("expected one argument, not %d", len(args))
	}
	v, err := toValue(args[0])
	if err != nil {
		return nil, err
	}
	if iri, ok := v.(quad.IRI); ok {
		v = s.expand(iri)
	}
	bound := cayleystore.Term(v).Parse()
	boundName := cayleystore.Name(bound.Term)
	var asTime rdf.Value // times reach a script as strings, so a string may mean one
	if bound.Class == rdf.ClassString {
		if asTime = rdf.Literal(boundName, rdf.XSDDateTime).Parse(); !asTime.IsTime() {
			asTime = rdf.Literal(boundName, rdf.XSDDate).Parse()
		}
	}
	return func(t rdf.Term) bool {
		value := t.Parse()
		order, ok := value.Compare(bound)
		switch {
		case ok:
		case value.IsTime() && asTime.IsTime():
			order, ok = value.Time().Compare(asTime.Time()), true
		case value.IsTime() && bound.IsTime():
			order, ok = value.Time().Compare(bound.Time()), true
		case value.Class == bound.Class && !value.IsNumber() && t.Datatype() == bound.Term.Datatype():
			order, ok = strings.Compare(cayleystore.Name(t), boundName), true
		}
		return ok && (order < 0 && name[0] == 'l' || order > 0 && name[0] == 'g' || order == 0 && len(name) == len("gte"))
	}, nil
}

// maxPattern keeps one match quick, since a match cannot be interrupted.
const maxPattern = 4096

func (s *session) pattern(name string, args []any) (cayleystore.Selector, error) {
	var source string
	var ok bool
	if len(args) == 1 || len(args) == 2 && name == "regex" {
		source, ok = args[0].(string)
		if text, isText := args[0].(quad.String); isText {
			source, ok = string(text), true
		} else if iri, isIRI := args[0].(quad.IRI); isIRI && len(args) == 2 {
			source, ok = string(iri), true
		}
	}
	if !ok || len(source) > maxPattern {
		return nil, fmt.Errorf("expected a string of up to %d bytes", maxPattern)
	}
	names := name == "like" || len(args) == 2 && args[1] == true
	if name == "like" {
		if source != "" && strings.Trim(source, "%") == "" {
			return func(rdf.Term) bool { return true }, nil
		}
		source = shape.Wildcard{Pattern: source}.Regexp()
	}
	re, err := regexp.Compile(source)
	if err != nil {
		return nil, err
	}
	s.spend(1 << 20) // a short pattern can compile to a long program
	return func(t rdf.Term) bool {
		if v := t.Parse(); v.IsNumber() || v.Class == rdf.ClassBoolean || v.Class == rdf.ClassDateTime {
			return false
		}
		return (names || t.Kind() == rdf.KindLiteral) && re.MatchString(cayleystore.Name(t))
	}, nil
}
