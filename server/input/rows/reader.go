// Package rows cuts text and workbooks into lines and cells, without allocating for each.
package rows

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"sync"
)

const (
	// MaxLine is the length in bytes of the longest line that a Reader takes.
	MaxLine = 4 << 20
	// HeadSize is how much Head returns of a long input.
	HeadSize = 256 << 10
	// quoteReach is how far below its line a quoted cell may end, and quoteLines how many lines a row may span.
	quoteReach = 4096
	quoteLines = 200
)

// ErrLongLine reports a line longer than MaxLine.
var ErrLongLine = errors.New("the line is longer than 4 MiB")

var buffers = sync.Pool{New: func() any { return new([2 * HeadSize]byte) }}

// Reader yields lines that end in LF, CRLF or CR. What it returns is valid until its next call.
type Reader struct {
	src    io.Reader
	err    error
	pooled *[2 * HeadSize]byte
	spools []*spool

	buf             []byte
	start, pos, end int   // buf[start:pos] is the current line, and buf[pos:end] is unread
	first, last     int64 // the current line's number, and that of the last line joined to it
}

// NewReader reads from src. Close it when done.
func NewReader(src io.Reader) *Reader {
	pooled := buffers.Get().(*[2 * HeadSize]byte)
	return &Reader{src: src, pooled: pooled, buf: pooled[:]}
}

// FromHead reads the lines of what Head returned, without copying them.
func FromHead(head []byte) *Reader {
	return &Reader{buf: head, end: len(head), err: io.EOF}
}

// Close frees the Reader's buffer and temporary files. It leaves the source open.
func (r *Reader) Close() {
	if r.pooled != nil {
		buffers.Put(r.pooled)
	}
	for _, s := range r.spools {
		s.close()
	}
	*r = Reader{err: io.EOF}
}

// Line is the number of the current line, counted from 1.
func (r *Reader) Line() int64 { return r.first }

// LastLine differs from Line when a quoted cell ran over several lines.
func (r *Reader) LastLine() int64 { return r.last }

// Err is the error that ended the input, or nil at a plain end.
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}

// Next returns the next line without its ending.
func (r *Reader) Next() ([]byte, bool) {
	r.start = r.pos
	r.first = r.last + 1
	return r.advance()
}

// Unread makes the current line the next one again.
func (r *Reader) Unread() {
	r.pos, r.last = r.start, r.first-1
}

// advance extends the current line to the next line ending.
func (r *Reader) advance() ([]byte, bool) {
	for searched := 0; ; {
		if i := bytes.IndexByte(r.buf[r.pos+searched:r.end], '\n'); i >= 0 {
			stop := r.pos + searched + i
			r.pos = stop + 1
			return r.lineTo(stop), true
		}
		searched = max(r.end-r.pos-1, 0) // a final CR may yet become a line ending
		if !r.fill() {
			if r.pos == r.end || r.Err() != nil {
				return nil, false
			}
			r.pos = r.end
			return r.lineTo(r.end), true
		}
	}
}

func (r *Reader) lineTo(stop int) []byte {
	r.last++
	if stop > r.start && r.buf[stop-1] == '\r' {
		stop--
	}
	return r.buf[r.start:stop]
}

// Extend is for a line that leaves a quote open. If the quote closes a little further down, before a line ending or
// one of the bytes in closers, it returns the line extended that far. Otherwise the quote is damage, which must not
// swallow the good lines below, and the line is returned as it was.
func (r *Reader) Extend(closers string) (line []byte, extended bool) {
	r.want(quoteReach)
	ahead := r.buf[r.pos:min(r.end, r.pos+quoteReach)]
	for i := 0; i < len(ahead) && r.last-r.first < quoteLines; i++ {
		if ahead[i] != '"' {
			continue
		}
		if i+1 < len(ahead) && ahead[i+1] == '"' {
			i++
			continue
		}
		if i+1 == len(ahead) || bytes.ContainsAny(ahead[i+1:i+2], closers+"\r\n") {
			for range bytes.Count(ahead[:i], []byte{'\n'}) + 1 {
				line, extended = r.advance()
			}
			return line, extended
		}
		break
	}
	return bytes.TrimRight(r.buf[r.start:r.pos], "\r\n"), false
}

// Head returns the unread input without consuming it: all of it, or the whole lines among its first HeadSize bytes.
func (r *Reader) Head() []byte {
	r.want(HeadSize + 1)
	head := r.buf[r.pos:r.end]
	if len(head) > HeadSize {
		head = head[:HeadSize]
		if i := bytes.LastIndexByte(head, '\n'); i >= 0 {
			head = head[:i+1]
		}
	}
	return head
}

// Read hands over the unread input as bytes.
func (r *Reader) Read(p []byte) (int, error) {
	r.start = r.pos
	if r.want(1); r.pos == r.end {
		return 0, r.err
	}
	n := copy(p, r.buf[r.pos:r.end])
	r.pos += n
	return n, nil
}

// LookAhead lets scan read as far as it likes, and leaves r where it was.
func (r *Reader) LookAhead(scan func(*Reader)) error {
	if r.err != nil {
		ahead := FromHead(r.buf[r.pos:r.end])
		ahead.last = r.last
		scan(ahead)
		return r.Err()
	}
	seen := new(spool)
	r.spools = append(r.spools, seen)
	ahead := NewReader(io.MultiReader(bytes.NewReader(r.buf[r.pos:r.end]), io.TeeReader(r.src, seen)))
	defer ahead.Close()
	ahead.last = r.last
	scan(ahead)
	r.src = io.MultiReader(seen.reader(), r.src)
	return ahead.Err()
}

func (r *Reader) want(unread int) {
	for more := true; more && r.end-r.pos < unread; {
		more = r.fill()
	}
}

// fill reads once more, keeping the current line, and reports whether it is worth calling again.
func (r *Reader) fill() bool {
	if r.err != nil {
		return false
	}
	if r.end == len(r.buf) {
		kept := r.buf[r.start:r.end]
		if len(kept) >= MaxLine {
			r.err = fmt.Errorf("line %d: %w", r.first, ErrLongLine)
			return false
		}
		if r.start == 0 {
			r.buf = make([]byte, 2*len(r.buf))
		}
		r.pos, r.end, r.start = r.pos-r.start, copy(r.buf, kept), 0
	}
	from := max(r.end-1, r.pos)
	n, err := r.src.Read(r.buf[r.end:])
	r.end, r.err = r.end+n, err
	// A CR on its own becomes LF, so that one search finds every line ending.
	for fresh := r.buf[from:r.end]; ; {
		i := bytes.IndexByte(fresh, '\r')
		if i < 0 || i == len(fresh)-1 {
			return true
		}
		if fresh[i+1] != '\n' {
			fresh[i] = '\n'
		}
		fresh = fresh[i+1:]
	}
}
