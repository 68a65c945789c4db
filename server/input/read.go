package input

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/sensegraph/sensegraph/server/input/rows"
)

var (
	// ErrNotReadings marks a file that is no sensor file at all, as against a damaged one.
	ErrNotReadings = errors.New("no sensor readings found")
	// ErrDateOrder marks a file whose days and months cannot be told apart.
	ErrDateOrder = errors.New("day and month cannot be told apart: give --date-order dmy|mdy|ymd")
)

// Read hands the readings of r, in any format and plain or gzipped, to sink. After an error, what the sink took
// is to be discarded. Bad rows among good ones are no error: the Summary counts and names them.
func Read(ctx context.Context, r io.Reader, opt Options, sink Sink) (*Summary, error) {
	c := &collector{opt: opt, sink: sink}
	defer c.release()
	err := c.read(&meter{ctx: ctx, r: r})
	if err == nil {
		err = c.finish()
	}
	if err != nil && opt.Name != "" {
		return nil, fmt.Errorf("%s: %w", opt.Name, err)
	} else if err != nil {
		return nil, err
	}
	return &c.summary, nil
}

func (c *collector) read(raw *meter) error {
	r, magic := peek(raw)
	if strings.HasPrefix(magic, "\x1f\x8b") {
		unzipped, err := gzip.NewReader(r)
		if err != nil {
			return fmt.Errorf("the gzip data is damaged: %w", err)
		}
		r, magic = peek(&meter{ctx: raw.ctx, r: unzipped, packed: raw})
	}
	extension := strings.ToLower(filepath.Ext(c.opt.Name))
	switch {
	case c.opt.LineProtocol:
	case magic == "PK\x03\x04" && extension == ".zip":
		return fmt.Errorf("%w: unpack the zip archive first", ErrNotReadings)
	case extension == ".xls" && magic == "\xd0\xcf\x11\xe0", extension == ".ods":
		return errors.New("this kind of workbook cannot be read: save it as xlsx or CSV")
	case magic == "PK\x03\x04":
		return c.readWorkbook(r, extension)
	}
	if magic >= "\xef" {
		r = rows.WithoutBOM(r)
	}
	lines := rows.NewReader(r)
	defer lines.Close()
	if c.opt.LineProtocol {
		return c.readLineProtocol(lines)
	}
	head := bytes.TrimSpace(lines.Head())
	if err := lines.Err(); err != nil {
		return err
	}
	// Text may be pasted with its code fence.
	for lines.Line() < 10 && (bytes.HasPrefix(head, []byte("```")) || commentsJSON(head)) {
		lines.Next()
		head = bytes.TrimSpace(lines.Head())
	}
	switch {
	case len(head) == 0:
		return fmt.Errorf("%w: it is empty", ErrNotReadings)
	case looksLikeJSON(head):
		return c.readJSON(lines)
	case looksLikeLineProtocol(head, !c.opt.Received.IsZero() || extension == ".lp"):
		return c.readLineProtocol(lines)
	}
	c.summary.Format = Table
	return c.readTable(lines, "")
}

// peek returns the first bytes of r, and a reader that still has them.
func peek(r io.Reader) (io.Reader, string) {
	buffered := bufio.NewReaderSize(r, 4096)
	magic, _ := buffered.Peek(4)
	return buffered, string(magic)
}

// Logger files shrink to a tenth or a hundredth. Far more than that is a bomb, or one line a billion times.
const (
	maxExpansion  = 500
	freeExpansion = 64 << 20
)

// meter counts what is read, and stops when the context ends. Its first error stays.
type meter struct {
	ctx    context.Context
	r      io.Reader
	n      int64
	err    error
	packed *meter // the gzip data that r unpacks, if any
}

func (m *meter) Read(p []byte) (n int, err error) {
	if m.err == nil {
		m.err = m.ctx.Err()
	}
	if m.err != nil {
		return 0, m.err
	}
	n, m.err = m.r.Read(p)
	switch m.n += int64(n); {
	case m.packed == nil:
	case m.n > freeExpansion+maxExpansion*m.packed.n:
		m.err = fmt.Errorf("the gzip data unpacks to more than %d times its size", maxExpansion)
	case m.err != nil && !errors.Is(m.err, io.EOF) && !errors.Is(m.err, m.packed.err):
		m.err = fmt.Errorf("the gzip data is damaged or cut short: %w", m.err)
	}
	return n, m.err
}
