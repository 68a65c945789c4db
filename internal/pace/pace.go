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
	p := &paced{Context: parent, began: time.Now()}
	return p, func() {
		p.ended.Store(true)
		p.release()
	}
}

// paced sets no timer until it takes a turn: setting one wakes another thread, which a short query would notice.
type paced struct {
	context.Context
	began       time.Time
	ended, held atomic.Bool
	waiting     sync.Mutex
}

func (p *paced) Err() error {
	if !p.held.Load() && !p.ended.Load() && time.Since(p.began) > grace && p.waiting.TryLock() {
		defer p.waiting.Unlock()
		if !p.held.Load() {
			p.take()
		}
	}
	return p.Context.Err()
}

func (p *paced) take() {
	select {
	case turns() <- struct{}{}:
		p.held.Store(true)
		time.AfterFunc(turn, p.release)
	case <-p.Done():
	}
}

func (p *paced) release() {
	if p.held.Swap(false) {
		<-turns()
	}
}
