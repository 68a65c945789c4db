// Package pace keeps long queries from delaying short requests.
//
// When every one of Go's processors is busy, a request waits 10 ms or more at each wake-up, since goroutines have no
// priorities. So a server gives Go more processors than cores, and long queries take turns on as many as there are cores.
// A short request then always finds one free, and the operating system runs it at once.
package pace

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

const (
	grace = 2 * time.Millisecond // work that needs no turn
	turn  = 20 * time.Millisecond
	spare = 2
)

var (
	turns = sync.OnceValue(func() chan struct{} { return make(chan struct{}, runtime.GOMAXPROCS(0)) })
	added sync.Once
)

// AddSpares adds the processors that long queries leave free.
func AddSpares() { added.Do(func() { runtime.GOMAXPROCS(cap(turns()) + spare) }) }

// Context returns a context for work that calls Err often: once the work has run long, Err also waits for its turn.
// Call done when the work ends. A turn runs out by itself, so work that blocks holds up no other.
func Context(parent context.Context) (ctx context.Context, done func()) {
	p := &paced{Context: parent}
	p.timer = time.AfterFunc(grace, func() {
		p.release()
		p.due.Store(true)
	})
	return p, func() {
		p.timer.Stop()
		p.due.Store(false)
		p.release()
	}
}

type paced struct {
	context.Context
	timer     *time.Timer
	due, held atomic.Bool
}

func (p *paced) Err() error {
	if p.due.Load() && p.due.Swap(false) {
		select {
		case turns() <- struct{}{}:
			p.held.Store(true)
			p.timer.Reset(turn)
		case <-p.Done():
		}
	}
	return p.Context.Err()
}

func (p *paced) release() {
	if p.held.Swap(false) {
		<-turns()
	}
}
