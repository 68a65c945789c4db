package host

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/protocol"
)

const maxBlobKey = 1024

// operation is one call to a plugin.
type operation struct {
	request  *protocol.Request
	payload  protocol.Payload
	host     sdk.Host
	progress func(string)
	timeout  time.Duration
	// repeatable says that running it again does no harm.
	repeatable bool
}

// message is a frame with its payload, or the error that ended the stream.
type message struct {
	frame   *protocol.Frame
	payload protocol.Payload
	err     error
}

// exchange is an operation in flight.
type exchange struct {
	in   *instance
	op   *operation
	conn protocol.Analyzer_CallClient
	// inbox is closed when the plugin has finished with the call.
	inbox chan message
	abort context.CancelFunc
}

// run carries out op and returns the plugin's result.
func (in *instance) run(ctx context.Context, op *operation) (message, error) {
	late := fmt.Errorf("no answer within %v", op.timeout)
	deadline := time.AfterFunc(op.timeout, func() { in.stop(late) })
	// The stream outlives a cancelled ctx, so that we learn whether the plugin really stops working.
	streamCtx, abort := context.WithCancel(in.ctx)
	x := &exchange{in: in, op: op, inbox: make(chan message), abort: abort}
	in.running.Add(1)
	finish := func() {
		deadline.Stop()
		abort()
		in.running.Add(-1)
	}

	result, err := x.converse(ctx, streamCtx)
	if err != nil && ctx.Err() != nil {
		go func() {
			defer finish()
			x.abandon()
		}()
		return message{}, ctx.Err()
	}
	finish()
	if err == nil {
		return result, nil
	}
	err = in.explain(err)
	if errors.Is(err, late) {
		return message{}, fmt.Errorf("%w: %w", ErrTimeout, late)
	}
	return message{}, err
}

func (x *exchange) converse(ctx, streamCtx context.Context) (_ message, err error) {
	if x.conn, err = x.in.client.Call(streamCtx); err != nil {
		close(x.inbox)
		return message{}, err
	}
	go x.receive(streamCtx)
	if err := x.send(ctx, &protocol.Frame{Body: &protocol.Frame_Request{Request: x.op.request}}, x.op.payload); err != nil {
		return message{}, err
	}
	for {
		select {
		case <-ctx.Done():
			return message{}, ctx.Err()
		case m, open := <-x.inbox:
			switch {
			case !open:
				return m, streamCtx.Err()
			case m.err != nil, m.frame.GetResult() != nil:
				return m, m.err
			}
			if err := x.handle(ctx, m); err != nil {
				return message{}, err
			}
		}
	}
}

func (x *exchange) receive(streamCtx context.Context) {
	defer close(x.inbox)
	for {
		frame, payload, err := protocol.Receive(x.conn, uint64(x.in.spec.MaxPayload))
		select {
		case x.inbox <- message{frame, payload, err}:
		case <-streamCtx.Done():
			return
		}
		if err != nil || frame.GetResult() != nil {
			return
		}
	}
}

func (x *exchange) send(ctx context.Context, frame *protocol.Frame, payload protocol.Payload) error {
	// Sending blocks if the plugin does not read, and only aborting the stream frees it.
	defer context.AfterFunc(ctx, x.abort)()
	err := protocol.Send(x.conn, frame, payload)
	switch {
	case err == nil, errors.Is(err, io.EOF): // the plugin has ended the call, and receiving tells why
		return nil
	case errors.Is(err, protocol.ErrPayload):
		return sdk.Invalid("%v", err)
	}
	return err
}

// abandon tells the plugin that the result is not wanted, and stops it if it works on regardless.
func (x *exchange) abandon() {
	if x.conn != nil {
		_ = x.conn.CloseSend()
	}
	patience := x.in.spec.Patience
	timer := time.AfterFunc(patience, func() {
		x.in.stop(fmt.Errorf("it was stopped for working on %v after a call was cancelled", patience))
	})
	defer timer.Stop()
	for open := true; open; {
		_, open = <-x.inbox
	}
}

