package sparql

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"hash"
	"math"
	"math/rand/v2"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// ErrUnknownFunction is the error of a query that calls an extension function.
var ErrUnknownFunction = errors.New("there is no such function")

// function is a function of the library. apply is nil for those that do not evaluate all their arguments.
type function struct {
	least, most int
	apply       func(*evaluation, []rdf.Value) rdf.Value
}

func unary(f func(rdf.Value) rdf.Value) function {
	return function{1, 1, func(_ *evaluation, args []rdf.Value) rdf.Value { return f(args[0]) }}
}

func nullary(f func(*evaluation) rdf.Value) function {
	return function{0, 0, func(e *evaluation, _ []rdf.Value) rdf.Value { return f(e) }}
}

func timePart(f func(rdf.Value) rdf.Value) function {
	return unary(func(v rdf.Value) rdf.Value {
		if !v.IsTime() {
			return rdf.Value{}
		}
		return f(v)
	})
}

func timeField(f func(time.Time) int) function {
	return timePart(func(v rdf.Value) rdf.Value { return integer(f(v.Time())) })
}

func digest(newHash func() hash.Hash) function {
	return unary(func(v rdf.Value) rdf.Value {
		if v.Class != rdf.ClassString {
			return rdf.Value{}
		}
		h := newHash()
		h.Write([]byte(v.Term.Value()))
		return text(hex.EncodeToString(h.Sum(nil)))
	})
}

func sign(factor func(rdf.Value) int) function {
	return function{1, 1, func(e *evaluation, args []rdf.Value) rdf.Value {
		return e.arithmetic('*', args[0], integer(factor(args[0])))
	}}
}

var functions = sync.OnceValue(func() map[string]function {
	isIRI := unary(func(v rdf.Value) rdf.Value { return boolean(v.Class == rdf.ClassIRI) })
	return map[string]function{
		"BOUND": {1, 1, nil}, "IF": {3, 3, nil}, "COALESCE": {0, math.MaxInt, nil},

		"ISIRI": isIRI, "ISURI": isIRI,
		"ISBLANK":   unary(func(v rdf.Value) rdf.Value { return boolean(v.Class == rdf.ClassBlank) }),
		"ISLITERAL": unary(func(v rdf.Value) rdf.Value { return boolean(v.Class > rdf.ClassIRI) }),
		"ISNUMERIC": unary(func(v rdf.Value) rdf.Value { return boolean(v.IsNumber()) }),
		"SAMETERM":  {2, 2, func(_ *evaluation, args []rdf.Value) rdf.Value { return boolean(termOf(args[0]) == termOf(args[1])) }},
		"STR":       unary(str), "LANG": unary(lang), "DATATYPE": unary(datatype),
		"IRI": {1, 1, iri}, "URI": {1, 1, iri}, "BNODE": {0, 1, blank}, "STRDT": {2, 2, strdt}, "STRLANG": {2, 2, strlang},
		"UUID":    nullary(func(*evaluation) rdf.Value { return rdf.IRI(uuid.New().URN()).Parse() }),
		"STRUUID": nullary(func(*evaluation) rdf.Value { return text(uuid.NewString()) }),

		"STRLEN":         onText(func(s string, _ rdf.Value) rdf.Value { return integer(utf8.RuneCountInString(s)) }),
		"UCASE":          onText(func(s string, v rdf.Value) rdf.Value { return textLike(v, strings.ToUpper(s)) }),
		"LCASE":          onText(func(s string, v rdf.Value) rdf.Value { return textLike(v, strings.ToLower(s)) }),
		"ENCODE_FOR_URI": onText(encodeForURI),
		"STRSTARTS":      onTexts(func(s, part string, _ rdf.Value) rdf.Value { return boolean(strings.HasPrefix(s, part)) }),
		"STRENDS":        onTexts(func(s, part string, _ rdf.Value) rdf.Value { return boolean(strings.HasSuffix(s, part)) }),
		"CONTAINS":       onTexts(func(s, part string, _ rdf.Value) rdf.Value { return boolean(strings.Contains(s, part)) }),
		"STRBEFORE":      onTexts(before), "STRAFTER": onTexts(after),
		"SUBSTR": {2, 3, substring}, "CONCAT": {0, math.MaxInt, concat}, "LANGMATCHES": {2, 2, langMatches},
		"REGEX": {2, 3, matches}, "REPLACE": {3, 4, replace},

		"unary+": sign(func(rdf.Value) int { return 1 }),
		"unary-": sign(func(rdf.Value) int { return -1 }),
		"ABS":    sign(func(v rdf.Value) int { return int(math.Copysign(1, v.Float)) }),
		"FLOOR":  {1, 1, rounding(math.Floor, floor)}, "CEIL": {1, 1, rounding(math.Ceil, ceil)}, "ROUND": {1, 1, rounding(roundFloat, round)},
		"RAND": nullary(func(*evaluation) rdf.Value { return floating(rand.Float64(), rdf.ClassDouble) }),

		"NOW":  nullary(func(e *evaluation) rdf.Value { return rdf.DateTime(e.start.UTC()).Parse() }),
		"YEAR": timeField(time.Time.Year), "MONTH": timeField(func(t time.Time) int { return int(t.Month()) }), "DAY": timeField(time.Time.Day),
		"HOURS": timeField(time.Time.Hour), "MINUTES": timeField(time.Time.Minute),
		"SECONDS": timePart(seconds), "TIMEZONE": timePart(timezone), "TZ": timePart(tz),

		"MD5": digest(md5.New), "SHA1": digest(sha1.New), "SHA256": digest(sha256.New), "SHA384": digest(sha512.New384), "SHA512": digest(sha512.New),

		"<" + rdf.XSDString + ">": {1, 1, castString}, "<" + rdf.XSDBoolean + ">": cast(rdf.XSDBoolean, rdf.ClassBoolean),
		"<" + rdf.XSDInteger + ">": cast(rdf.XSDInteger, rdf.ClassInteger), "<" + rdf.XSDDecimal + ">": cast(rdf.XSDDecimal, rdf.ClassDecimal),
		"<" + rdf.XSDFloat + ">": cast(rdf.XSDFloat, rdf.ClassFloat), "<" + rdf.XSDDouble + ">": cast(rdf.XSDDouble, rdf.ClassDouble),
		"<" + rdf.XSDDateTime + ">": cast(rdf.XSDDateTime, rdf.ClassDateTime), "<" + rdf.XSDDate + ">": cast(rdf.XSDDate, rdf.ClassDate),
		"<" + rdf.XSD + "int>": cast(rdf.XSDInteger, rdf.ClassInteger), "<" + rdf.XSD + "long>": cast(rdf.XSDInteger, rdf.ClassInteger),
	}
})

