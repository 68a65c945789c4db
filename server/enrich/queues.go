package enrich

import (
	"strings"
	"sync"

	"github.com/sensegraph/sensegraph/server/results"
)

// totals counts runs as they come and go, so that a status does not walk them all.
type totals struct {
	mu   sync.Mutex
	done map[string]int
	// failed holds errors by key.
	failed map[string]string
}

func (t *totals) count(key string, run *results.Run, sign int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch name, _, _ := strings.Cut(key, "/"); {
	case run.Error == "":
		t.done[name] += sign
	case sign > 0:
		t.failed[key] = run.Error
	default:
		delete(t.failed, key)
	}
}

func (t *totals) queues() map[string]Queue {
	t.mu.Lock()
	defer t.mu.Unlock()
	queues := map[string]Queue{}
	for name, done := range t.done {
		if done > 0 {
			queues[name] = Queue{Done: done}
		}
	}
	for key, text := range t.failed {
		name, id, _ := strings.Cut(key, "/")
		q := queues[name]
		if q.Failed++; len(q.Errors) < 5 {
			q.Errors = append(q.Errors, Failure{name, id, text})
		}
		queues[name] = q
	}
	return queues
}

// Queue is how one analyzer's work stands.
type Queue struct {
	// Waiting counts the streams that are queued or being analyzed, and Done those with findings.
	Waiting int `json:"waiting"`
	Done    int `json:"done"`
	Failed  int `json:"failed"`
	// Errors holds the first few failures.
	Errors []Failure `json:"errors,omitempty"`
}

// Queues reports on each analyzer by name.
func (e *Enricher) Queues() map[string]Queue {
	queues := e.totals.queues()
	e.mu.Lock()
	defer e.mu.Unlock()
	if !e.started {
		e.countUnseen(queues)
	}
	for name, l := range e.analysis {
		q := queues[name]
		q.Waiting = l.active
		if j := l.jobs[setup]; j != nil && j.err != nil {
			q.Errors = append(q.Errors, Failure{Analyzer: name, Error: j.err.Error()})
		}
		queues[name] = q
	}
	return queues
}

// countUnseen stands in for the lanes before they start: it counts the streams with readings that an analyzer has not seen.
func (e *Enricher) countUnseen(queues map[string]Queue) {
	streams := e.Archive.Streams()
	for _, analyzer := range e.Analyzers.All() {
		q := queues[analyzer.Name]
		for _, st := range streams {
			if run := e.runs.Lookup(results.Key(analyzer.Name, st.ID)); !analyzer.Disabled && (run == nil || run.Seen.Revision != st.Revision) {
				q.Waiting++
			}
		}
		queues[analyzer.Name] = q
	}
}

// Waiting counts the jobs of every sort that are queued or running.
func (e *Enricher) Waiting() (jobs int) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, l := range e.lanes() {
		jobs += l.active
	}
	return jobs
}
