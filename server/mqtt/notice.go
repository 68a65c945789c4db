package mqtt

type notice struct {
	topic   string
	payload []byte
}

// Tell publishes to sensegraph/NAME/reply/REST without having been asked. It never waits:
// with the broker away and many notices waiting, the notice is dropped.
func (s *Subscriber) Tell(name, rest string, payload []byte) {
	select {
	case s.notices <- notice{ownTopics + name + "/reply/" + rest, payload}:
	default:
		s.Log.Warn("MQTT notice dropped: too many are waiting", "to", rest)
	}
}
