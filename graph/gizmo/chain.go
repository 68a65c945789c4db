package gizmo

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// chain is calls on literals, such as g.V("<a>").out(["<p>"]).all() or gt(5).
// An argument is nil, a bool, int64, float64, string, []any or chain.
type chain struct {
	onGraph bool // the calls follow g; otherwise there is one, to a global function
	calls   []call
}

type call struct {
	name string
	args []any
}

const maxNesting = 500

// parseChain reads the small part of JavaScript that a chain needs. It is false for anything else, right or wrong,
// which is then left to a real interpreter.
func parseChain(script string) (c chain, ok bool) {
	p := parser{rest: script}
	c, ok = p.value().(chain)
	p.take(';')
	p.skipSpace()
	return c, ok && !p.failed && p.rest == "" && utf8.ValidString(script)
}

type parser struct {
	rest   string
	depth  int
	failed bool
}

func (p *parser) fail() any {
	p.failed, p.rest = true, ""
	return nil
}

func (p *parser) skipSpace() {
	for {
		p.rest = strings.TrimLeft(p.rest, " \t\r\n")
		if !strings.HasPrefix(p.rest, "//") {
			return
		}
		if end := strings.IndexAny(p.rest, "\r\n\u2028\u2029"); end >= 0 {
			p.rest = p.rest[end:]
		} else {
			p.rest = ""
		}
	}
}

func (p *parser) take(b byte) bool {
	if p.skipSpace(); p.rest == "" || p.rest[0] != b {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

// word takes the bytes for which in is true.
func (p *parser) word(in func(b byte) bool) (word string) {
	p.skipSpace()
	n := 0
	for n < len(p.rest) && in(p.rest[n]) {
		n++
	}
	word, p.rest = p.rest[:n], p.rest[n:]
	return word
}

func isLetter(b byte) bool { return 'a' <= b|0x20 && b|0x20 <= 'z' }

func (p *parser) value() any {
	switch {
	case p.take('['):
		return p.list(']')
	case p.take('"'):
		return p.text('"')
	case p.take('\''):
		return p.text('\'')
	}
	switch name := p.word(isLetter); name {
	case "":
		return p.number()
	case "null", "undefined":
		return nil
	case "true", "false":
		return name == "true"
	case "g", "graph":
		c := chain{onGraph: true}
		for p.take('.') {
			c.calls = append(c.calls, p.call(p.word(isLetter)))
		}
		if c.calls == nil {
			return p.fail()
		}
		return c
	default:
		return chain{calls: []call{p.call(name)}}
	}
}

func (p *parser) call(name string) call {
	if name == "" || !p.take('(') {
		p.fail()
	}
	return call{name, p.list(')')}
}

func (p *parser) list(end byte) []any {
	if p.depth++; p.depth > maxNesting {
		p.fail()
	}
	values := []any{}
	for !p.failed && !p.take(end) {
		if len(values) > 0 && !p.take(',') {
			p.fail()
		}
		values = append(values, p.value())
	}
	p.depth--
	return values
}

func (p *parser) number() any {
	word := p.word(func(b byte) bool { return strings.IndexByte("0123456789.eE+-", b) >= 0 })
	f, err := strconv.ParseFloat(word, 64)
	if digits := strings.TrimLeft(word, "+-"); err != nil || len(digits) > 1 && digits[0] == '0' && digits[1] != '.' {
		return p.fail() // JavaScript reads 010 as octal
	}
	if n := int64(f); float64(n) == f && f < 1<<62 {
		return n
	}
	return f
}

func (p *parser) text(quote byte) any {
	end := strings.IndexByte(p.rest, quote)
	if end >= 0 && !strings.ContainsAny(p.rest[:end], "\\\r\n") {
		text := p.rest[:end]
		p.rest = p.rest[end+1:]
		return text
	}
	var text []byte
	for p.rest != "" && p.rest[0] != quote && p.rest[0] != '\n' && p.rest[0] != '\r' {
		// These are the escapes that Go and JavaScript read alike.
		if p.rest[0] == '\\' && (len(p.rest) < 2 || strings.IndexByte(`\"'bfnrtu`, p.rest[1]) < 0) {
			return p.fail()
		}
		r, _, rest, err := strconv.UnquoteChar(p.rest, quote)
		if err != nil {
			return p.fail()
		}
		text, p.rest = utf8.AppendRune(text, r), rest
	}
	if !strings.HasPrefix(p.rest, string(quote)) {
		return p.fail()
	}
	p.rest = p.rest[1:]
	return string(text)
}
