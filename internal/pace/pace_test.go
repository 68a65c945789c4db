package pace

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"
)

func TestMoreQueriesThanCoresAllGetTurnsAndGiveThemBack(t *testing.T) {
	var queries sync.WaitGroup
	for i := range 3 * cap(turns()) {
		queries.Go(func() {
			ctx, done := Context(t.Context())
			defer done()
			for !ctx.(*paced).held.Load() {
				_ = ctx.Err()
			}
			if i%2 == 0 {
				time.Sleep(2 * turn) // blocked, as on a slow client
			}
		})
	}
	queries.Wait()
	if len(turns()) != 0 {
		t.Errorf("%d turns are still taken", len(turns()))
	}
}

func TestAQueryThatWaitsForItsTurnCanBeCancelled(t *testing.T) {
	for range cap(turns()) {
		turns() <- struct{}{}
		defer func() { <-turns() }()
	}
	parent, cancel := context.WithTimeout(t.Context(), 10*grace)
	defer cancel()
	ctx, done := Context(parent)
	defer done()
	for ctx.Err() == nil {
		time.Sleep(grace)
	}
	if !errors.Is(context.Cause(ctx), context.DeadlineExceeded) || ctx.(*paced).held.Load() {
		t.Errorf("got %v", context.Cause(ctx))
	}
}