func (x *exchange) handle(ctx context.Context, m message) error {
	switch body := m.frame.Body.(type) {
	case *protocol.Frame_Progress:
		if x.op.progress != nil {
			x.op.progress(printable(body.Progress, logLineBytes))
		}
		return nil
	case *protocol.Frame_Ask:
		reply := &protocol.Reply{}
		payload, err := serve(ctx, x.op.host, body.Ask, m.payload.Data, reply)
		if err != nil {
			code, text := protocol.EncodeError(err)
			reply, payload = &protocol.Reply{Code: uint32(code), Error: text}, protocol.Payload{}
		}
		if ctx.Err() != nil {
			return ctx.Err()
		}
		return x.send(ctx, &protocol.Frame{Body: &protocol.Frame_Reply{Reply: reply}}, payload)
	}
	return fmt.Errorf("%w: it sent a frame that only the host may send", ErrBadOutput)
}

// serve does what a plugin asks of its host.
func serve(ctx context.Context, host sdk.Host, ask *protocol.Ask, data []byte, reply *protocol.Reply) (out protocol.Payload, err error) {
	if host == nil {
		return out, fmt.Errorf("%w: this call has no streams or blobs", sdk.ErrNotFound)
	}
	switch service := ask.GetService().(type) {
	case *protocol.Ask_Stream:
		var stream sdk.Stream
		stream, err = host.Stream(ctx, service.Stream)
		reply.Stream = encodeStream(stream)
	case *protocol.Ask_Readings:
		var series sdk.Series
		series, err = host.Readings(ctx, service.Readings)
		out = encodeSeries(series)
	case *protocol.Ask_Blob:
		out.Data, err = host.Blob(ctx, service.Blob)
	case *protocol.Ask_Blobs:
		reply.Keys, err = host.Blobs(ctx, service.Blobs)
	case *protocol.Ask_PutBlob:
		if data == nil {
			data = []byte{} // nil would delete
		}
		err = putBlob(ctx, host, service.PutBlob, data)
	case *protocol.Ask_DeleteBlob:
		err = putBlob(ctx, host, service.DeleteBlob, nil)
	default:
		err = sdk.Invalid("the host has no such service")
	}
	return out, err
}

func putBlob(ctx context.Context, host sdk.Host, key string, data []byte) error {
	if key == "" || key != printable(key, maxBlobKey) {
		return sdk.Invalid("blob key %.80q must be 1 to %d bytes with no control characters", key, maxBlobKey)
	}
	return host.PutBlob(ctx, key, data)
}

// explain turns the error that ended a stream into one for the caller.
func (in *instance) explain(err error) error {
	state, fromGRPC := status.FromError(err)
	if state.Code() == codes.Unavailable && in.ctx.Err() == nil && !in.connected() {
		// The connection breaks a moment before the exit status is known.
		select {
		case <-in.ctx.Done():
		case <-time.After(time.Second):
			in.stop(errors.New("it was stopped after closing its connection"))
		}
	}
	switch {
	case errors.Is(context.Cause(in.ctx), ErrClosed):
		return ErrClosed
	case in.ctx.Err() != nil:
		<-in.gone
		return fmt.Errorf("%w: %w", ErrCrashed, context.Cause(in.ctx))
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%w: it ended the call with no result", ErrBadOutput)
	case errors.Is(err, protocol.ErrPayload):
		return fmt.Errorf("%w: %w", ErrBadOutput, err)
	case state.Code() == codes.ResourceExhausted:
		return fmt.Errorf("%w: findings may take %d MiB and hold %d triples (%s)",
			ErrBadOutput, sdk.MaxFindings>>20, sdk.MaxTriples, printable(state.Message(), logLineBytes))
	case fromGRPC:
		return protocol.DecodeError(state.Code(), printable(state.Message(), logBytes))
	}
	return err
}

// connected tells a plugin that answered "unavailable" from one that has gone.
func (in *instance) connected() bool {
	ctx, cancel := context.WithTimeout(in.ctx, time.Second)
	defer cancel()
	return !in.conn.WaitForStateChange(ctx, connectivity.Ready) && in.ctx.Err() == nil
}
