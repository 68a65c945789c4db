package cli

import (
	"net/http"
	"strings"
	"testing"

	"github.com/sensegraph/sensegraph/server/mqtt/mqtttest"
	"github.com/sensegraph/sensegraph/server/servertest"
)

func TestAcknowledgedFeedsSurviveAKill(t *testing.T) {
	broker, data := mqtttest.Start(t), t.TempDir()
	serve := func() *process {
		p := startServer(t, "serve", "--data", data, "--mqtt", broker.URL, "--mqtt-topic", "farm/{station}/{stream}")
		servertest.Eventually(t, "the subscription", func() bool { return strings.Contains(p.Output(), "subscribed") })
		return p
	}
	server := serve()
	reply, err := http.Post(server.URL+"/write?precision=s&p="+servertest.Token, "text/plain", strings.NewReader("barn rh=60 1710410400"))
	if err != nil || reply.StatusCode != http.StatusNoContent {
		t.Fatal(reply, err)
	}
	reply.Body.Close()
	device := broker.Connect()
	device.Send("farm/barn/temp", `{"time":1710410400,"value":4.5}`)
	_, _ = server.Process.Kill(), server.Wait()
	device.Send("farm/barn/temp", `{"time":1710414000,"value":5}`)

	server = serve()
	servertest.Eventually(t, "all three readings", func() bool {
		table, _, _ := try("", "streams", "export", "--server", server.URL, "barn/rh", "barn/temp")
		return table == "time,barn/rh,barn/temp\n2024-03-14T10:00:00Z,60,4.5\n2024-03-14T11:00:00Z,,5\n"
	})
}

func TestBadMQTTSettingsStopTheServer(t *testing.T) {
	refused(t, "--mqtt-topic", "serve", "--data", t.TempDir(), "--listen", "127.0.0.1:0", "--mqtt", "mqtt://127.0.0.1:1")
}
