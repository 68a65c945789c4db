package formats

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/piprate/json-gold/ld"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
)

// maxJSONLD bounds a document, whose text is held in memory because its context and graph name may come last.
const maxJSONLD = 1 << 30

// jsonldParser has json-gold expand one top-level node at a time, and makes quads of the result itself:
// json-gold's own conversion rounds doubles, drops quads with unusual IRIs unasked, and takes quadratic time.
type jsonldParser struct {
	*reading
	syntax.Blanks
	options *ld.JsonLdOptions
	refusal error
	text    []byte
	at      int               // where the current node starts
	langs   map[string]string // language tags as written, by the lower case that json-gold gives them

	counted, line, column int // a known position, from 0
}

// LoadDocument stands in for json-gold's loader. It keeps its error, which json-gold replaces with a vaguer one.
func (p *jsonldParser) LoadDocument(url string) (*ld.RemoteDocument, error) {
	p.refusal = fmt.Errorf("contexts are never fetched: put the content of %.200q in the document", url)
	return nil, p.refusal
}

// span is a JSON value and its offset in the document.
type span struct {
	text json.RawMessage
	at   int
}

func readJSONLD(r *reading) (err error) {
	p := &jsonldParser{reading: r, options: ld.NewJsonLdOptions(r.Base), langs: map[string]string{}}
	p.options.DocumentLoader = p
	if p.text, err = io.ReadAll(io.LimitReader(r.source, maxJSONLD+1)); err != nil {
		return err
	} else if len(p.text) > maxJSONLD {
		return fmt.Errorf("a JSON-LD document is larger than the limit of %d GiB: use N-Quads or TriG", maxJSONLD>>30)
	}
	text := bytes.TrimLeft(p.text, " \t\r\n")
	if p.at = len(p.text) - len(text); len(text) == 0 {
		return nil
	}
	if malformed := (*json.SyntaxError)(nil); !json.Valid(text) && errors.As(json.Unmarshal(text, new(any)), &malformed) {
		p.at += int(malformed.Offset) - 1
		p.failf("%v", malformed)
	} else if !utf8.Valid(text) || text[0] != '{' && text[0] != '[' {
		p.failf("expected a JSON object or array, in UTF-8")
	}
	p.split(span{text, p.at}, ld.NewContext(nil, p.options), "", 0)
	return nil
}

func (p *jsonldParser) failf(format string, args ...any) {
	for _, r := range string(p.text[p.counted:p.at]) {
		if p.column++; r == '\n' {
			p.line, p.column = p.line+1, 0
		}
	}
	p.counted = p.at
	syntax.Abort(&SyntaxError{Line: p.line + 1, Column: p.column + 1, Message: fmt.Sprintf(format, args...)})
}

// members visits the elements of a well-formed array, or the values of an object with their keys.
func (s span) members(visit func(key string, value span)) {
	decoder := json.NewDecoder(bytes.NewReader(s.text))
	open, _ := decoder.Token()
	for decoder.More() {
		key := json.Token("")
		if open == json.Delim('{') {
			key, _ = decoder.Token()
		}
		var length jsonLength
		_ = decoder.Decode(&length)
		end := int(decoder.InputOffset())
		visit(key.(string), span{s.text[end-int(length) : end], s.at + end - int(length)})
	}
}

type jsonLength int

func (n *jsonLength) UnmarshalJSON(text []byte) error {
	*n = jsonLength(len(text))
	return nil
}

func (s span) decode() (value any) {
	decoder := json.NewDecoder(bytes.NewReader(s.text))
	decoder.UseNumber()
	_ = decoder.Decode(&value) // the whole document is well-formed
	return value
}

// split descends through the arrays and graphs that wrap a document's nodes, so that only one node is expanded at once.
func (p *jsonldParser) split(s span, context *ld.Context, graph rdf.Term, depth int) {
	const deepest = 4 // a document, its array, a named graph and its array
	if err := p.ctx.Err(); err != nil {
		syntax.Abort(err)
	}
	if s.text[0] == '[' && depth < deepest {
		s.members(func(_ string, element span) { p.split(element, context, graph, depth+1) })
		return
	}
	if s.text[0] == '{' && depth < deepest && bytes.Contains(s.text, []byte(`"@graph"`)) {
		var nodes span
		wrapper := map[string]any{}
		s.members(func(key string, value span) {
			if key == "@graph" && value.text[0] == '[' {
				nodes = value
			} else {
				wrapper[key] = value.decode()
			}
		})
		_, named := wrapper["@id"].(string)
		local, hasContext := wrapper["@context"]
		if delete(wrapper, "@context"); nodes.text != nil && (named || depth == 0 && len(wrapper) == 0) && wrapper["@type"] == nil {
			if p.at = s.at; hasContext {
				p.prepare(local)
				context = guard(p, func() (*ld.Context, error) { return context.Parse(local) })
			}
			if named {
				name, _ := p.expand(context, "@included", wrapper).(map[string]any)
				if name["@id"] == nil {
					p.failf("a graph's @id is not an IRI")
				}
				graph = p.node(name, graph, 0)
			}
			p.split(nodes, context, graph, depth+1)
			return
		}
	}
	p.at = s.at
	p.statement(func() {
		expanded := p.expand(context, "@graph", s.decode())
		if top, _ := expanded.(map[string]any); depth == 0 && len(top) == 1 && top["@graph"] != nil {
			expanded = top["@graph"]
		}
		p.objects(expanded, graph, 0, nil)
	})
}

func (p *jsonldParser) expand(context *ld.Context, property string, element any) any {
	p.prepare(element)
	return guard(p, func() (any, error) {
		return ld.NewJsonLdApi().Expand(context, property, element, p.options, false, nil)
	})
}

