package gizmo

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cayleygraph/cayley/query/path"
	"github.com/cayleygraph/cayley/query/shape"
	"github.com/cayleygraph/quad"

	"github.com/sensegraph/sensegraph/graph/cayleystore"
)

// steps are the methods that lead from one path to another. Each may also be spelled with a capital.
var steps = []string{
	"and", "as", "back", "both", "difference", "except", "filter", "follow", "followR", "followRecursive", "has", "hasR",
	"in", "inPredicates", "intersect", "is", "labelContext", "labels", "limit", "or", "order", "out", "outPredicates",
	"save", "saveInPredicates", "saveOpt", "saveOptR", "saveOutPredicates", "saveR", "skip", "tag", "union", "unique",
}

// maxWeight bounds the size of a path's shape, which is built before any limit of time can act.
const maxWeight = 20_000

// route is a path, and what the size of its shape will be, at most.
type route struct {
	*path.Path
	weight int
	growth int // how many copies it makes of a path that follows it
	labels int // the weight of its label context, of which each step holds a copy
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }

func isStep(name string) bool { return slices.Contains(steps, lowerFirst(name)) }

func (s *session) path(calls []call) (route, error) {
	r := route{weight: 1, growth: 1}
	for i, c := range calls {
		args, err := s.evaluate(c.args)
		if err != nil {
			return r, err
		}
		name := lowerFirst(c.name)
		if r.weigh(name, args); r.weight > maxWeight {
			s.stop(fmt.Errorf("%w: a path expands to more than the limit of %d steps", ErrLimit, maxWeight))
		}
		if s.ctx.Err() != nil {
			return r, context.Cause(s.ctx)
		}
		if i == 0 {
			r.Path, err = s.start(c.name, args)
		} else {
			r.Path, err = s.step(r.Clone(), name, args)
		}
		if err != nil {
			return r, fmt.Errorf("%s(): %w", c.name, err)
		}
	}
	return r, nil
}

func (r *route) weigh(step string, args []any) {
	args = flatten(args)
	copies, added := 1, 1+len(args)/20
	for _, arg := range args {
		if other, ok := arg.(route); ok {
			if added += other.weight; strings.HasPrefix(step, "follow") {
				copies = other.growth
			}
		}
	}
	switch step {
	case "both", "labels":
		copies = 2
	case "back": // it goes over the steps before it
		added += r.weight / 20
	case "labelContext":
		r.labels = added - 1
	}
	r.weight, r.growth = (r.weight+added+r.labels)*copies, r.growth*copies
}

func (s *session) start(name string, args []any) (*path.Path, error) {
	switch name {
	case "V", "Vertex":
		nodes, err := s.nodes(args)
		return path.StartMorphism(nodes...), err
	case "M", "Morphism":
		return path.StartMorphism(), nil
	}
	return nil, errors.New("a path starts with g.V() or g.M()")
}

func (s *session) step(p *path.Path, name string, args []any) (*path.Path, error) {
	switch name {
	case "out", "in", "both", "labelContext":
		return s.traverse(p, name, args)
	case "has", "hasR":
		return s.has(p, name == "hasR", args)
	case "save", "saveR", "saveOpt", "saveOptR":
		return s.save(p, name, args)
	case "and", "intersect", "or", "union", "except", "difference", "follow", "followR":
		return combine(p, name, args)
	case "followRecursive":
		return s.recurse(p, args)
	case "is":
		nodes, err := s.nodes(args)
		return p.Is(nodes...), err
	case "filter":
		tests, ok := toFilters(args)
		if !ok {
			return nil, errors.New("expected filters, such as gt(5) or regex(\"^a\")")
		}
		return p.Filters(tests...), nil
	case "limit", "skip":
		n, ok := toInt(arg(args, 0))
		if !ok {
			return nil, fmt.Errorf("expected a number, not %s", describe(arg(args, 0)))
		}
		if name == "skip" {
			return p.Skip(int64(n)), nil
		}
		return p.Limit(int64(n)), nil
	case "unique":
		return p.Unique(), nil
	case "labels":
		return p.Labels(), nil
	case "inPredicates":
		return p.InPredicates(), nil
	case "outPredicates":
		return p.OutPredicates(), nil
	}
	texts, err := toStrings(args)
	switch {
	case err != nil:
		return nil, err
	case name == "tag" || name == "as":
		return p.Tag(texts...), nil
	case name == "order":
		return order(p, texts)
	case len(texts) != 1:
		return nil, errors.New("expected one tag")
	case name == "back":
		return p.Back(texts[0]), nil
	case name == "saveInPredicates" || name == "saveOutPredicates":
		return p.SavePredicates(name == "saveInPredicates", texts[0]), nil
	}
	return nil, errors.New("a path has no such step")
}

func arg(args []any, i int) any {
	if i < len(args) {
		return args[i]
	}
	return nil
}

