package cli

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sampling"
	"github.com/sensegraph/sensegraph/server/mqtt/mqtttest"
	"github.com/sensegraph/sensegraph/server/servertest"
)

func TestGenerateFromAFileOrAStream(t *testing.T) {
	file, data := tempFile(t, "weir.csv", servertest.Gauge(servertest.Floods)), t.TempDir()
	flags := []string{"--period", "24h", "--step", "1h", "--periods", "30", "--independent", "--seed", "4"}
	made := run(t, append([]string{"generate", file}, flags...)...)
	if !strings.HasPrefix(made, "time,value\n2024-05-02T00:00:00Z,") || strings.Count(made, "\n") != 1+30*24 {
		t.Errorf("got %d lines: %.80s", strings.Count(made, "\n"), made)
	}
	run(t, "ingest", file, "--data", data)
	if stored := run(t, append([]string{"generate", "weir/level", "--data", data}, flags...)...); stored != made {
		t.Errorf("the stored stream gives %.80s", stored)
	}
	if rows := runJSON[map[string]any](t, "generate", file); len(rows) != 96 {
		t.Errorf("a day has %d readings", len(rows))
	}
	wide := tempFile(t, "two.csv", "time,a,b\n2024-01-01T00:00:00Z,1,5\n2024-01-01T01:00:00Z,2,7\n")
	refused(t, "choose a column among a, b", "generate", wide)
	refused(t, "needs 24 readings; b has 2", "generate", wide, "--column", "b")
}

func TestSamplingCommands(t *testing.T) {
	text := servertest.Gauge(servertest.Floods)
	file := tempFile(t, "weir.csv", text)
	taken, notes, _ := try("", "sampling", "replay", file, "--train-until", "2024-04-01")
	if lines := strings.Count(taken, "\n"); !strings.HasPrefix(taken, "time,value\n2024-04-01T00:00:00Z,") || lines > 30*96/4 || !strings.Contains(notes, "of 2,880 readings") {
		t.Errorf("took %d readings: %.60s\n%s", lines, taken, notes)
	}
	advice := runJSON[sampling.Advice](t, "sampling", "advise", file)[0]
	if header := run(t, "sampling", "export", file); !advice.Slow || !strings.Contains(header, fmt.Sprintf("SG_MAX_SLEEP (%.1f)", advice.Policy.MaxSleepSeconds)) {
		t.Errorf("%+v\n%s", advice, header)
	}
	if got := run(t, "sampling", "forecast", file); !strings.Contains(got, "C=0.5") {
		t.Error(got)
	}
	refused(t, "nothing is left to test on", "sampling", "replay", file, "--train-until", "2030-01-01")
}

func TestADeviceOverMQTTAcrossACrash(t *testing.T) {
	broker, data := mqtttest.Start(t), t.TempDir()
	for _, station := range []string{"weir", "town"} {
		run(t, "ingest", tempFile(t, "log.csv", servertest.Gauge(servertest.Floods)), "--station", station, "--data", data)
	}
	run(t, "streams", "link", "town/level", "--upstream", "weir/level", "--data", data)
	device := broker.Connect()
	replies := map[string]<-chan string{}
	for _, station := range []string{"weir", "town", "ping"} {
		replies[station] = device.Receive("sensegraph/sampling/reply/" + station + "/level")
	}
	serve := func() *process {
		p := startServer(t, "serve", "--data", data, "--mqtt", broker.URL, "--mqtt-topic", "sensors/#")
		for len(replies["ping"]) > 0 {
			<-replies["ping"]
		}
		servertest.Eventually(t, "the subscription", func() bool {
			device.Send("sensegraph/sampling/request/ping/level", "1 2")
			select {
			case reply := <-replies["ping"]:
				return strings.Contains(reply, "neither one number")
			case <-time.After(time.Second):
				return false
			}
		})
		return p
	}
	hear := func(station string) (s sampling.Schedule) {
		select {
		case reply := <-replies[station]:
			if err := json.Unmarshal([]byte(reply), &s); err != nil || s.Stream == "" {
				t.Fatal(reply)
			}
		case <-time.After(time.Minute):
			t.Fatalf("%s heard nothing", station)
		}
		return s
	}
	ask := func(station string, at time.Time, value float64) sampling.Schedule {
		device.Send("sensegraph/sampling/request/"+station+"/level", fmt.Sprintf(`{"time":%q,"value":%v}`, at.Format(time.RFC3339), value))
		return hear(station)
	}

	server := serve()
	before := sampling.Schedule{Next: servertest.GaugeEnd()}
	for range 8 {
		before = ask("town", before.Next, 1)
	}
	_, _ = server.Process.Kill(), server.Wait()
	serve()
	// The broker may deliver the last request again, and its answer then comes twice.
	after := ask("town", before.Next, 1)
	if after.Next.Equal(before.Next) {
		after = hear("town")
	}
	if after.SleepSeconds < 3600 || after.SleepSeconds != before.SleepSeconds {
		t.Errorf("it slept %v s before the crash, and %v s after", before.SleepSeconds, after.SleepSeconds)
	}
	alarm := after.Next.Add(-30 * time.Minute)
	ask("weir", alarm.Add(-15*time.Minute), 1)
	ask("weir", alarm, 1.5)
	if woken := hear("town"); !woken.Next.Equal(alarm) {
		t.Errorf("woken for %v, want %v", woken.Next, alarm)
	}
	device.Send("sensegraph/sampling/request/town/level", "1.25")
	if now := hear("town"); time.Since(now.Next) > time.Hour {
		t.Errorf("a bare number was not timed now: %+v", now)
	}
}
