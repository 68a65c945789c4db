package enrich

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"time"
)

// setup is the ID under which a lane does what must come before any stream.
const setup = ""

// A job rests this long after an error that it could not record, and twice as long after each further one.
const (
	retryAfter   = 15 * time.Second
	maxDoublings = 5
)

// bulkBacklog is so many jobs of analysis that lists of neighbours made now would soon be out of date.
const bulkBacklog = 1000

// step does a job, and returns what to commit, if anything.
type step func(ctx context.Context) (*change, error)

// request is someone waiting for a job. It runs ahead of the others, on this node, however little has changed.
type request struct {
	since time.Time
	// again asks for a new result even if the last one is up to date.
	again bool
}

// planner says what brings a stream's result up to date, and when. A nil step means that it is.
type planner func(id string, asked *request) (step, time.Time)

type job struct {
	queued, running bool
	asked           *request
	// wake is when a job that is neither queued nor running is next looked at. Zero waits for another node.
	wake time.Time
	err  error
	// errors counts the turns in a row that have failed.
	errors int
}

// lane holds the streams whose results of one sort may be out of date. The Enricher's mutex guards it.
type lane struct {
	name string
	plan planner
	// then is told of each stream that this lane has finished with.
	then *lane
	// patient lanes wait for the others to empty, since each new vector would undo their work.
	patient bool
	// blocked is set while its analyzer will not start.
	blocked bool

	jobs map[string]*job
	// urgent is a stack, so that a small request is not held up behind a large one. Either list may hold IDs that
	// are no longer queued.
	urgent, queue []string
	// active counts the jobs that are queued or running.
	active               int
	busySince, lastStart time.Time
	nextWake             time.Time
	wakeup               chan struct{}
}

func (e *Enricher) newLane(name string, plan planner) *lane {
	l := &lane{name: name, plan: plan, jobs: map[string]*job{}, wakeup: make(chan struct{}, 1)}
	if e.started {
		e.staff(l)
	}
	return l
}

func (e *Enricher) lanes() []*lane {
	all := append(slices.Collect(maps.Values(e.analysis)), e.verdicts)
	for _, m := range e.methods {
		all = append(all, m.lane)
	}
	return all
}

func (l *lane) mark(ids ...string) {
	for _, id := range ids {
		j := l.jobs[id]
		if j == nil {
			j = &job{}
			l.jobs[id] = j
		}
		if j.queued {
			continue
		}
		if j.queued = true; !j.running {
			if l.active++; l.active == 1 {
				l.busySince = time.Now()
			}
			l.enqueue(id, j)
		}
	}
}

func (l *lane) ask(r *request, ids ...string) {
	l.mark(ids...)
	for _, id := range slices.Backward(ids) {
		j := l.jobs[id]
		if j.asked == nil || !j.asked.again || r.again {
			j.asked = r
		}
		if !j.running {
			l.enqueue(id, j)
		}
	}
}

func (l *lane) enqueue(id string, j *job) {
	if j.asked != nil {
		l.urgent = append(l.urgent, id)
	} else {
		l.queue = append(l.queue, id)
	}
	l.signal()
}

func (l *lane) signal() {
	select {
	case l.wakeup <- struct{}{}:
	default:
	}
}

// busy reports whether a job is queued or running.
func (l *lane) busy(id string) bool {
	j := l.jobs[id]
	return j != nil && (j.queued || j.running)
}

// pop takes a job that someone waits for or, if others allows, any job. It returns a nil job if there is none.
func (l *lane) pop(others func() bool) (id string, j *job) {
	for j == nil || !j.queued || j.running {
		switch last := len(l.urgent) - 1; {
		case last >= 0:
			id, l.urgent = l.urgent[last], l.urgent[:last]
		case len(l.queue) > 0 && others():
			id, l.queue = l.queue[0], l.queue[1:]
		default:
			return "", nil
		}
		j = l.jobs[id]
	}
	return id, j
}

