package feed

import (
	"context"
	"io"
	"sync/atomic"
	"time"

	"github.com/sensegraph/sensegraph/server/fault"
)

// The limits on live writes.
const (
	// MaxBody bounds one message in bytes, unzipped.
	MaxBody = 32 << 20
	// maxBytes bounds all messages in hand together, and maxActive their number.
	maxBytes  = 2 * MaxBody
	maxActive = 128
	// patience is how long a message waits for its turn.
	patience = 2 * time.Second
)

// Gate keeps live writes within a bound on memory, by turning away those that would exceed it.
type Gate struct {
	turns chan struct{}
	bytes atomic.Int64
}

// NewGate returns an empty Gate.
func NewGate() *Gate { return &Gate{turns: make(chan struct{}, maxActive)} }

// Admit waits briefly for a turn, and returns body counted against the bound. Its error, and that of reading,
// can be of the kind fault.Busy. Close the result once the message is stored.
func (g *Gate) Admit(ctx context.Context, body io.Reader) (io.ReadCloser, error) {
	select {
	case g.turns <- struct{}{}:
	case <-time.After(patience):
		return nil, busy()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return &admitted{gate: g, body: body}, nil
}

func busy() error {
	return fault.Busy.Errorf("the server has too many writes in hand, and has stored nothing of this one: send it again shortly")
}

type admitted struct {
	gate  *Gate
	body  io.Reader
	bytes int64
}

func (a *admitted) Read(p []byte) (int, error) {
	n, err := a.body.Read(p)
	// Giving its share back at once lets the other writes finish.
	if a.bytes += int64(n); a.gate.bytes.Add(int64(n)) > maxBytes && n > 0 {
		a.giveBack()
		return 0, busy()
	}
	return n, err
}

func (a *admitted) giveBack() {
	a.gate.bytes.Add(-a.bytes)
	a.bytes = 0
}

func (a *admitted) Close() error {
	a.giveBack()
	<-a.gate.turns
	return nil
}
