package syntax

import (
	"crypto/rand"
	"io"
	"strconv"
	"strings"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// Parser reads directives and terms. Call Next once to start.
type Parser struct {
	Lexer
	Blanks
	Base          string
	AllowRelative bool         // keep an IRI that has no base as written, instead of failing
	Prefixes      rdf.Prefixes // those that the text declares
	Predeclared   rdf.Prefixes // those that it need not
	Depth         int
}

// NewParser reads a stream.
func NewParser(source io.Reader, dialect Dialect) *Parser {
	return &Parser{Lexer: Lexer{source: source, dialect: dialect}, Prefixes: rdf.Prefixes{}}
}

// NewStringParser reads text.
func NewStringParser(text string, dialect Dialect) *Parser {
	p := NewParser(nil, dialect)
	p.buf = text
	return p
}

// Blanks makes blank nodes whose labels no document can hold.
type Blanks struct {
	prefix string
	count  int
}

// NewBlank returns a blank node unlike any other.
func (b *Blanks) NewBlank() rdf.Term {
	if b.count++; b.prefix == "" {
		b.prefix = "_:" + strings.ToLower(rand.Text()[:13]) + "n"
	}
	return rdf.Term(b.prefix + strconv.Itoa(b.count))
}

// Enter notes one more level of nesting, until the matching Leave.
func (p *Parser) Enter() {
	if p.Depth++; p.Depth > MaxDepth {
		p.Failf("nesting is deeper than the limit of %d levels", MaxDepth)
	}
}

// Leave undoes Enter.
func (p *Parser) Leave() { p.Depth-- }

// ReadBase reads what follows the keyword of a base directive.
func (p *Parser) ReadBase() { p.Base = p.namespace() }

// ReadPrefix reads what follows the keyword of a prefix directive, and returns the prefix.
func (p *Parser) ReadPrefix() string {
	if p.Kind != Name || strings.IndexByte(p.Text, ':') != len(p.Text)-1 {
		p.Unexpected("a prefix such as `ex:`")
	}
	prefix := strings.Clone(p.Text[:len(p.Text)-1])
	p.Next()
	p.Prefixes[prefix] = p.namespace()
	return prefix
}

func (p *Parser) namespace() string {
	if p.Kind != IRI {
		p.Unexpected("an IRI in angle brackets")
	}
	iri := p.resolve().Value()
	if len(iri) > MaxNamespace {
		p.Failf("a base or namespace is longer than the limit of %d KiB", MaxNamespace>>10)
	}
	p.Next()
	return strings.Clone(iri)
}

// AtIRI reports whether ReadIRI can read the current token.
func (p *Parser) AtIRI() bool { return p.Kind == IRI || p.Kind == Name && p.dialect != Lines }

// ReadIRI reads an IRI, in full or with a prefix.
func (p *Parser) ReadIRI() rdf.Term {
	iri := p.resolve()
	p.Next()
	return iri
}

func (p *Parser) resolve() rdf.Term {
	if p.Kind == IRI {
		switch {
		case rdf.HasScheme(p.Text[1:]):
		case p.Base != "":
			return rdf.IRI(rdf.Resolve(p.Base, rdf.Term(p.Text).Value()))
		case !p.AllowRelative:
			p.Failf("%.60s is a relative IRI, and there is no base", p.Text)
		}
		return rdf.Term(p.Text)
	}
	if !p.AtIRI() {
		p.Unexpected("an IRI")
	}
	prefix, local, _ := strings.Cut(p.Text, ":")
	namespace, ok := p.Prefixes[prefix]
	if !ok {
		if namespace, ok = p.Predeclared[prefix]; !ok {
			p.Failf("the prefix `%.60s:` is not declared", prefix)
		}
	}
	return rdf.Term("<" + namespace + local + ">")
}

// ReadTerm reads an IRI, labelled blank node or literal, or a variable, which it spells ?name.
// It returns "" if the current token starts none of these.
func (p *Parser) ReadTerm() rdf.Term {
	term := rdf.Term(p.Text)
	switch {
	case p.AtIRI():
		return p.ReadIRI()
	case p.Kind == String:
		return p.readLiteral()
	case p.Kind == Blank, p.Kind == Variable:
	case p.dialect == Lines:
		return ""
	case p.Kind == Integer, p.Kind == Decimal, p.Kind == Double:
		term = rdf.Term(`"` + p.Text + `"^^<` + p.Kind.Datatype() + ">")
	case p.Is("true") && (p.Text == "true" || p.dialect == SPARQL):
		term = rdf.True
	case p.Is("false") && (p.Text == "false" || p.dialect == SPARQL):
		term = rdf.False
	default:
		return ""
	}
	p.Next()
	return term
}

// Datatype is the datatype of a numeric token.
func (k Kind) Datatype() string {
	switch k {
	case Integer:
		return rdf.XSDInteger
	case Decimal:
		return rdf.XSDDecimal
	case Double:
		return rdf.XSDDouble
	}
	return ""
}

func (p *Parser) readLiteral() rdf.Term {
	text := p.Text
	switch p.Next(); {
	case p.Kind == At:
		text = p.join(text, "")
		p.Next()
	case p.Accept("^^"):
		if p.Text = string(p.resolve()); p.Text != "<"+rdf.XSDString+">" {
			text = p.join(text, "^^")
		}
		p.Next()
	}
	return rdf.Term(text)
}

// ReadPredicate reads an IRI or `a`. It returns "" if the current token is neither.
func (p *Parser) ReadPredicate() rdf.Term {
	switch {
	case p.AtIRI():
		return p.ReadIRI()
	case p.Kind == Word && p.Text == "a":
		p.Next()
		return rdf.Type
	}
	return ""
}
