package gizmo

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"maps"
	"strings"

	"github.com/cayleygraph/quad"
	"github.com/cayleygraph/quad/voc"

	"github.com/sensegraph/sensegraph/graph/rdf"
)

// A message between the engine and a worker is a kind, a length and text. prelude.js knows the kinds too.
const (
	kindScript = 's' // to the worker
	kindValue  = 'v' // a reply, in JSON
	kindError  = 'x' // a reply that throws, or the script's end by an exception
	kindQuery  = 'q' // a chain to run and reply to
	kindEmit   = 'e' // a result, in JSON
	kindDone   = 'd' // the script's last value, in JSON
)

var errLongMessage = errors.New("the message is too long")

type conn struct {
	in  *bufio.Reader
	out *bufio.Writer
}

func newConn(r io.Reader, w io.Writer) conn {
	return conn{bufio.NewReaderSize(r, 64<<10), bufio.NewWriterSize(w, 64<<10)}
}

// send leaves emitted results in the buffer, as nobody waits for them.
func (c conn) send(kind byte, text string) error {
	_, _ = c.out.Write(binary.AppendUvarint([]byte{kind}, uint64(len(text)))) // the next write repeats an error
	if _, err := c.out.WriteString(text); err != nil || kind == kindEmit {
		return err
	}
	return c.out.Flush()
}

func (c conn) receive(limit int) (kind byte, text []byte, err error) {
	if kind, err = c.in.ReadByte(); err != nil {
		return 0, nil, err
	}
	n, err := binary.ReadUvarint(c.in)
	if err != nil {
		return 0, nil, err
	}
	if n > uint64(limit) {
		return 0, nil, errLongMessage
	}
	text = make([]byte, n)
	_, err = io.ReadFull(c.in, text)
	return kind, text, err
}

// maxChainBytes leaves room for a path that lists some tens of thousands of nodes.
const maxChainBytes = 8 << 20

// serve answers a worker's query: a path with its final, or a call on g that concerns prefixes.
func (s *session) serve(text string) ([]byte, error) {
	if len(text) > maxChainBytes {
		return nil, fmt.Errorf("a path is longer than the limit of %s", size(maxChainBytes))
	}
	c, ok := parseChain(text)
	if !ok {
		return nil, fmt.Errorf("a path is nested deeper than the limit of %d, or holds a value that is no node", maxNesting)
	}
	if c.isQuery() {
		return s.query(c)
	}
	args, err := toStrings(c.calls[0].args)
	switch name := c.calls[0].name; {
	case err != nil:
		return nil, fmt.Errorf("%s(): %w", name, err)
	case name == "IRI" && len(args) == 1:
		return appendString(nil, string(s.expand(quad.IRI(args[0])))), nil
	case name == "addNamespace" && len(args) == 2:
		s.declare(rdf.Prefixes{args[0]: args[1]})
	case name == "addDefaultNamespaces":
		s.declare(cayleysPrefixes())
	case name == "loadNamespaces":
		s.declare(s.storedPrefixes())
	default:
		return nil, fmt.Errorf("%s(): wrong number of arguments", name)
	}
	return []byte("null"), nil
}

func (s *session) declare(more rdf.Prefixes) {
	for prefix, namespace := range more {
		s.spend(100 + len(prefix) + len(namespace))
	}
	all := rdf.Prefixes{}
	maps.Copy(all, s.prefixes)
	maps.Copy(all, more)
	s.prefixes = all
}

func cayleysPrefixes() rdf.Prefixes {
	prefixes := rdf.Prefixes{}
	for _, n := range voc.List() {
		prefixes[strings.TrimSuffix(n.Prefix, ":")] = n.Full
	}
	return prefixes
}

// storedPrefixes reads the namespaces that Cayley's schema package writes to a graph.
func (s *session) storedPrefixes() rdf.Prefixes {
	prefixes := rdf.Prefixes{}
	for q := range s.snap.Quads(rdf.Quad{P: rdf.IRI("cayley:prefix")}) {
		prefixes[strings.TrimSuffix(q.O.Value(), ":")] = q.S.Value()
	}
	return prefixes
}
