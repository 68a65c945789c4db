package sparql

import (
	"math"
	"net/url"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// maxString bounds the bytes that go into or come out of one function.
const maxString = 16 << 20

func isText(v rdf.Value) bool { return v.Class == rdf.ClassString || v.Class == rdf.ClassLangString }

func text(s string) rdf.Value { return rdf.Value{Term: rdf.Text(s), Class: rdf.ClassString} }

// textLike gives s the language of v.
func textLike(v rdf.Value, s string) rdf.Value {
	if v.Class == rdf.ClassLangString {
		return rdf.Value{Term: rdf.LangText(s, v.Term.Lang()), Class: v.Class}
	}
	return text(s)
}

func onText(f func(s string, v rdf.Value) rdf.Value) function {
	return unary(func(v rdf.Value) rdf.Value {
		if !isText(v) {
			return rdf.Value{}
		}
		return f(v.Term.Value(), v)
	})
}

// onTexts makes a function of two strings, the second of which has no language or that of the first.
func onTexts(f func(s, part string, first rdf.Value) rdf.Value) function {
	return function{2, 2, func(_ *evaluation, args []rdf.Value) rdf.Value {
		a, b := args[0], args[1]
		if !isText(a) || !isText(b) || b.Class == rdf.ClassLangString && !strings.EqualFold(a.Term.Lang(), b.Term.Lang()) {
			return rdf.Value{}
		}
		return f(a.Term.Value(), b.Term.Value(), a)
	}}
}

func before(s, part string, first rdf.Value) rdf.Value {
	if head, _, found := strings.Cut(s, part); found {
		return textLike(first, head)
	}
	return text("")
}

func after(s, part string, first rdf.Value) rdf.Value {
	if _, tail, found := strings.Cut(s, part); found {
		return textLike(first, tail)
	}
	return text("")
}

func encodeForURI(s string, _ rdf.Value) rdf.Value {
	return text(strings.ReplaceAll(url.QueryEscape(s), "+", "%20"))
}

func substring(_ *evaluation, args []rdf.Value) rdf.Value {
	if !isText(args[0]) || !args[1].IsNumber() || !args[len(args)-1].IsNumber() {
		return rdf.Value{}
	}
	start, end := roundFloat(args[1].Float), math.Inf(1)
	if len(args) == 3 {
		end = start + roundFloat(args[2].Float)
	}
	position := 0.0
	return textLike(args[0], strings.Map(func(r rune) rune {
		if position++; position >= start && position < end {
			return r
		}
		return -1
	}, args[0].Term.Value()))
}

func concat(_ *evaluation, args []rdf.Value) rdf.Value {
	var joined strings.Builder
	var like rdf.Value
	for i, arg := range args {
		if !isText(arg) {
			return rdf.Value{}
		}
		if joined.WriteString(arg.Term.Value()); i == 0 {
			like = arg
		} else if !strings.EqualFold(arg.Term.Lang(), like.Term.Lang()) {
			like = rdf.Value{}
		}
	}
	return textLike(like, joined.String())
}

func langMatches(_ *evaluation, args []rdf.Value) rdf.Value {
	if args[0].Class != rdf.ClassString || args[1].Class != rdf.ClassString {
		return rdf.Value{}
	}
	tag, wanted := strings.ToLower(args[0].Term.Value()), strings.ToLower(args[1].Term.Value())
	return boolean(wanted == "*" && tag != "" || strings.HasPrefix(tag+"-", wanted+"-"))
}
