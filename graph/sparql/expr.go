package sparql

import (
	"fmt"
	"math"
	"strings"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// An expression gives an rdf.Value, whose zero stands for an error. A computed number has no Term until termOf spells it.

// truth is a boolean or an error.
type truth uint8

const (
	unknown truth = iota
	no
	yes
)

func truthOf(b bool) truth {
	if b {
		return yes
	}
	return no
}

func (t truth) not() truth { return [...]truth{unknown, yes, no}[t] }

func (t truth) value() rdf.Value {
	switch t {
	case yes:
		return rdf.Value{Term: rdf.True, Class: rdf.ClassBoolean, Float: 1}
	case no:
		return rdf.Value{Term: rdf.False, Class: rdf.ClassBoolean}
	}
	return rdf.Value{}
}

func boolean(b bool) rdf.Value { return truthOf(b).value() }

// effective is a value's effective boolean value.
func effective(v rdf.Value) truth {
	switch {
	case v.Class == rdf.ClassBoolean, v.IsNumber():
		return truthOf(v.Float != 0 && !math.IsNaN(v.Float))
	case isText(v):
		return truthOf(v.Term[1] != '"')
	case v.Class == rdf.ClassInvalid && !strings.HasPrefix(v.Term.Datatype(), rdf.XSDDate):
		return no
	}
	return unknown
}

// equal is the = operator.
func equal(a, b rdf.Value) truth {
	if order, ok := a.Compare(b); ok {
		return truthOf(order == 0)
	}
	switch low, high := min(a.Class, b.Class), max(a.Class, b.Class); {
	case low == rdf.ClassNone, a.IsTime() && low == high:
		return unknown
	case a.IsNumber() && b.IsNumber(): // NaN
		return no
	case low == rdf.ClassLangString && low == high:
		return truthOf(a.Term.Value() == b.Term.Value() && strings.EqualFold(a.Term.Lang(), b.Term.Lang()))
	case a.Term != b.Term && high >= rdf.ClassOther && low > rdf.ClassIRI && low != rdf.ClassLangString: // they may stand for one value
		return unknown
	}
	return truthOf(a.Term == b.Term)
}

// identify compiles an expression for its term's ID.
func (e *evaluation) identify(x *expr, s scope) func() id {
	if x.op == "" {
		held := e.reader(x.node)
		return func() id { return *held }
	}
	value := e.expression(x, s)
	var small [64]id // such as months and hours, which are mostly keys to group by
	return func() id {
		v := value()
		if v.Term != "" || v.Class != rdf.ClassInteger || v.Float < 0 || v.Float >= float64(len(small)) {
			return e.id(termOf(v))
		} else if small[int(v.Float)] == unbound {
			small[int(v.Float)] = e.id(termOf(v))
		}
		return small[int(v.Float)]
	}
}

// test compiles an expression for its effective boolean value.
func (e *evaluation) test(x *expr, s scope) func() truth {
	if test := e.logical(x, s); test != nil {
		return test
	}
	value := e.expression(x, s)
	return func() truth { return effective(value()) }
}

// logical compiles the operators that give a boolean, and returns nil for any other expression.
func (e *evaluation) logical(x *expr, s scope) func() truth {
	e.spend(1)
	switch x.op {
	case "!":
		operand := e.test(x.args[0], s)
		return func() truth { return operand().not() }
	case "&&", "||":
		a, b, decisive := e.test(x.args[0], s), e.test(x.args[1], s), truthOf(x.op == "||")
		return func() truth {
			e.spend(1)
			first := a()
			if first == decisive {
				return first
			} else if second := b(); second == decisive || first != unknown {
				return second
			}
			return unknown
		}
	case "=":
		return e.equality(x, s)
	case "!=":
		same := e.equality(x, s)
		return func() truth { return same().not() }
	case "<", ">", "<=", ">=":
		a, b := e.expression(x.args[0], s), e.expression(x.args[1], s)
		answers := [3]truth{truthOf(x.op[0] == '<'), truthOf(len(x.op) == 2), truthOf(x.op[0] == '>')}
		return func() truth {
			v, w := a(), b()
			if order, ok := v.Compare(w); ok {
				return answers[order+1]
			} else if v.IsNumber() && w.IsNumber() {
				return no
			}
			return unknown
		}
	case "IN":
		return e.membership(e.expressions(x.args, s))
	case "BOUND":
		return func() truth { return truthOf(e.row[x.args[0].v] != unbound) }
	case "EXISTS":
		s.fixed = s.maybe
		unmatched := e.compile(x.exists, s, stop)
		return func() truth { return truthOf(!unmatched()) }
	}
	return nil
}

func (e *evaluation) equality(x *expr, s scope) func() truth {
	a, b := e.expression(x.args[0], s), e.expression(x.args[1], s)
	return func() truth { return equal(a(), b()) }
}

func (e *evaluation) membership(args []func() rdf.Value) func() truth {
	return func() truth {
		e.spend(len(args))
		v, result := args[0](), no
		for _, candidate := range args[1:] {
			switch equal(v, candidate()) {
			case yes:
				return yes
			case unknown:
				result = unknown
			}
		}
		return result
	}
}

func (e *evaluation) expressions(list []*expr, s scope) []func() rdf.Value {
	compiled := make([]func() rdf.Value, len(list))
	for i, x := range list {
		compiled[i] = e.expression(x, s)
	}
	return compiled
}

// expression compiles an expression for its value.
func (e *evaluation) expression(x *expr, s scope) func() rdf.Value {
	if x.op == "" {
		return e.operand(x.node)
	}
	if test := e.logical(x, s); test != nil {
		return func() rdf.Value { return test().value() }
	}
	args := e.expressions(x.args, s)
	switch x.op {
	case "+", "-", "*", "/":
		return func() rdf.Value { return e.arithmetic(x.op[0], args[0](), args[1]()) }
	case "IF":
		return func() rdf.Value {
			switch effective(args[0]()) {
			case yes:
				return args[1]()
			case no:
				return args[2]()
			}
			return rdf.Value{}
		}
	case "COALESCE":
		return func() (v rdf.Value) {
			for i := 0; i < len(args) && v.Class == rdf.ClassNone; i++ {
				e.spend(1)
				v = args[i]()
			}
			return v
		}
	}
	return e.call(x.op, args)
}

// operand reads a variable or constant. It parses a term again only when it changes.
func (e *evaluation) operand(n node) func() rdf.Value {
	value, last := n.term.Parse(), unbound
	if n.v == 0 {
		return func() rdf.Value { return value }
	}
	return func() rdf.Value {
		if held := e.row[n.v]; held != last {
			value, last = e.term(held).Parse(), held
		}
		return value
	}
}

// call compiles a function that fails if any argument does.
func (e *evaluation) call(name string, args []func() rdf.Value) func() rdf.Value {
	f, known := functions()[name]
	if !known || len(args) < f.least || len(args) > f.most {
		syntax.Abort(fmt.Errorf("%w: %s with %d arguments", ErrUnknownFunction, name, len(args)))
	}
	values := make([]rdf.Value, len(args))
	return func() rdf.Value {
		size := 0
		for i, arg := range args {
			if values[i] = arg(); values[i].Class == rdf.ClassNone {
				return rdf.Value{}
			}
			size += len(values[i].Term)
			e.need(size)
		}
		e.spend(1)
		result := f.apply(e, values)
		if size > 1<<10 { // so that nested calls do not each keep a long string
			clear(values)
		}
		return result
	}
}
