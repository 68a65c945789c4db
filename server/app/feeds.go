package app

import (
	"context"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sampling"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/feed"
	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/mqtt"
)

// Feed stores one message of a live feed, and returns once it is on disk. Under overload the error is fault.Busy.
// With replace, its readings overwrite stored ones that they contradict.
func (a *App) Feed(ctx context.Context, m feed.Message, replace bool) (*Ingested, error) {
	m.Options.Received = time.Now()
	body, err := a.feeds.Admit(ctx, m.Body)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	m.Body = body
	return a.Store(ctx, archive.Source{Live: true, Replace: replace}, func(sink input.Sink) (*input.Summary, error) { return m.Read(ctx, sink) })
}

// Subscriber checks the settings, and returns what stores a broker's messages once it is run.
func (a *App) Subscriber(settings mqtt.Settings) (*mqtt.Subscriber, error) {
	subscriber, err := mqtt.New(mqtt.Config{
		Settings: settings, Dir: a.Dir, Log: a.Log,
		Responders: map[string]mqtt.Responder{sampling.Name: a.answerDevice},
		Store: func(ctx context.Context, read func(input.Sink) (*input.Summary, error)) (int64, error) {
			stored, err := a.Store(ctx, archive.Source{Live: true}, read)
			if err != nil {
				return 0, err
			}
			return stored.Conflicting, nil
		},
	})
	a.subscriber.Store(subscriber)
	return subscriber, err
}
