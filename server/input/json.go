package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/sensegraph/sensegraph/server/input/rows"
)

func looksLikeJSON(head []byte) bool {
	rest := bytes.TrimSpace(head[1:])
	if head[0] == '{' {
		return len(rest) == 0 || rest[0] == '"' || rest[0] == '}' || rest[0] == '\''
	}
	if head[0] == '[' && len(rest) > 0 && rest[0] == '[' {
		rest = bytes.TrimSpace(rest[1:])
	}
	return head[0] == '[' && (len(rest) == 0 || rest[0] == '{' || rest[0] == ']')
}

// commentsJSON reports whether the head is a comment line with JSON below it.
func commentsJSON(head []byte) bool {
	_, below, _ := bytes.Cut(head, []byte{'\n'})
	below = bytes.TrimSpace(below)
	return len(below) > 0 && (head[0] == '#' || bytes.HasPrefix(head, []byte("//"))) && looksLikeJSON(below)
}

// looksLikeJSONLines asks that the first line, or else the second, is a whole value.
func looksLikeJSONLines(head []byte) bool {
	first, rest, _ := bytes.Cut(bytes.TrimSpace(head), []byte{'\n'})
	second, _, _ := bytes.Cut(bytes.TrimSpace(rest), []byte{'\n'})
	flat := bytes.HasPrefix(first, []byte(`{"`)) && !bytes.ContainsRune(first, '[')
	if _, valid := mended(first); valid {
		return flat || len(rest) > 0
	}
	_, valid := mended(second)
	return flat && valid && rest[0] == '{'
}

// readJSON finds the objects in a JSON document, or in JSON Lines, and hands them to an objectReader.
func (c *collector) readJSON(lines *rows.Reader) error {
	objects := &objectReader{c: c, tables: map[string]*table{}}
	c.summary.Format = JSON
	var err error
	if looksLikeJSONLines(lines.Head()) {
		err = objects.readLines(lines)
	} else {
		err = objects.readDocuments(lines, lines.LastLine()+1)
	}
	if err = cmp.Or(lines.Err(), c.err, err); err == nil && !objects.timed && objects.untimed > 0 {
		return fmt.Errorf("%w: no JSON object has a time; name its key with --time-column if one does", ErrNotReadings)
	}
	return err
}

// readLines names a damaged line and goes on.
func (o *objectReader) readLines(lines *rows.Reader) error {
	for o.c.err == nil {
		line, ok := lines.Next()
		if !ok {
			break
		}
		line, valid := mended(bytes.TrimSpace(line))
		switch {
		case len(line) == 0 || line[0] == '`' || line[0] == '#':
		case !valid:
			o.c.refuse(lines.Line(), 1, func() string { return "the line is not valid JSON" })
		case bytes.IndexByte(line, '[') < 0:
			o.pack = senmlPack{}
			o.take(line, lines.Line())
		default:
			if err := o.readDocuments(bytes.NewReader(line), lines.Line()); err != nil {
				return err
			}
		}
	}
	return nil
}

// mended reports whether a line is JSON, once the NaN that Python and firmware write for a gap has become null.
func mended(line []byte) (_ []byte, valid bool) {
	if tooDeep(line) {
		return line, false
	} else if gjson.ValidBytes(line) {
		return line, true
	}
	line = notFinite().ReplaceAll(bytes.TrimSuffix(line, []byte{','}), []byte(`":null`))
	return line, gjson.ValidBytes(line)
}

var notFinite = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)": ?-?(nan|infinity|inf)\b`) })

// maxDepth bounds the nesting of one object.
const maxDepth = 64

func tooDeep(text []byte) bool {
	depth, quoted := 0, false
	for i := 0; i < len(text) && depth <= maxDepth; i++ {
		switch b := text[i]; {
		case b == '\\':
			i++
		case b == '"':
			quoted = !quoted
		case quoted:
		case b == '[' || b == '{':
			depth++
		case b == ']' || b == '}':
			depth--
		}
	}
	return depth > maxDepth
}

// readDocuments streams arrays of objects, which may stand at the top or as members of one enclosing object.
func (o *objectReader) readDocuments(r io.Reader, firstLine int64) error {
	d := &document{text: lineCounter{r: r, line: firstLine}}
	d.Decoder = json.NewDecoder(&d.text)
	for o.c.err == nil {
		if d.More(); d.next() == '`' { // the end of a code fence
			return nil
		}
		token, err := d.Token()
		o.pack, o.envelope = senmlPack{}, nil
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case token == json.Delim('['):
			err = o.readArray(d)
		case token == json.Delim('{'):
			err = o.readEnvelope(d)
		case err == nil:
			err = fmt.Errorf("%v stands where an object or an array should", token)
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return fmt.Errorf("line %d: the JSON is cut short", d.line())
		} else if err != nil {
			return fmt.Errorf("line %d: the JSON is not valid: %w", d.line(), err)
		}
	}
	return nil
}