func toInt(arg any) (int, bool) {
	switch n := arg.(type) {
	case int64:
		return int(n), true
	case float64:
		return int(min(n, 1<<53)), true
	}
	return 0, false
}

// via reads predicates or graphs as Cayley's paths take them: a path, values, or nil for all.
func (s *session) via(arg any) (any, error) {
	list := flatten([]any{arg})
	if arg == nil || len(list) == 0 {
		return nil, nil
	}
	if r, ok := list[0].(route); ok && len(list) == 1 {
		return r.Path, nil
	}
	return s.nodes(list)
}

func (s *session) traverse(p *path.Path, name string, args []any) (*path.Path, error) {
	via, err := s.via(arg(args, 0))
	if err != nil {
		return nil, err
	}
	tags, err := toStrings(args[min(1, len(args)):])
	switch {
	case name == "out":
		return p.OutWithTags(tags, via), err
	case name == "in":
		return p.InWithTags(tags, via), err
	case name == "both":
		return p.BothWithTags(tags, via), err
	case via == nil && tags == nil:
		return p.LabelContext(), err
	}
	return p.LabelContextWithTags(tags, via), err
}

func toFilters(args []any) (tests []shape.ValueFilter, ok bool) {
	for _, arg := range flatten(args) {
		test, ok := arg.(cayleystore.Selector)
		if !ok {
			return nil, false
		}
		tests = append(tests, test)
	}
	return tests, tests != nil
}

// predicate is via for the steps that need one.
func (s *session) predicate(args []any) (any, error) {
	via, err := s.via(arg(args, 0))
	if err == nil && via == nil {
		err = errors.New("expected a predicate")
	}
	return via, err
}

func (s *session) has(p *path.Path, reverse bool, args []any) (*path.Path, error) {
	via, err := s.predicate(args)
	if err != nil {
		return nil, err
	}
	if tests, ok := toFilters(args[1:]); ok {
		return p.HasFilter(via, reverse, tests...), nil
	}
	nodes, err := s.nodes(args[1:])
	if reverse {
		return p.HasReverse(via, nodes...), err
	}
	return p.Has(via, nodes...), err
}

func (s *session) save(p *path.Path, name string, args []any) (*path.Path, error) {
	via, err := s.predicate(args)
	if err != nil {
		return nil, err
	}
	tag, ok := arg(args, 1).(string)
	if len(args) == 1 { // the tag is the predicate's name
		v, err := toValue(args[0])
		if tag, ok = quad.ToString(v), err == nil; ok && s.jsonLD {
			tag = cayleystore.Name(cayleystore.Term(v))
		}
	}
	switch {
	case !ok || len(args) > 2:
		return nil, errors.New("expected a predicate and a tag")
	case name == "save":
		return p.Save(via, tag), nil
	case name == "saveR":
		return p.SaveReverse(via, tag), nil
	case name == "saveOpt":
		return p.SaveOptional(via, tag), nil
	}
	return p.SaveOptionalReverse(via, tag), nil
}

func combine(p *path.Path, name string, args []any) (*path.Path, error) {
	other, ok := arg(args, 0).(route)
	switch {
	case arg(args, 0) == nil:
		return p, nil
	case !ok:
		return nil, fmt.Errorf("expected a path, not %s", describe(args[0]))
	case name == "and" || name == "intersect":
		return p.And(other.Tag()), nil // untagged, Cayley finds nothing common to all nodes and all nodes
	case name == "or" || name == "union":
		return p.Or(other.Path), nil
	case name == "follow":
		return p.Follow(other.Path), nil
	case name == "followR":
		return p.FollowReverse(other.Path), nil
	}
	return p.Except(other.Path), nil
}

func (s *session) recurse(p *path.Path, args []any) (*path.Path, error) {
	via, err := s.predicate(args)
	if err != nil {
		return nil, err
	}
	closure, rest := new(cayleystore.Closure), args[1:]
	if closure.Path, _ = via.(*path.Path); closure.Path == nil {
		closure.Path = path.StartMorphism().Out(via)
	}
	if depth, ok := toInt(arg(rest, 0)); ok {
		closure.MaxDepth, rest = depth, rest[1:]
	}
	closure.DepthTags, err = toStrings(rest)
	return p.Out(closure), err
}

// order reads order(), order("desc"), order(tag) and order(tag, "asc" or "desc").
func order(p *path.Path, args []string) (*path.Path, error) {
	var o cayleystore.Order
	if n := len(args) - 1; n >= 0 && (strings.EqualFold(args[n], "asc") || strings.EqualFold(args[n], "desc")) {
		o.Descending, args = strings.EqualFold(args[n], "desc"), args[:n]
	}
	if len(args) > 1 {
		return nil, errors.New(`expected a tag, and then "asc" or "desc"`)
	}
	if len(args) == 1 && args[0] != topTag {
		o.Tag = args[0]
	}
	return p.Filters(o), nil
}
