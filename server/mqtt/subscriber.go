// Package mqtt takes readings from an MQTT broker.
//
// It subscribes at QoS 1 in a lasting session, and acknowledges each message only once its readings are stored,
// so the broker sends again whatever a crash or a broken connection interrupted.
package mqtt

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"

	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/feed"
	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/input/stamp"
)

const (
	// MaxPayload bounds a message in bytes. A larger one is logged and dropped.
	MaxPayload = 256 << 10
	// queueLength bounds the messages that wait to be stored. With more, the broker is made to wait.
	queueLength = 256
	// maxPause bounds the wait before another try at connecting or storing.
	maxPause = 30 * time.Second
	// ownTopics starts the topics of requests and replies, which are never readings.
	ownTopics = "sensegraph/"
)

// Config says how to run a Subscriber.
type Config struct {
	Settings
	// Dir is where the client ID is kept.
	Dir string
	Log *slog.Logger
	// Store commits what read gives, all or nothing, and returns how many readings contradicted stored ones.
	Store func(ctx context.Context, read func(input.Sink) (*input.Summary, error)) (conflicting int64, err error)
	// Responders answers requests. A message to sensegraph/NAME/request/REST goes to the responder of that name,
	// after all earlier readings are stored, and the answer is published to sensegraph/NAME/reply/REST.
	Responders map[string]Responder
}

// Responder answers a request. rest is the end of the topic, such as a stream's STATION/COLUMN.
type Responder func(ctx context.Context, rest string, payload []byte) (reply []byte)

// Subscriber stores the messages of one broker.
type Subscriber struct {
	Config
	patterns []pattern
	options  *paho.ClientOptions
	client   paho.Client
	queue    chan delivery
	notices  chan notice
	// warned holds when each topic was last complained of.
	warned map[string]time.Time
}

type delivery struct {
	paho.Message
	arrived time.Time
}

// New checks the settings. It contacts nothing.
func New(c Config) (*Subscriber, error) {
	address, err := c.brokerURL()
	if err != nil {
		return nil, err
	}
	if len(c.Topics) == 0 {
		return nil, errors.New("--mqtt needs at least one --mqtt-topic, such as 'sensors/#'")
	}
	s := &Subscriber{Config: c, queue: make(chan delivery, queueLength), notices: make(chan notice, queueLength), warned: map[string]time.Time{}}
	for _, topic := range c.Topics {
		p, err := parsePattern(topic)
		if err != nil {
			return nil, err
		}
		s.patterns = append(s.patterns, p)
	}
	secure, tlsErr := c.tlsConfig()
	id, idErr := c.clientID(c.Dir)
	_, zoneErr := stamp.NewResolver(c.Timezone, nil)
	if err := cmp.Or(tlsErr, idErr, zoneErr); err != nil {
		return nil, err
	}
	s.Log = c.Log.With("broker", address.Redacted())
	s.options = paho.NewClientOptions().AddBroker(address.String()).SetClientID(id).SetTLSConfig(secure).
		SetUsername(c.Username).SetPassword(c.Password).SetProtocolVersion(4).
		SetCleanSession(false).SetAutoAckDisabled(true).SetMaxReconnectInterval(maxPause).
		SetOnConnectHandler(s.subscribe).
		SetConnectionLostHandler(func(_ paho.Client, err error) { s.Log.Warn("MQTT connection lost; reconnecting", "error", err) })
	return s, nil
}

// Run stores messages until ctx ends. It keeps trying while the broker is away or refuses it.
func (s *Subscriber) Run(ctx context.Context) {
	var last time.Time
	s.client = paho.NewClient(s.options.SetDefaultPublishHandler(func(_ paho.Client, m paho.Message) {
		if len(m.Payload()) > MaxPayload {
			s.Log.Warn("MQTT message dropped: it is over 256 KiB", "topic", m.Topic())
			m.Ack()
			return
		}
		// Arrival times readings, so no two may share one, however coarse the system's clock.
		last = time.Unix(0, max(time.Now().UnixMicro()*1e3, last.Add(time.Microsecond).UnixMicro()*1e3))
		select {
		case s.queue <- delivery{m, last}:
		case <-ctx.Done():
		}
	}))
	defer s.client.Disconnect(1000)
	s.retry(ctx, "cannot connect to the MQTT broker", func() error { return wait(ctx, s.client.Connect()) })
	for {
		select {
		case <-ctx.Done():
			return
		case n := <-s.notices:
			s.client.Publish(n.topic, 1, false, n.payload)
		case first := <-s.queue:
			batch := []delivery{first}
			for range len(s.queue) {
				batch = append(batch, <-s.queue)
			}
			s.handle(ctx, batch)
		}
	}
}