// prepare notes the spelling of language tags, and gives @version the type that json-gold wants.
func (p *jsonldParser) prepare(element any) {
	switch element := element.(type) {
	case []any:
		for _, item := range element {
			p.prepare(item)
		}
	case map[string]any:
		if element["@version"] == json.Number("1.1") {
			element["@version"] = 1.1
		}
		if lang, ok := element["@language"].(string); ok {
			p.langs[strings.ToLower(lang)] = lang
		}
		for _, value := range element {
			p.prepare(value)
		}
	}
}

// guard calls json-gold, which panics on some invalid documents.
func guard[T any](p *jsonldParser, call func() (T, error)) T {
	var err error
	p.refusal = nil
	defer func() {
		if r := recover(); r != nil {
			p.failf("invalid JSON-LD: %v", r)
		} else if err != nil {
			p.failf("%v", cmp.Or(p.refusal, err))
		}
	}()
	result, err := call()
	return result
}

// objects converts expanded nodes, values and lists, and passes the term of each to use, if that is set.
func (p *jsonldParser) objects(expanded any, graph rdf.Term, depth int, use func(rdf.Term)) {
	if depth > syntax.MaxDepth {
		p.failf("nesting is deeper than the limit of %d levels", syntax.MaxDepth)
	}
	if expanded == nil {
		return
	}
	for _, item := range ld.Arrayify(expanded) {
		var term rdf.Term
		switch object, _ := item.(map[string]any); {
		case object == nil:
			continue
		case ld.IsValue(object):
			term = p.literal(object)
		case ld.IsList(object):
			term = p.list(object["@list"], graph, depth)
		default:
			term = p.node(object, graph, depth)
		}
		if use != nil {
			use(term)
		}
	}
}

func (p *jsonldParser) node(object map[string]any, graph rdf.Term, depth int) rdf.Term {
	var subject rdf.Term
	if id, ok := object["@id"]; ok {
		subject = p.resource(id)
	} else {
		subject = p.NewBlank()
	}
	for _, key := range slices.Sorted(maps.Keys(object)) {
		switch value := object[key]; key {
		case "@type":
			for _, class := range ld.Arrayify(value) {
				p.emit(rdf.Quad{S: subject, P: rdf.Type, O: p.resource(class), G: graph})
			}
		case "@graph":
			p.objects(value, subject, depth+1, nil)
		case "@included":
			p.objects(value, graph, depth+1, nil)
		case "@reverse":
			reversed, _ := value.(map[string]any)
			for key, value := range reversed {
				p.property(key, value, graph, depth, func(verb, other rdf.Term) rdf.Quad { return rdf.Quad{S: other, P: verb, O: subject, G: graph} })
			}
		default:
			p.property(key, value, graph, depth, func(verb, other rdf.Term) rdf.Quad { return rdf.Quad{S: subject, P: verb, O: other, G: graph} })
		}
	}
	return subject
}

func (p *jsonldParser) property(key string, value any, graph rdf.Term, depth int, quad func(verb, other rdf.Term) rdf.Quad) {
	if strings.HasPrefix(key, "@") || strings.HasPrefix(key, "_:") { // RDF has no such predicates
		return
	}
	verb := p.resource(key)
	p.objects(value, graph, depth+1, func(other rdf.Term) { p.emit(quad(verb, other)) })
}

func (p *jsonldParser) list(items any, graph rdf.Term, depth int) rdf.Term {
	var terms []rdf.Term
	p.objects(items, graph, depth+1, func(t rdf.Term) { terms = append(terms, t) })
	return p.emitList(terms, graph, &p.Blanks)
}

func (p *jsonldParser) resource(id any) rdf.Term {
	name, _ := id.(string)
	if label, ok := strings.CutPrefix(name, "_:"); ok && rdf.ValidLabel(label) {
		return rdf.Term(name)
	} else if ok {
		return rdf.Blank(fmt.Sprintf("hex-%x-", label))
	}
	if !p.acceptsIRI(name) {
		p.failf("%.200q is not an absolute IRI", name)
	}
	return rdf.IRI(name)
}

func (p *jsonldParser) literal(object map[string]any) rdf.Term {
	datatype, _ := object["@type"].(string)
	if datatype == "@json" {
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(object["@value"]) // it came from JSON
		return rdf.Literal(strings.TrimSpace(text.String()), rdf.RDF+"JSON")
	}
	lexical, implied := fmt.Sprint(object["@value"]), rdf.XSDString
	switch value := object["@value"].(type) {
	case bool:
		implied = rdf.XSDBoolean
	case json.Number:
		switch f, _ := value.Float64(); {
		case f != math.Trunc(f) || math.Abs(f) >= 1e21 || datatype == rdf.XSDDouble:
			lexical, implied = rdf.CanonicalFloat(f, 64), rdf.XSDDouble
		case strings.ContainsAny(lexical, ".eE"):
			lexical, implied = strconv.FormatFloat(f, 'f', 0, 64), rdf.XSDInteger
		default:
			implied = rdf.XSDInteger
		}
	}
	if lang, _ := object["@language"].(string); lang != "" {
		if !rdf.ValidLang(lang) {
			p.failf("%.60q is not a language tag", lang)
		}
		return rdf.LangText(lexical, cmp.Or(p.langs[lang], lang))
	}
	if datatype == "" {
		return rdf.Literal(lexical, implied)
	} else if !p.acceptsIRI(datatype) {
		p.failf("the datatype %.200q is not an absolute IRI", datatype)
	}
	return rdf.Literal(lexical, datatype)
}
