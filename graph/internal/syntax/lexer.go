// Package syntax reads the tokens, terms and triples that N-Triples, N-Quads, Turtle, TriG and SPARQL have in common.
//
// Its methods report a fault by panicking, which keeps the grammars readable; each entry point defers Catch.
package syntax

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// Limits on input.
const (
	MaxToken     = 64 << 20 // bytes in one IRI, literal or comment
	MaxNamespace = 8 << 10  // bytes in a base or namespace, which every use repeats
	MaxDepth     = 256      // levels of nesting
)

const (
	blockSize = 256 << 10
	lookahead = 16 // more than any token needs to see past its end
)

// Dialect selects the tokens that a Lexer knows.
type Dialect uint8

// The dialects.
const (
	Turtle Dialect = iota // and TriG
	Lines                 // N-Triples and N-Quads
	SPARQL
)

// Kind is a sort of token.
type Kind uint8

// The kinds of token, with the Text that they carry. Escapes are already undone.
const (
	EOF     Kind = iota
	EOL          // only in the Lines dialect
	IRI          // <iri>
	Name         // prefix:local
	Blank        // _:label
	String       // "text", spelled as an rdf.Term
	At           // @en or @prefix
	Integer      // with any sign, as are Decimal and Double
	Decimal
	Double
	Word     // a keyword
	Variable // ?name, also for $name
	Symbol   // punctuation or an operator
	Bad      // what is wrong
)

// Error is a fault in the input. Lines and columns count from 1, columns in characters.
type Error struct {
	Line, Column int
	Message      string
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d: %s", e.Line, e.Column, e.Message)
}

type abort struct{ error }

// Abort ends the parse with err.
func Abort(err error) { panic(abort{err}) }

// Catch stores the error that ended a parse. It must be deferred.
func Catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case abort:
		*err = r.error
	default:
		panic(r)
	}
}

// Lexer splits text into tokens. Kind and Text describe the current one; Text is usually a slice of the buffer.
type Lexer struct {
	Kind Kind
	Text string

	dialect    Dialect
	source     io.Reader // nil once it is used up
	block      []byte    // the memory of buf
	buf        string
	start, pos int // the current token's bounds
	seen       int // how far scanning looked, if well past pos

	counted, line, column int // a known position, from 0
}

// Next moves to the next token.
func (l *Lexer) Next() {
	for {
		l.seen = 0
		l.scan()
		if l.source == nil || max(l.pos, l.seen)+lookahead <= len(l.buf) {
			return
		}
		// The token may go on past the buffer. Earlier tokens may be in use, so read on into new memory.
		rest := len(l.buf) - l.start
		if rest > MaxToken {
			l.source = nil
			Abort(errors.New(l.errorf("a term is longer than the limit of %d MiB", MaxToken>>20).Error())) // not an *Error: nothing can skip it
		}
		l.fill(make([]byte, min(max(blockSize, 2*rest), MaxToken+blockSize)), l.start)
	}
}

// Recycle tells the lexer that no token so far is in use, so that it can read on without allocating.
func (l *Lexer) Recycle() {
	if l.source != nil && len(l.buf)-l.pos < blockSize/32 && l.block != nil {
		l.fill(l.block, l.pos)
	}
}

// fill moves the unread text, which starts at from, to the front of block and reads more behind it.
func (l *Lexer) fill(block []byte, from int) {
	l.locate(from)
	n := copy(block, l.buf[from:])
	for n < len(block) && l.source != nil { // io.ReadFull would hide a source's own ErrUnexpectedEOF
		read, err := l.source.Read(block[n:])
		if n += read; err == io.EOF {
			l.source = nil
		} else if err != nil {
			Abort(err)
		}
	}
	l.block, l.buf = block, unsafe.String(&block[0], n)
	l.start, l.pos, l.counted = 0, 0, 0
}

// locate advances line and column to an offset.
func (l *Lexer) locate(offset int) {
	passed := l.buf[l.counted:offset]
	if last := strings.LastIndexByte(passed, '\n'); last >= 0 {
		l.line += strings.Count(passed, "\n")
		l.column, passed = 0, passed[last+1:]
	}
	l.column += utf8.RuneCountInString(passed)
	l.counted = offset
}

func (l *Lexer) errorf(format string, args ...any) *Error {
	l.locate(l.start)
	return &Error{l.line + 1, l.column + 1, fmt.Sprintf(format, args...)}
}

// Failf ends the parse with an error at the current token.
func (l *Lexer) Failf(format string, args ...any) { Abort(l.errorf(format, args...)) }

// Unexpected ends the parse because the current token is not what was wanted.
func (l *Lexer) Unexpected(wanted string) {
	switch l.Kind {
	case Bad:
		l.Failf("%s", l.Text)
	case EOF:
		l.Failf("expected %s, found the end of the input", wanted)
	case EOL:
		l.Failf("expected %s, found the end of the line", wanted)
	}
	l.Failf("expected %s, found %#.60q", wanted, l.buf[l.start:l.pos])
}

// Is reports whether the current token is this symbol, or this keyword in any letter case.
func (l *Lexer) Is(text string) bool {
	return l.Kind == Symbol && l.Text == text || l.Kind == Word && strings.EqualFold(l.Text, text)
}

// Accept moves past the current token if it Is text.
func (l *Lexer) Accept(text string) bool {
	if !l.Is(text) {
		return false
	}
	l.Next()
	return true
}

// Expect moves past text, or fails.
func (l *Lexer) Expect(text string) {
	if !l.Accept(text) {
		l.Unexpected("`" + text + "`")
	}
}

// Source is the current token as written. A Bad token runs to the end of its line.
func (l *Lexer) Source() string { return l.buf[l.start:l.pos] }

// join is head + separator + Text, with no copy when the input spells it so.
func (l *Lexer) join(head, separator string) string {
	if from := l.start - len(separator) - len(head); from >= 0 && l.Text == l.Source() {
		if l.buf[from:from+len(head)] == head && l.buf[from+len(head):l.start] == separator {
			return l.buf[from:l.pos]
		}
	}
	return head + separator + l.Text
}