func wait(ctx context.Context, token paho.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return ctx.Err()
	}
}

// retry reports whether try succeeded before ctx ended.
func (s *Subscriber) retry(ctx context.Context, complaint string, try func() error) bool {
	for pause := 250 * time.Millisecond; ; pause = min(2*pause, maxPause) {
		err := try()
		if err == nil || ctx.Err() != nil {
			return err == nil
		}
		s.Log.Error(complaint, "error", err, "retry_in", pause)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return false
		}
	}
}

// subscribe runs at every connection, since the broker may have lost the session.
func (s *Subscriber) subscribe(client paho.Client) {
	const atLeastOnce, refused = 1, 0x80
	filters := map[string]byte{}
	for _, p := range s.patterns {
		filters[p.filter] = atLeastOnce
	}
	for name := range s.Responders {
		filters[ownTopics+name+"/request/#"] = atLeastOnce
	}
	token := client.SubscribeMultiple(filters, nil).(*paho.SubscribeToken)
	if token.Wait(); token.Error() != nil {
		s.Log.Error("cannot subscribe", "error", token.Error())
		return
	}
	for filter, granted := range token.Result() {
		if granted == refused {
			s.Log.Error("the MQTT broker refuses a subscription", "topic", filter)
		}
	}
	s.Log.Info("subscribed", "topics", strings.Join(s.Topics, " "))
}

// handle stores a batch in one commit, then answers and acknowledges in the order of arrival.
func (s *Subscriber) handle(ctx context.Context, batch []delivery) {
	if !s.retry(ctx, "cannot store MQTT messages", func() error { return s.store(ctx, batch) }) {
		return
	}
	for _, d := range batch {
		if request, own := strings.CutPrefix(d.Topic(), ownTopics); own {
			if name, rest, _ := strings.Cut(request, "/request/"); s.Responders[name] != nil && !d.Retained() {
				s.client.Publish(ownTopics+name+"/reply/"+rest, 1, false, s.Responders[name](ctx, rest, d.Payload()))
			}
		}
		d.Ack()
	}
}

// store fails only where trying again could help.
func (s *Subscriber) store(ctx context.Context, batch []delivery) error {
	var messages []feed.Message
	var topics []string
	for _, d := range batch {
		if m, ok := s.message(d); ok {
			messages, topics = append(messages, m), append(topics, d.Topic())
		}
	}
	if len(messages) == 0 {
		return nil
	}
	conflicting, err := s.Store(ctx, func(sink input.Sink) (*input.Summary, error) {
		return feed.ReadAll(ctx, messages, sink, func(i int, err error) { s.warn(topics[i], err) })
	})
	if conflicting > 0 {
		s.warn("", fmt.Errorf("%d readings contradict stored ones, which are kept", conflicting))
	}
	if kind := fault.KindOf(err); ctx.Err() != nil || kind != fault.Invalid && kind != fault.TooLarge {
		return err
	}
	if len(batch) == 1 {
		s.warn(batch[0].Topic(), err)
		return nil
	}
	for i := range batch { // one of them is at fault, and must not hold up the rest
		if err := s.store(ctx, batch[i:i+1]); err != nil {
			return err
		}
	}
	return nil
}

// message is false for a delivery that is not meant as readings. A session can outlive a pattern, so some fit none.
func (s *Subscriber) message(d delivery) (m feed.Message, ok bool) {
	for i := 0; i < len(s.patterns) && !ok; i++ {
		m.Station, m.Stream, ok = s.patterns[i].match(d.Topic())
	}
	payload := d.Payload()
	if body, bare := feed.Bare(payload); bare {
		payload = body
		cut := strings.LastIndexByte(d.Topic(), '/')
		if m.Stream == "" {
			m.Stream = d.Topic()[cut+1:]
			if m.Station == d.Topic() && cut > 0 {
				m.Station = m.Station[:cut]
			}
		}
	}
	m.Body, m.Stale = bytes.NewReader(payload), d.Retained()
	m.Options = input.Options{Received: d.arrived, Timezone: s.Timezone}
	return m, ok && len(payload) > 0 && !strings.HasPrefix(d.Topic(), ownTopics)
}

// warn logs each topic's trouble once an hour at most, since a device repeats its mistake with every message.
func (s *Subscriber) warn(topic string, err error) {
	if errors.Is(err, feed.ErrStale) || time.Since(s.warned[topic]) < time.Hour {
		return
	}
	if len(s.warned) > 10_000 {
		clear(s.warned)
	}
	s.warned[topic] = time.Now()
	s.Log.Warn("MQTT readings not stored", "topic", topic, "error", err)
}
