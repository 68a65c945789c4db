package dpwc

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/sensegraph/sensegraph/crawler"
	"github.com/sensegraph/sensegraph/plugins/dpwc/corpus"
	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// checkpointTime is the most work that a walk loses when it is cut off.
const checkpointTime = 10 * time.Second

func (c crawl) site(address string) (job, error) {
	client, err := crawler.NewClient(address, c.limits)
	if err != nil {
		return nil, sdk.Invalid("%v", err)
	}
	return func(ctx context.Context) (Crawled, error) {
		source, err := corpus.FindSource(ctx, c.Host, client.Address())
		// Other bounds make another walk.
		bounds := fmt.Sprint(c.depth, " ", c.pages)
		if err != nil || source.Fingerprint == bounds && source.Walk == nil && !c.refresh {
			return Crawled{source.Name, source.Paragraphs, "unchanged"}, err
		}
		if source.Walk == nil || c.refresh {
			source.Walk, source.Walked = &crawler.Walk{}, nil
		}
		failure := c.walk(ctx, client, &source)
		if source.Walk.Pages == 0 {
			return Crawled{}, failure
		}
		// The checkpoints left many small segments, which would slow every search.
		w := corpus.NewWriter(c.Host)
		if err := corpus.Each(ctx, c.Host, source.Walked, func(d corpus.Document) error { return w.Add(ctx, d) }); err != nil {
			return Crawled{}, errors.Join(failure, err)
		}
		if failure == nil {
			return c.finish(ctx, w, source.Name, bounds)
		}
		// What was fetched is used at once, unless that would displace a complete earlier walk.
		if source.Fingerprint == "" && w.Flush(ctx) == nil {
			source.Segments, source.Walked, source.Paragraphs = w.Segments, w.Segments, w.Paragraphs
			err = corpus.PutSource(ctx, c.Host, source)
		}
		return Crawled{}, errors.Join(fmt.Errorf("%w; crawl again to resume after %d pages", failure, source.Walk.Pages), err)
	}, nil
}

// walk goes on with a source's walk, saving it from time to time and at the end.
func (c crawl) walk(ctx context.Context, client *crawler.Client, source *corpus.Source) error {
	w, saved := corpus.NewWriter(c.Host), time.Now()
	w.Segments = source.Walked
	save := func() error {
		if err := w.Flush(ctx); err != nil || source.Walk.Pages == 0 {
			return err
		}
		source.Walked, saved = w.Segments, time.Now()
		c.Progress(fmt.Sprintf("%s: %d pages read, %d skipped, %d queued", source.Name, source.Walk.Pages, source.Walk.Skipped, len(source.Walk.Queue)))
		return corpus.PutSource(ctx, c.Host, *source)
	}
	// After a failure to store, the walk is ahead of what was kept, and must not be saved.
	var storing error
	err := client.Walk(ctx, source.Walk, crawler.WalkOptions{
		Depth: c.depth, Pages: c.pages,
		Emit: func(p crawler.Paragraph) error {
			storing = w.Add(ctx, corpus.Tokenize(p))
			return storing
		},
		Checkpoint: func() error {
			if time.Since(saved) >= checkpointTime {
				storing = save()
			}
			return storing
		},
	})
	if storing != nil {
		source.Walk = &crawler.Walk{}
		return storing
	}
	if saveErr := save(); saveErr != nil {
		source.Walk = &crawler.Walk{}
		return errors.Join(err, saveErr)
	}
	return err
}