// next takes the job that a lane may start now, or nil.
func (e *Enricher) next(l *lane) (id string, asked *request, ok bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	j := l.jobs[setup]
	switch {
	case j != nil && j.running:
		return "", nil, false
	case j == nil || !j.queued:
		id, j = l.pop(func() bool { return e.mayStart(l) })
	}
	if j == nil {
		return "", nil, false
	}
	j.queued, j.running = false, true
	l.signal()
	return id, j.asked, true
}

// mayStart says whether work that nobody waits for should go ahead. While ingestion is heavy, a lane starts a job a second.
func (e *Enricher) mayStart(l *lane) bool {
	backlog := 0
	if l.patient {
		backlog = e.verdicts.active
		for _, other := range e.analysis {
			backlog += other.active
		}
	}
	if backlog >= bulkBacklog || backlog > 0 && time.Since(l.busySince) < time.Minute {
		return false
	}
	return !e.Ingesting() || time.Since(l.lastStart) > time.Second
}

// staff starts a lane's workers. With two at least, one stream that hangs an analyzer does not stop the rest.
func (e *Enricher) staff(l *lane) {
	for range min(max(runtime.GOMAXPROCS(0), 2), 8) {
		e.working.Go(func() {
			for e.ctx.Err() == nil {
				if id, asked, ok := e.next(l); ok {
					e.work(l, id, asked)
					continue
				}
				select {
				case <-l.wakeup:
				case <-e.ctx.Done():
				}
			}
		})
	}
}

func (e *Enricher) work(l *lane, id string, asked *request) {
	do, at := l.plan(id, asked)
	switch {
	case do == nil:
		e.finish(l, id, nil, nil)
		return
	case time.Now().Before(at):
		e.finish(l, id, &at, nil)
		return
	}
	e.mu.Lock()
	mine := asked != nil || id == setup || e.nodes.owns(id)
	l.lastStart = time.Now()
	e.mu.Unlock()
	if !mine {
		e.finish(l, id, &time.Time{}, nil)
		return
	}
	done := func(err error) {
		if err != nil && e.ctx.Err() == nil {
			e.Log.Warn("enrichment failed and will be retried", "lane", l.name, "stream", id, "error", err)
		}
		e.finish(l, id, nil, err)
	}
	c, err := do(e.ctx)
	if c == nil || err != nil {
		done(err)
		return
	}
	c.done = done
	select {
	case e.changes <- c:
	case <-e.ctx.Done():
	}
}

// finish ends a turn of a job. With a wake time or an error the job stays, at rest.
func (e *Enricher) finish(l *lane, id string, wake *time.Time, err error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	j := l.jobs[id]
	if j.running, j.err = false, err; err == nil {
		j.errors = 0
	} else {
		wake = new(time.Now().Add(retryAfter << min(j.errors, maxDoublings)))
		j.errors++
	}
	l.signal()
	if j.queued {
		l.enqueue(id, j)
		return
	}
	l.active--
	if j.asked = nil; wake == nil {
		delete(l.jobs, id)
	} else {
		l.rest(j, *wake)
	}
	if l.then != nil && id != setup {
		l.then.mark(id)
	}
}

func (l *lane) rest(j *job, until time.Time) {
	if j.wake = until; !until.IsZero() && (l.nextWake.IsZero() || until.Before(l.nextWake)) {
		l.nextWake = until
	}
}

// revive queues the resting jobs whose time has come, or all of them.
func (l *lane) revive(all bool) {
	now := time.Now()
	if !all && (l.nextWake.IsZero() || now.Before(l.nextWake)) {
		return
	}
	l.nextWake = time.Time{}
	for id, j := range l.jobs {
		switch {
		case j.queued || j.running:
		case all || !j.wake.IsZero() && !now.Before(j.wake):
			l.mark(id)
		default:
			l.rest(j, j.wake)
		}
	}
}

// tick wakes resting jobs, and lanes that were held back.
func (e *Enricher) tick() {
	ticker := time.NewTicker(500 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-e.ctx.Done():
			return
		case <-ticker.C:
		}
		e.mu.Lock()
		for _, l := range e.lanes() {
			if l.revive(false); l.active > 0 {
				l.signal()
			}
		}
		e.mu.Unlock()
		e.saveSettled()
	}
}
