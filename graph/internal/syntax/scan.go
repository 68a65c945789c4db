package syntax

import (
	"fmt"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// scan reads one token from the buffer.
func (l *Lexer) scan() {
	l.skipSpace()
	if l.pos == len(l.buf) {
		l.Kind, l.Text = EOF, ""
		return
	}
	l.start = l.pos
	switch c, next := l.buf[l.pos], l.at(l.pos+1); {
	case c == '<':
		l.scanIRI()
	case c == '\n', c == '\r':
		l.take(EOL, l.pos+1)
	case c == '"', c == '\'' && l.dialect != Lines:
		l.scanString(c)
	case c == '_' && next == ':':
		if l.take(Blank, l.nameEnd(l.pos+2, false)); !rdf.ValidLabel(l.Text[2:]) {
			l.bad("malformed blank node label")
		}
	case c == '@':
		end := l.pos + 1
		for isLetter(l.at(end)) || isDigit(l.at(end)) || l.at(end) == '-' {
			end++
		}
		if l.take(At, end); !rdf.ValidLang(l.Text[1:]) {
			l.bad("malformed language tag")
		}
	case (c == '?' || c == '$') && l.dialect == SPARQL:
		l.scanVariable()
	case c == ':' || isLetter(c) || c >= utf8.RuneSelf:
		l.scanName()
	default:
		if kind, length := Number(l.buf[l.pos:]); length > 0 {
			l.take(kind, l.pos+length)
		} else {
			l.scanSymbol()
		}
	}
}

// skipSpace leaves start where scanning must resume if the buffer ends here, which may be at a comment.
func (l *Lexer) skipSpace() {
	for l.start = l.pos; l.pos < len(l.buf); {
		switch c := l.buf[l.pos]; {
		case c == ' ' || c == '\t' || (c == '\n' || c == '\r') && l.dialect != Lines:
			l.pos++
			l.start = l.pos
		case c == '#':
			l.skipLine()
		default:
			return
		}
	}
}

func (l *Lexer) skipLine() {
	for l.pos < len(l.buf) && l.buf[l.pos] != '\n' && l.buf[l.pos] != '\r' {
		l.pos++
	}
}

func (l *Lexer) at(i int) byte {
	if i < len(l.buf) {
		return l.buf[i]
	}
	return 0
}

func (l *Lexer) take(kind Kind, end int) { l.Kind, l.Text, l.pos = kind, l.buf[l.start:end], end }

func (l *Lexer) bad(format string, args ...any) {
	l.Kind, l.Text = Bad, fmt.Sprintf(format, args...)
	l.skipLine()
}

func (l *Lexer) scanSymbol() {
	switch pair := l.buf[l.pos:min(l.pos+2, len(l.buf))]; pair {
	case "^^", "&&", "||", "!=", "<=", ">=":
		l.take(Symbol, l.pos+2)
	default:
		l.take(Symbol, l.pos+1)
	}
}

// unusualInIRI is 1 for each byte that needs a closer look.
var unusualInIRI = sync.OnceValue(func() *[256]byte {
	var table [256]byte
	for c := range table {
		if c >= utf8.RuneSelf || !rdf.IsIRIByte(byte(c)) {
			table[c] = 1
		}
	}
	return &table
})

func (l *Lexer) scanIRI() {
	// Most of a large file is IRIs, so look at eight bytes for each branch.
	table, s := unusualInIRI(), l.buf[l.pos+1:]
	for len(s) >= 8 && table[s[0]]|table[s[1]]|table[s[2]]|table[s[3]]|table[s[4]]|table[s[5]]|table[s[6]]|table[s[7]] == 0 {
		s = s[8:]
	}
	for len(s) > 0 && table[s[0]] == 0 {
		s = s[1:]
	}
	end := len(l.buf) - len(s)
	if l.at(end) == '>' {
		l.take(IRI, end+1)
		return
	}
	for rdf.IsIRIByte(l.at(end)) || l.at(end) == '\\' {
		end++
	}
	switch l.seen = end; {
	case l.at(end) == '>':
		l.pos = end + 1
		iri, ok := unescape(l.buf[l.start+1:end], "")
		if !ok || !rdf.ValidIRI("x:"+iri) {
			l.bad("an IRI holds a bad escape or is not UTF-8")
			return
		}
		l.Kind, l.Text = IRI, "<"+iri+">"
	case l.dialect == SPARQL:
		l.scanSymbol()
	case end == len(l.buf):
		l.bad("an IRI has no closing `>`")
	default:
		l.bad("an IRI cannot hold %q", l.buf[end])
	}
}

func (l *Lexer) scanString(quote byte) {
	width := 1
	if l.dialect != Lines && l.at(l.pos+1) == quote && l.at(l.pos+2) == quote {
		width = 3
	}
	closing, verbatim := l.buf[l.pos:l.pos+width], width == 1 && quote == '"'
	end := l.pos + width
	for ; l.at(end) != quote || !strings.HasPrefix(l.buf[end:], closing); end++ {
		switch c := l.at(end); {
		case end >= len(l.buf), width == 1 && (c == '\n' || c == '\r'):
			l.seen = end
			l.bad("a string has no closing quote")
			return
		case c == '\\' && l.at(end+1) != '\n':
			end++
			verbatim = verbatim && strings.IndexByte(`\"nr`, l.at(end)) >= 0
		}
	}
	if l.take(String, end+width); !utf8.ValidString(l.Text) {
		l.bad("a string is not UTF-8")
	} else if !verbatim {
		text, ok := unescape(l.buf[l.start+width:end], `tbnrf"'\`)
		if l.Text = string(rdf.Text(text)); !ok {
			l.bad("a string holds a bad escape")
		}
	}
}

// unescape undoes \u and \U escapes, and those of the letters given.
func unescape(s, letters string) (string, bool) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, `\`)
		out.WriteString(before)
		if !found || after == "" {
			return out.String(), !found
		}
		if i := strings.IndexByte(letters, after[0]); i >= 0 {
			out.WriteByte("\t\b\n\r\f\"'\\"[i])
			s = after[1:]
			continue
		}
		r, _, rest, err := strconv.UnquoteChar(s[len(before):], 0)
		if err != nil || after[0]|0x20 != 'u' {
			return "", false
		}
		out.WriteRune(r)
		s = rest
	}
}

// Number measures the numeric token at the start of s. Its length is 0 if there is none.
func Number(s string) (kind Kind, length int) {
	digits := func(i int) int {
		for i < len(s) && isDigit(s[i]) {
			i++
		}
		return i
	}
	signed := func(i int) int {
		if i < len(s) && (s[i] == '+' || s[i] == '-') {
			return i + 1
		}
		return i
	}
	end := digits(signed(0))
	if end > signed(0) {
		kind, length = Integer, end
	}
	if end < len(s) && s[end] == '.' {
		point := end
		if end = digits(point + 1); end > point+1 {
			kind, length = Decimal, end
		}
	}
	if length > 0 && end < len(s) && s[end]|0x20 == 'e' && digits(signed(end+1)) > signed(end+1) {
		return Double, digits(signed(end + 1))
	}
	return kind, length
}

func (l *Lexer) scanVariable() {
	end := l.pos + 1
	for r, size := l.runeAt(end); rdf.IsNameChar(r) && r != '-'; r, size = l.runeAt(end) {
		end += size
	}
	if end == l.pos+1 {
		l.take(Symbol, end)
	} else if l.take(Variable, end); l.Text[0] == '$' {
		l.Text = "?" + l.Text[1:]
	}
}

// runeAt gives 0 at the end of the buffer and for bytes that are not UTF-8.
func (l *Lexer) runeAt(i int) (rune, int) {
	r, size := utf8.DecodeRuneInString(l.buf[i:])
	if r == utf8.RuneError && size < 2 {
		return 0, 1
	}
	return r, size
}

// scanName reads a prefixed name or a keyword.
func (l *Lexer) scanName() {
	if r, _ := l.runeAt(l.pos); r != ':' && !rdf.IsNameStart(r) {
		l.bad("unexpected character, or text that is not UTF-8")
		return
	}
	end := l.nameEnd(l.pos, false)
	if l.at(end) != ':' {
		if dot := strings.IndexAny(l.buf[l.pos:end], ".-"); dot > 0 { // as in `true.` or `LIMIT-1`
			end = l.pos + dot
		}
		l.take(Word, end)
		return
	}
	end++
	if r, _ := l.runeAt(end); rdf.IsNameStart(r) || isDigit(l.at(end)) || r == ':' || r == '%' || r == '\\' {
		end = l.nameEnd(end, true)
	}
	l.take(Name, end)
	l.Text = strings.ReplaceAll(l.Text, `\`, "")
}

// nameEnd finds the end of a run of name characters, which may hold dots but not end in one.
func (l *Lexer) nameEnd(i int, local bool) int {
	end := i
	for {
		r, size := l.runeAt(i)
		switch {
		case r == '.':
			i++
			continue
		case rdf.IsNameChar(r), local && r == ':':
		case local && r == '%' && isHex(l.at(i+1)) && isHex(l.at(i+2)):
			size = 3
		case local && r == '\\' && strings.IndexByte(`_~.-!$&'()*+,;=/?#@%`, l.at(i+1)) >= 0:
			size = 2
		default:
			l.seen = i
			return end
		}
		i += size
		end = i
	}
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }
func isDigit(c byte) bool  { return c >= '0' && c <= '9' }
func isHex(c byte) bool    { return isDigit(c) || c|0x20 >= 'a' && c|0x20 <= 'f' }
