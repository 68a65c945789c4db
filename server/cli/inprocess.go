package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"sync"

	"github.com/sensegraph/sensegraph/server/api"
)

// inProcess is a transport that calls a handler directly, so that a command with no server costs no socket.
type inProcess struct {
	handler http.Handler
	running sync.WaitGroup
}

func (t *inProcess) RoundTrip(req *http.Request) (*http.Response, error) {
	ctx, cancel := context.WithCancel(api.Trust(req.Context()))
	served := req.Clone(ctx)
	served.Body = cmp.Or(served.Body, io.ReadCloser(http.NoBody))
	body, pipe := io.Pipe()
	w := &pipedReply{PipeWriter: pipe, header: http.Header{}, started: make(chan *http.Response, 1)}
	context.AfterFunc(ctx, func() { pipe.CloseWithError(ctx.Err()) })
	t.running.Go(func() {
		defer func() {
			w.WriteHeader(http.StatusOK)
			if recover() != nil {
				pipe.CloseWithError(errors.New("the reply broke off"))
			}
			pipe.Close()
			cancel()
		}()
		t.handler.ServeHTTP(w, served)
	})
	select {
	case reply := <-w.started:
		reply.Body = leavingBody{body, cancel}
		return reply, nil
	case <-req.Context().Done():
		return nil, req.Context().Err()
	}
}

// leavingBody ends its request when closed, as a client that hangs up does.
type leavingBody struct {
	io.ReadCloser
	cancel func()
}

func (b leavingBody) Close() error {
	b.cancel()
	return b.ReadCloser.Close()
}

type pipedReply struct {
	*io.PipeWriter
	header  http.Header
	once    sync.Once
	started chan *http.Response
}

func (w *pipedReply) Header() http.Header { return w.header }

func (w *pipedReply) WriteHeader(status int) {
	w.once.Do(func() {
		w.started <- &http.Response{StatusCode: status, Status: http.StatusText(status), Header: w.header.Clone()}
	})
}

func (w *pipedReply) Write(p []byte) (int, error) {
	w.WriteHeader(http.StatusOK)
	return w.PipeWriter.Write(p)
}

func (w *pipedReply) Flush() {}
