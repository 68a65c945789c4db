package formats

import (
	"bufio"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

const xmlNamespace = "http://www.w3.org/XML/1998/namespace"

// xmlScanner walks an XML document and keeps its scopes. It resolves namespaces itself
// because XML literals need the prefixes, which encoding/xml discards.
type xmlScanner struct {
	decoder      *xml.Decoder
	meter        *xmlMeter
	open         []*element // the first stands for the document
	line, column int        // where the last token began
}

// element is a start tag, as written, with what is in scope there.
type element struct {
	xml.StartElement
	namespaces map[string]string // those that it declares
	base, lang string
}

// xmlMeter bounds the size of a token, counting each reference as the longest entity.
type xmlMeter struct {
	*bufio.Reader
	size, longestEntity int
}

func (m *xmlMeter) ReadByte() (byte, error) {
	c, err := m.Reader.ReadByte()
	if m.size++; c == '&' {
		m.size += m.longestEntity
	}
	if m.size > syntax.MaxToken {
		return 0, fmt.Errorf("a tag or text is longer than the limit of %d MiB", syntax.MaxToken>>20)
	}
	return c, err
}

func newXMLScanner(source io.Reader, base string) *xmlScanner {
	s := &xmlScanner{meter: &xmlMeter{Reader: bufio.NewReader(source)}}
	s.open = []*element{{base: base, namespaces: map[string]string{"xml": xmlNamespace, "": ""}}}
	s.decoder = xml.NewDecoder(s.meter)
	s.decoder.Entity = map[string]string{}
	s.decoder.CharsetReader = func(label string, _ io.Reader) (io.Reader, error) {
		if strings.EqualFold(label, "utf-16") { // its byte-order mark has had it converted
			return s.meter, nil
		}
		converted, err := charset.NewReaderLabel(label, s.meter.Reader)
		s.meter.Reader = bufio.NewReader(converted)
		return s.meter, err
	}
	return s
}

func (s *xmlScanner) errorf(format string, args ...any) *SyntaxError {
	return &SyntaxError{Line: s.line, Column: s.column, Message: fmt.Sprintf(format, args...)}
}

func (s *xmlScanner) failf(format string, args ...any) { syntax.Abort(s.errorf(format, args...)) }

// malformed is failf for faults that reading cannot go on from.
func (s *xmlScanner) malformed(format string, args ...any) {
	syntax.Abort(errors.New(s.errorf(format, args...).Error()))
}

// next returns an *element, an xml.EndElement, or another token. It returns nil at the end of the document.
func (s *xmlScanner) next() xml.Token {
	s.line, s.column = s.decoder.InputPos()
	s.meter.size = 0
	token, err := s.decoder.RawToken()
	top := s.open[len(s.open)-1]
	if bad := (*xml.SyntaxError)(nil); errors.As(err, &bad) {
		s.line, s.column = s.decoder.InputPos()
		s.malformed("%s", bad.Msg)
	} else if errors.Is(err, io.EOF) && len(s.open) > 1 {
		s.malformed("<%s> is not closed", qualified(top.Name))
	} else if err != nil && !errors.Is(err, io.EOF) {
		syntax.Abort(fmt.Errorf("line %d, column %d: %w", s.line, s.column, err))
	}
	switch token := token.(type) {
	case xml.StartElement:
		return s.enter(token, top)
	case xml.EndElement:
		if token.Name != top.Name {
			s.malformed("unexpected </%s>", qualified(token.Name))
		}
		s.open = s.open[:len(s.open)-1]
	case xml.Directive:
		s.declareEntities(string(token))
	}
	return token
}

func (s *xmlScanner) enter(tag xml.StartElement, parent *element) *element {
	e := &element{StartElement: tag, base: parent.base, lang: parent.lang}
	e.Attr = slices.DeleteFunc(e.Attr, func(a xml.Attr) bool {
		switch name := qualified(a.Name); {
		case name == "xml:base":
			e.base = rdf.Resolve(e.base, a.Value)
		case name == "xml:lang":
			e.lang = a.Value
		case name == "xmlns" || a.Name.Space == "xmlns":
			if e.namespaces == nil {
				e.namespaces = map[string]string{}
			}
			e.namespaces[strings.TrimPrefix(name[len("xmlns"):], ":")] = a.Value
			return true
		}
		return false
	})
	if s.open = append(s.open, e); len(s.open) > 2*syntax.MaxDepth { // a level is a node and a property
		s.malformed("nesting is deeper than the limit of %d levels", syntax.MaxDepth)
	}
	return e
}

func (s *xmlScanner) namespace(prefix string) string {
	for _, e := range slices.Backward(s.open) {
		if namespace, ok := e.namespaces[prefix]; ok {
			if len(namespace) > syntax.MaxNamespace || len(s.open[len(s.open)-1].base) > syntax.MaxNamespace {
				s.failf("a base or namespace is longer than the limit of %d KiB", syntax.MaxNamespace>>10)
			}
			return namespace
		}
	}
	s.failf("the prefix `%.60s:` is not declared", prefix)
	return ""
}

// declareEntities takes the internal entities of a DOCTYPE, which ontology editors use as prefixes. External ones stay undefined.
func (s *xmlScanner) declareEntities(doctype string) {
	declaration := regexp.MustCompile(`<!ENTITY\s+([^\s%]+)\s+("[^"]*"|'[^']*')`)
	for _, match := range declaration.FindAllStringSubmatch(doctype, -1) {
		text := match[2][1 : len(match[2])-1]
		if len(text) > syntax.MaxNamespace {
			s.malformed("the entity %.60s is longer than the limit of %d KiB", match[1], syntax.MaxNamespace>>10)
		}
		decoder := xml.NewDecoder(strings.NewReader("<e>" + text + "</e>"))
		decoder.Entity = s.decoder.Entity
		if err := decoder.Decode(&text); err != nil || len(text) > syntax.MaxNamespace {
			s.malformed("the entity %.60s is malformed or longer than the limit of %d KiB", match[1], syntax.MaxNamespace>>10)
		}
		s.decoder.Entity[match[1]] = text
		s.meter.longestEntity = max(s.meter.longestEntity, len(text))
	}
}

func qualified(name xml.Name) string {
	if name.Space == "" {
		return name.Local
	}
	return name.Space + ":" + name.Local
}

// grow adds to the text of a literal.
func (s *xmlScanner) grow(text *strings.Builder, more string) {
	if text.WriteString(more); text.Len() > syntax.MaxToken {
		s.malformed("a literal is longer than the limit of %d MiB", syntax.MaxToken>>20)
	}
}

// canonical copies the rest of the open element's content as exclusive canonical XML.
// declared holds the namespaces that enclosing elements of the copy have declared.
func (s *xmlScanner) canonical(out *strings.Builder, declared map[string]string) {
	for {
		switch token := s.next().(type) {
		case xml.EndElement:
			return
		case xml.CharData:
			s.grow(out, escapeXML(string(token), "&<>\r"))
		case xml.Comment:
			s.grow(out, "<!--"+string(token)+"-->")
		case xml.ProcInst:
			s.grow(out, "<?"+strings.TrimSpace(token.Target+" "+string(token.Inst))+"?>")
		case *element:
			inner := maps.Clone(declared)
			s.grow(out, "<"+qualified(token.Name))
			for _, a := range append(s.declarations(token, inner), s.sortedAttributes(token)...) {
				s.grow(out, " "+qualified(a.Name)+`="`+escapeXML(a.Value, "&<\"\t\n\r")+`"`)
			}
			s.grow(out, ">")
			s.canonical(out, inner)
			s.grow(out, "</"+qualified(token.Name)+">")
		}
	}
}

// declarations lists the namespaces that e uses and declared lacks, and adds them there.
func (s *xmlScanner) declarations(e *element, declared map[string]string) (attributes []xml.Attr) {
	used := []string{e.Name.Space}
	for _, a := range e.Attr {
		if a.Name.Space != "" {
			used = append(used, a.Name.Space)
		}
	}
	slices.Sort(used)
	for _, prefix := range used {
		if namespace := s.namespace(prefix); declared[prefix] != namespace && prefix != "xml" {
			declared[prefix] = namespace
			attributes = append(attributes, xml.Attr{Name: xml.Name{Local: strings.TrimSuffix("xmlns:"+prefix, ":")}, Value: namespace})
		}
	}
	return attributes
}

func (s *xmlScanner) sortedAttributes(e *element) []xml.Attr {
	key := func(a xml.Attr) string {
		if a.Name.Space == "" {
			return " " + a.Name.Local
		}
		return s.namespace(a.Name.Space) + " " + a.Name.Local
	}
	return slices.SortedFunc(slices.Values(e.Attr), func(a, b xml.Attr) int { return strings.Compare(key(a), key(b)) })
}

// escapeXML escapes the special characters given, in canonical XML's spelling.
func escapeXML(text, special string) string {
	var out strings.Builder
	for _, r := range text {
		if strings.ContainsRune(special, r) {
			out.WriteString([]string{"&amp;", "&lt;", "&gt;", "&quot;", "&#x9;", "&#xA;", "&#xD;"}[strings.IndexRune("&<>\"\t\n\r", r)])
		} else {
			out.WriteRune(r)
		}
	}
	return out.String()
}
