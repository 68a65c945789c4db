package enrich

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"testing"
	"time"
)

func TestAJobThatKeepsFailingRestsLongerEachTime(t *testing.T) {
	e := &Enricher{Config: Config{Log: slog.New(slog.DiscardHandler), Ingesting: func() bool { return false }}, ctx: t.Context()}
	failure := errors.New("cannot compare")
	l := e.newLane("similar", func(string, *request) (step, time.Time) {
		return func(context.Context) (*change, error) { return nil, failure }, time.Time{}
	})
	turn := func() {
		l.revive(true)
		id, asked, _ := e.next(l)
		e.work(l, id, asked)
	}
	l.mark("a")
	var rests []time.Duration
	for range 7 {
		turn()
		rests = append(rests, time.Until(l.jobs["a"].wake).Round(retryAfter)/retryAfter)
	}
	if !slices.Equal(rests, []time.Duration{1, 2, 4, 8, 16, 32, 32}) {
		t.Errorf("it rested %d times the first rest", rests)
	}
	failure = nil
	if turn(); len(l.jobs) > 0 || l.active > 0 {
		t.Error("the job outlived its success")
	}
}
