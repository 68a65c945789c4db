package rdf

import (
	"strings"
	"unicode/utf8"
)

// ValidIRI reports whether iri is absolute and holds only characters that the RDF syntaxes allow in one.
func ValidIRI(iri string) bool {
	for i := range len(iri) {
		if !IsIRIByte(iri[i]) {
			return false
		}
	}
	return HasScheme(iri) && utf8.ValidString(iri)
}

// IsIRIByte reports whether c may stand in an IRI.
func IsIRIByte(c byte) bool {
	switch c {
	case '<', '>', '"', '{', '}', '|', '^', '`', '\\':
		return false
	}
	return c > ' '
}

// HasScheme reports whether iri is absolute.
func HasScheme(iri string) bool {
	for i := range len(iri) {
		if c := iri[i]; !isLetter(c) && (i == 0 || !isDigit(c) && c != '+' && c != '-' && c != '.') {
			return c == ':' && i > 0
		}
	}
	return false
}

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

// Resolve makes ref absolute against base, by RFC 3986. Unlike net/url it escapes and normalizes nothing,
// since two spellings of one address are different terms.
func Resolve(base, ref string) string {
	if HasScheme(ref) || !HasScheme(base) {
		return ref
	}
	base, _ = cutBefore(base, "#")
	if ref == "" || ref[0] == '#' {
		return base + ref
	}
	base, _ = cutBefore(base, "?")
	if ref[0] == '?' {
		return base + ref
	}
	colon := strings.IndexByte(base, ':') + 1
	authority, basePath := cutAuthority(base[colon:])
	path, tail := cutBefore(ref, "?#")
	switch {
	case strings.HasPrefix(path, "//"):
		authority, path = cutAuthority(path)
	case path[0] == '/':
	case authority != "" && basePath == "":
		path = "/" + path
	default:
		path = basePath[:strings.LastIndexByte(basePath, '/')+1] + path
	}
	return base[:colon] + authority + removeDots(path) + tail
}

func cutBefore(s, chars string) (before, rest string) {
	if i := strings.IndexAny(s, chars); i >= 0 {
		return s[:i], s[i:]
	}
	return s, ""
}

func cutAuthority(s string) (authority, path string) {
	if !strings.HasPrefix(s, "//") {
		return "", s
	}
	host, path := cutBefore(s[2:], "/")
	return "//" + host, path
}

func removeDots(path string) string {
	segments := strings.Split(path, "/")
	var kept []string
	for i, segment := range segments {
		if segment != "." && segment != ".." {
			kept = append(kept, segment)
			continue
		}
		if segment == ".." && (len(kept) > 1 || len(kept) == 1 && kept[0] != "") {
			kept = kept[:len(kept)-1]
		}
		if i == len(segments)-1 {
			kept = append(kept, "")
		}
	}
	return strings.Join(kept, "/")
}
