package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// progress shows how long work is going: on a terminal as one line that is redrawn, elsewhere as an occasional line.
type progress struct {
	mu    sync.Mutex
	out   io.Writer
	width int // zero unless out is a terminal
	drawn bool
	next  time.Time
}

func newProgress(out io.Writer) *progress {
	p := &progress{out: out}
	if f, ok := out.(*os.File); ok {
		p.width, _, _ = term.GetSize(int(f.Fd()))
	}
	p.next = time.Now().Add(p.interval())
	return p
}

func (p *progress) interval() time.Duration {
	if p.width > 0 {
		return 100 * time.Millisecond
	}
	return 5 * time.Second
}

func (p *progress) show(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Now().Before(p.next) {
		return
	}
	p.next = time.Now().Add(p.interval())
	if p.drawn = p.width > 0; p.drawn {
		fmt.Fprintf(p.out, "\r%.*s\x1b[K", p.width-1, printable(message, ""))
	} else {
		fmt.Fprintln(p.out, printable(message, ""))
	}
}

func (p *progress) clear() { _, _ = p.around(io.Discard).Write(nil) }

// around returns a writer that takes the progress line away before it writes.
func (p *progress) around(w io.Writer) io.Writer {
	return writerFunc(func(text []byte) (int, error) {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.drawn {
			p.drawn = false
			fmt.Fprint(p.out, "\r\x1b[K")
		}
		return w.Write(text)
	})
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// open opens a file to send, or stdin for "-", and shows how much of it has been read.
func (e *env) open(path, doing string) (io.ReadCloser, error) {
	file, size := io.NopCloser(e.stdin), int64(0)
	if path != "-" {
		f, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		if info, err := f.Stat(); err == nil {
			if size = info.Size(); info.IsDir() {
				f.Close()
				return nil, fmt.Errorf("%s is a folder, not a file", path)
			}
		}
		file = f
	}
	var read int64
	counter := writerFunc(func(p []byte) (int, error) {
		if read += int64(len(p)); size > 0 {
			e.progress.show(fmt.Sprintf("%s %s: %d%%", doing, path, 100*read/size))
		} else {
			e.progress.show(fmt.Sprintf("%s %s: %d MB", doing, path, read/1e6))
		}
		return len(p), nil
	})
	return struct {
		io.Reader
		io.Closer
	}{io.TeeReader(file, counter), file}, nil
}

// interruptible ends a read when ctx does, which a terminal or a quiet pipe would not. It takes nothing from r
// until it is itself read.
func interruptible(ctx context.Context, r io.Reader) io.Reader {
	start := sync.OnceValue(func() io.Reader {
		out, in := io.Pipe()
		context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
		go func() {
			_, err := io.Copy(in, r)
			in.CloseWithError(err)
		}()
		return out
	})
	return readerFunc(func(p []byte) (int, error) { return start().Read(p) })
}

type readerFunc func([]byte) (int, error)

func (f readerFunc) Read(p []byte) (int, error) { return f(p) }
