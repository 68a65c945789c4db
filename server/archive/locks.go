package archive

import (
	"context"
	"sync"
)

// keyLocks locks sets of keys, first come first served. A caller joins the queues of all its keys in one step,
// so no order of keys can deadlock.
type keyLocks struct {
	mu   sync.Mutex
	last map[string]chan struct{} // closed when the key's latest claimant is done
}

func (l *keyLocks) lock(ctx context.Context, keys []string) (unlock func(), err error) {
	done := make(chan struct{})
	var before []chan struct{}
	l.mu.Lock()
	if l.last == nil {
		l.last = map[string]chan struct{}{}
	}
	for _, key := range keys {
		if other := l.last[key]; other != nil && other != done {
			before = append(before, other)
		}
		l.last[key] = done
	}
	l.mu.Unlock()
	release := func() {
		// One who gave up waiting keeps its place until those before it are done.
		for _, other := range before {
			<-other
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, key := range keys {
			if l.last[key] == done {
				delete(l.last, key)
			}
		}
		close(done)
	}
	for _, other := range before {
		select {
		case <-other:
		case <-ctx.Done():
			go release()
			return nil, ctx.Err()
		}
	}
	return release, nil
}