// readArray takes the objects up to the array's closing bracket.
func (o *objectReader) readArray(d *document) (err error) {
	for d.More() && o.c.err == nil {
		if d.next() == '[' && o.envelope == nil && !o.nested { // a list for each sensor
			if _, err = d.Token(); err == nil {
				o.nested = true
				err = o.readArray(d)
			}
			if o.nested = false; err != nil {
				return err
			}
			continue
		}
		if err := d.decode(); err != nil {
			return err
		}
		if d.value[0] == '{' {
			o.take(d.value, d.line()-int64(bytes.Count(d.value, []byte{'\n'})))
		}
	}
	if o.c.err == nil {
		_, err = d.Token()
	}
	return err
}

// readEnvelope reads an object. If it has arrays of readings, the members before them describe those; if not,
// it is a reading itself.
func (o *objectReader) readEnvelope(d *document) error {
	line, members, before, described := d.line(), []byte{'{'}, o.c.added+o.c.summary.Refused, 0
	var envelope []member
	for d.More() && o.c.err == nil {
		key, err := d.Token()
		if err != nil {
			return err
		}
		if d.More(); d.next() == '[' {
			if _, err := d.Token(); err != nil {
				return err
			}
			if described < len(members) && described < rows.HeadSize/4 {
				envelope, described = describe(string(members)+"}"), len(members)
			}
			o.envelope = envelope
			err := o.readArray(d)
			if o.envelope = nil; err != nil {
				return err
			}
			continue
		}
		if err := d.decode(); err != nil {
			return err
		}
		if len(members) > 1 {
			members = append(members, ',')
		}
		quoted, _ := json.Marshal(key)
		if members = append(append(append(members, quoted...), ':'), d.value...); len(members) > rows.MaxLine {
			return errLongValue
		}
	}
	if o.c.err != nil {
		return nil
	}
	if _, err := d.Token(); err != nil {
		return err
	}
	members = append(members, '}')
	if channel := gjson.GetBytes(members, "channel"); channel.Get("id").Exists() && o.c.added > 0 {
		o.nameChannel(channel)
	} else if o.c.added+o.c.summary.Refused == before && !o.takeColumns(members) {
		o.take(members, line)
	}
	return nil
}

// document is a JSON decoder that knows its line.
type document struct {
	*json.Decoder
	text  lineCounter
	value json.RawMessage
}

func (d *document) decode() error {
	if err := d.Decode(&d.value); err != nil {
		return err
	}
	if d.line(); tooDeep(d.value) {
		return fmt.Errorf("it is nested more than %d deep", maxDepth)
	}
	return nil
}

// next is the first byte of the next value. It reads ahead where the decoder has not yet.
func (d *document) next() byte {
	for at := int(d.InputOffset() - d.text.start); ; at++ {
		if at == len(d.text.held) && !d.text.readAhead() {
			return 0
		}
		if b := d.text.held[at]; b > ' ' && b != ':' && b != ',' {
			return b
		}
	}
}

func (d *document) line() int64 { return d.text.advance(d.InputOffset()) }

var errLongValue = errors.New("one value is longer than 4 MiB")

// lineCounter holds the text that the decoder has not got past, which bounds the size of any one value.
type lineCounter struct {
	r           io.Reader
	held        []byte
	start, line int64 // the offset and line of held[0]
	given       int   // how much of held the decoder has
	err         error
}

func (l *lineCounter) Read(p []byte) (int, error) {
	if l.given == len(l.held) && !l.readAhead() {
		return 0, l.err
	}
	n := copy(p, l.held[l.given:])
	l.given += n
	return n, nil
}

func (l *lineCounter) readAhead() bool {
	for had := len(l.held); l.err == nil; {
		if had > rows.MaxLine {
			l.err = errLongValue
			break
		}
		l.held = slices.Grow(l.held, 4096)
		var n int
		if n, l.err = l.r.Read(l.held[had:cap(l.held)]); n > 0 {
			l.held = l.held[:had+n]
			return true
		}
	}
	return false
}

func (l *lineCounter) advance(offset int64) int64 {
	passed := int(offset - l.start)
	l.line += int64(bytes.Count(l.held[:passed], []byte{'\n'}))
	l.held, l.start, l.given = l.held[passed:], offset, l.given-passed
	return l.line
}
