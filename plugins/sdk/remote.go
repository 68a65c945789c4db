package sdk

import (
	"context"
	"errors"
	"math"
	"sync"

	"google.golang.org/grpc/codes"

	"github.com/sensegraph/sensegraph/plugins/sdk/protocol"
)

const maxProgress = 1000

var errCallOver = errors.New("the call that this host belongs to is over")

// remoteHost asks for the host's services over the call's own stream. Replies come in the order of the asks.
type remoteHost struct {
	conn protocol.Conn

	sending sync.Mutex
	closed  bool

	mu      sync.Mutex
	waiting []chan reply
	ended   chan struct{}
}

type reply struct {
	*protocol.Reply
	protocol.Payload
}

// newRemoteHost calls cancel once the host has closed its side.
func newRemoteHost(conn protocol.Conn, cancel func()) *remoteHost {
	h := &remoteHost{conn: conn, ended: make(chan struct{})}
	go func() {
		defer close(h.ended)
		defer cancel()
		for {
			frame, payload, err := protocol.Receive(conn, math.MaxInt)
			if err != nil || frame.GetReply() == nil {
				return
			}
			h.mu.Lock()
			if len(h.waiting) > 0 {
				h.waiting[0] <- reply{frame.GetReply(), payload}
				h.waiting = h.waiting[1:]
			}
			h.mu.Unlock()
		}
	}()
	return h
}

// close stops goroutines that outlive the call from writing to its stream.
func (h *remoteHost) close() {
	h.sending.Lock()
	defer h.sending.Unlock()
	h.closed = true
}

func (h *remoteHost) send(frame *protocol.Frame, payload protocol.Payload, awaited ...chan reply) error {
	h.sending.Lock()
	defer h.sending.Unlock()
	if h.closed {
		return errCallOver
	}
	h.mu.Lock()
	h.waiting = append(h.waiting, awaited...)
	h.mu.Unlock()
	return protocol.Send(h.conn, frame, payload)
}

func (h *remoteHost) progress(message string) {
	// A broken stream shows when the result is sent.
	_ = h.send(&protocol.Frame{Body: &protocol.Frame_Progress{Progress: protocol.Clip(message, maxProgress)}}, protocol.Payload{})
}

func (h *remoteHost) ask(ctx context.Context, ask *protocol.Ask, data []byte) (reply, error) {
	answer := make(chan reply, 1)
	if err := h.send(&protocol.Frame{Body: &protocol.Frame_Ask{Ask: ask}}, protocol.Payload{Data: data}, answer); err != nil {
		return reply{}, err
	}
	select {
	case r := <-answer:
		if r.Code != 0 {
			return reply{}, protocol.DecodeError(codes.Code(r.Code), r.Error)
		}
		return r, nil
	case <-ctx.Done():
		return reply{}, ctx.Err()
	case <-h.ended:
		return reply{}, context.Canceled
	}
}

func (h *remoteHost) Stream(ctx context.Context, id string) (Stream, error) {
	r, err := h.ask(ctx, &protocol.Ask{Service: &protocol.Ask_Stream{Stream: id}}, nil)
	return decodeStream(r.GetStream()), err
}

func (h *remoteHost) Readings(ctx context.Context, id string) (Series, error) {
	r, err := h.ask(ctx, &protocol.Ask{Service: &protocol.Ask_Readings{Readings: id}}, nil)
	return Series{Times: r.Times, Values: r.Values}, err
}

func (h *remoteHost) Blob(ctx context.Context, key string) ([]byte, error) {
	r, err := h.ask(ctx, &protocol.Ask{Service: &protocol.Ask_Blob{Blob: key}}, nil)
	return r.Data, err
}

func (h *remoteHost) PutBlob(ctx context.Context, key string, data []byte) error {
	ask := &protocol.Ask{Service: &protocol.Ask_PutBlob{PutBlob: key}}
	if data == nil {
		ask.Service = &protocol.Ask_DeleteBlob{DeleteBlob: key}
	}
	_, err := h.ask(ctx, ask, data)
	return err
}

func (h *remoteHost) Blobs(ctx context.Context, prefix string) ([]string, error) {
	r, err := h.ask(ctx, &protocol.Ask{Service: &protocol.Ask_Blobs{Blobs: prefix}}, nil)
	return r.GetKeys(), err
}
