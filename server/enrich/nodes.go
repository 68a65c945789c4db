package enrich

import (
	"context"
	"crypto/rand"
	"slices"
	"sync"
	"time"

	"github.com/sensegraph/sensegraph/server/records"
)

// A node of a cluster renews its lease this often, and loses its share of the streams when it has not for so long.
const (
	renewEvery = 2 * time.Second
	leaseTerm  = 10 * time.Second
)

// leases holds a counter for each node. Nodes time its changes on their own clocks, which therefore need not agree.
const leases records.Kind[uint64] = "leases"

// nodes are those that hold a lease. Two that briefly disagree both do a job, which is harmless.
type nodes struct {
	self  string
	alive []string
}

// owns shares streams out by rendezvous hashing, so a node that comes or goes moves only its own share.
func (n *nodes) owns(id string) bool {
	if n == nil {
		return true
	}
	score := func(node string) uint64 { return vectorDigest(node+id, []float32{0}) }
	mine := score(n.self)
	return !slices.ContainsFunc(n.alive, func(node string) bool { return score(node) > mine })
}

// join takes a lease, and keeps it and the list of living nodes until the Enricher closes.
func (e *Enricher) join() error {
	table, err := leases.Mirror(e.ctx, e.Engine)
	if err != nil {
		return err
	}
	self := rand.Text()
	var heard sync.Map
	table.OnChange(func(node string) { heard.Store(node, time.Now()) })
	renew := func(count uint64) error {
		ctx, cancel := context.WithTimeout(e.ctx, leaseTerm)
		defer cancel()
		if err := table.Store(ctx, self, &count); err != nil {
			return err
		}
		var alive []string
		for _, node := range table.Keys() {
			if last, _ := heard.LoadOrStore(node, time.Now()); time.Since(last.(time.Time)) < leaseTerm {
				alive = append(alive, node)
			} else if err := table.Store(ctx, node, nil); err != nil {
				return err
			}
		}
		slices.Sort(alive)
		e.mu.Lock()
		defer e.mu.Unlock()
		if e.nodes == nil || !slices.Equal(alive, e.nodes.alive) {
			e.nodes = &nodes{self, alive}
			for _, l := range e.lanes() {
				l.revive(true)
			}
		}
		return nil
	}
	if err := renew(0); err != nil {
		return err
	}
	e.working.Go(func() {
		for count := uint64(1); ; count++ {
			select {
			case <-e.ctx.Done():
				ctx, cancel := context.WithTimeout(context.Background(), renewEvery)
				_ = table.Store(ctx, self, nil) // else the lease runs out
				cancel()
				return
			case <-time.After(renewEvery):
			}
			if err := renew(count); err != nil && e.ctx.Err() == nil {
				e.Log.Warn("could not renew this node's lease", "error", err)
			}
		}
	})
	return nil
}
