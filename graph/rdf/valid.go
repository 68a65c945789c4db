package rdf

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Valid reports whether t is spelled as Term requires. Check terms that come from outside by any road but a parser.
func (t Term) Valid() bool {
	switch {
	case len(t) < 2 || !utf8.ValidString(string(t)):
		return false
	case t[0] == '<':
		return t[len(t)-1] == '>' && ValidIRI(t.Value())
	case t[0] == '_':
		return t[1] == ':' && ValidLabel(t.Value())
	case t[0] != '"' || strings.LastIndexByte(string(t), '"') == 0:
		return false
	}
	suffix := t.suffix()
	if lang, ok := strings.CutPrefix(suffix, "@"); ok {
		return ValidLang(lang) && t == LangText(t.Value(), lang)
	}
	if suffix != "" && (!strings.HasPrefix(suffix, "^^<") || !Term(suffix[2:]).Valid()) {
		return false
	}
	return t == Literal(t.Value(), t.Datatype())
}

// Check says why q is not an RDF statement, or returns nil.
func (q Quad) Check() error {
	switch {
	case !q.S.Valid() || q.S.Kind() == KindLiteral:
		return fmt.Errorf("subject %.200q is not an IRI or blank node", q.S)
	case !q.P.Valid() || q.P.Kind() != KindIRI:
		return fmt.Errorf("predicate %.200q is not an IRI", q.P)
	case !q.O.Valid():
		return fmt.Errorf("object %.200q is not an IRI, blank node or literal", q.O)
	case q.G != "" && (!q.G.Valid() || q.G.Kind() == KindLiteral):
		return fmt.Errorf("graph %.200q is not an IRI or blank node", q.G)
	}
	return nil
}

// ValidLang reports whether tag has the form of a language tag.
func ValidLang(tag string) bool {
	first := true
	for part := range strings.SplitSeq(tag, "-") {
		for i := range len(part) {
			if !isLetter(part[i]) && (first || !isDigit(part[i])) {
				return false
			}
		}
		if first = false; part == "" {
			return false
		}
	}
	return true
}

// ValidLabel reports whether label can follow "_:". Any such label can also follow a prefix.
func ValidLabel(label string) bool {
	for i, r := range label {
		if i == 0 && !IsNameStart(r) && (r < '0' || r > '9') || !IsNameChar(r) && r != '.' {
			return false
		}
	}
	return label != "" && label[len(label)-1] != '.'
}

// IsNameStart reports whether r can start a name in Turtle, SPARQL or XML (PN_CHARS_U).
func IsNameStart(r rune) bool {
	if r < utf8.RuneSelf {
		return isLetter(byte(r)) || r == '_'
	}
	return r >= 0xC0 && r <= 0x2FF && r != 0xD7 && r != 0xF7 || r >= 0x370 && r <= 0x1FFF && r != 0x37E ||
		r == 0x200C || r == 0x200D || r >= 0x2070 && r <= 0x218F || r >= 0x2C00 && r <= 0x2FEF ||
		r >= 0x3001 && r <= 0xD7FF || r >= 0xF900 && r <= 0xFDCF || r >= 0xFDF0 && r <= 0xFFFD || r >= 0x10000 && r <= 0xEFFFF
}

// IsNameChar reports whether r can continue a name (PN_CHARS).
func IsNameChar(r rune) bool {
	return IsNameStart(r) || r >= '0' && r <= '9' || r == '-' || r == 0xB7 || r >= 0x300 && r <= 0x36F || r == 0x203F || r == 0x2040
}
