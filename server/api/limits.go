package api

import (
	"cmp"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/klauspost/compress/gzip"

	"github.com/sensegraph/sensegraph/server/fault"
)

// The limits on requests. docs/operations.md lists them for users.
const (
	// MaxBody bounds a body that is held in memory, and MaxFileInMemory a file that is examined but not stored.
	MaxBody         = 16 << 20
	MaxFileInMemory = 1 << 30
	// MaxExamined is how many such files are examined at once. Others wait their turn.
	MaxExamined = 4
	// MaxUpload bounds a body that is streamed into the store.
	MaxUpload = 256 << 30
	// RequestTimeout bounds a whole request, unless its route is Long.
	RequestTimeout = 2 * time.Minute
	// HeaderTimeout bounds the sending of headers, and StallTimeout any pause in a body, either way.
	HeaderTimeout = 10 * time.Second
	StallTimeout  = 2 * time.Minute
	// MaxHeader bounds the headers with the URL.
	MaxHeader = 1 << 20
)

// limit undoes a body's gzip encoding and bounds its size and its pauses.
func limit(c *gin.Context, route Route) error {
	r, most := c.Request, cmp.Or(route.MaxBody, MaxBody)
	if r.ContentLength > most {
		return &http.MaxBytesError{Limit: most}
	}
	if !trusted(r) {
		control := http.NewResponseController(c.Writer)
		c.Writer = &stallWriter{ResponseWriter: c.Writer, control: control}
		r.Body = &stallReader{ReadCloser: r.Body, control: control, ended: r.ContentLength == 0}
	}
	switch encoding := strings.ToLower(r.Header.Get("Content-Encoding")); encoding {
	case "", "identity":
	case "gzip", "x-gzip":
		plain, err := gzip.NewReader(r.Body)
		if err != nil {
			return fault.Invalid.Errorf("the body is not gzip, as Content-Encoding says: %w", err)
		}
		r.Body = plain
		r.Header.Del("Content-Encoding")
	default:
		return fault.Invalid.Errorf("Content-Encoding %q is not supported: use gzip or none", encoding)
	}
	r.Body = http.MaxBytesReader(c.Writer, r.Body, most)
	return nil
}

type stallReader struct {
	io.ReadCloser
	control *http.ResponseController
	ended   bool
}

func (s *stallReader) Read(p []byte) (int, error) {
	// After the body, a read deadline would end the request itself.
	if !s.ended {
		_ = s.control.SetReadDeadline(time.Now().Add(StallTimeout))
	}
	n, err := s.ReadCloser.Read(p)
	s.ended = s.ended || err != nil
	return n, err
}

type stallWriter struct {
	gin.ResponseWriter
	control *http.ResponseController
}

func (s *stallWriter) Write(p []byte) (int, error) {
	_ = s.control.SetWriteDeadline(time.Now().Add(StallTimeout))
	return s.ResponseWriter.Write(p)
}

func (s *stallWriter) Unwrap() http.ResponseWriter { return s.ResponseWriter }