func str(v rdf.Value) rdf.Value {
	if v.Class == rdf.ClassBlank {
		return rdf.Value{}
	}
	t := termOf(v)
	if v.Class != rdf.ClassIRI { // a literal starts with its string
		return rdf.Value{Term: t[:strings.LastIndexByte(string(t), '"')+1], Class: rdf.ClassString}
	}
	return text(t.Value())
}

func lang(v rdf.Value) rdf.Value {
	if v.Class <= rdf.ClassIRI {
		return rdf.Value{}
	}
	return text(v.Term.Lang())
}

func datatype(v rdf.Value) rdf.Value {
	if v.Class <= rdf.ClassIRI {
		return rdf.Value{}
	}
	return rdf.IRI(termOf(v).Datatype()).Parse()
}

func iri(e *evaluation, args []rdf.Value) rdf.Value {
	if v := args[0]; v.Class == rdf.ClassIRI {
		return v
	} else if resolved := rdf.Resolve(e.query.base, v.Term.Value()); v.Class == rdf.ClassString && rdf.ValidIRI(resolved) {
		return rdf.IRI(resolved).Parse()
	}
	return rdf.Value{}
}

func blank(e *evaluation, args []rdf.Value) rdf.Value {
	if len(args) == 0 {
		return e.NewBlank().Parse()
	} else if args[0].Class != rdf.ClassString {
		return rdf.Value{}
	}
	label := e.id(args[0].Term)
	if e.labelled == nil {
		e.labelled = map[id]rdf.Term{}
	}
	if e.labelled[label] == "" {
		e.labelled[label] = e.NewBlank()
	}
	return e.labelled[label].Parse()
}

func strdt(_ *evaluation, args []rdf.Value) rdf.Value {
	if args[0].Class != rdf.ClassString || args[1].Class != rdf.ClassIRI || args[1].Term.Value() == rdf.LangString {
		return rdf.Value{}
	}
	return rdf.Literal(args[0].Term.Value(), args[1].Term.Value()).Parse()
}

func strlang(_ *evaluation, args []rdf.Value) rdf.Value {
	if args[0].Class != rdf.ClassString || args[1].Class != rdf.ClassString || !rdf.ValidLang(args[1].Term.Value()) {
		return rdf.Value{}
	}
	return rdf.LangText(args[0].Term.Value(), args[1].Term.Value()).Parse()
}

func seconds(v rdf.Value) rdf.Value {
	return rdf.Literal(strings.TrimPrefix(v.Time().Format("05.999999999"), "0"), rdf.XSDDecimal).Parse()
}

func tz(v rdf.Value) rdf.Value {
	if !v.Zoned() {
		return text("")
	}
	return text(v.Time().Format("Z07:00"))
}

func timezone(v rdf.Value) rdf.Value {
	if !v.Zoned() {
		return rdf.Value{}
	}
	_, offset := v.Time().Zone()
	span := (time.Duration(offset) * time.Second).Abs().String() // such as 5h30m0s
	if span = "PT" + strings.NewReplacer("h0m0s", "H", "m0s", "M", "h", "H", "s", "S").Replace(span); offset < 0 {
		span = "-" + span
	}
	return rdf.Literal(span, rdf.XSD+"dayTimeDuration").Parse()
}

func castString(e *evaluation, args []rdf.Value) rdf.Value {
	switch v := args[0]; {
	case v.IsNumber():
		if v = e.castNumber(v, v.Class); v.Class == rdf.ClassNone {
			return v
		}
		return str(v)
	case v.Class == rdf.ClassBoolean:
		return str(boolean(v.Float == 1))
	}
	return str(args[0])
}

func cast(datatype string, class rdf.Class) function {
	return function{1, 1, func(e *evaluation, args []rdf.Value) rdf.Value {
		v := args[0]
		if v.Class == rdf.ClassString {
			v = rdf.Literal(strings.TrimSpace(v.Term.Value()), datatype).Parse()
		}
		switch numeric := v.IsNumber() || v.Class == rdf.ClassBoolean; {
		case numeric && class == rdf.ClassBoolean:
			return effective(v).value()
		case numeric && class < rdf.ClassBoolean:
			return e.castNumber(v, class)
		case v.Class == class:
			return v
		case v.IsTime() && class > rdf.ClassBoolean:
			layout := map[rdf.Class]string{rdf.ClassDate: time.DateOnly, rdf.ClassDateTime: "2006-01-02T15:04:05"}[class]
			return rdf.Literal(v.Time().Format(layout)+tz(v).Term.Value(), datatype).Parse()
		}
		return rdf.Value{}
	}}
}
