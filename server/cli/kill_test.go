//go:build unix

package cli

import (
	"math/rand/v2"
	"os"
	"strconv"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/server/servertest"
)

// TestAKilledServerKeepsWhatItAcknowledged kills it at five seeded moments, or at $SENSEGRAPH_KILLS.
func TestAKilledServerKeepsWhatItAcknowledged(t *testing.T) {
	kills, err := strconv.Atoi(os.Getenv("SENSEGRAPH_KILLS"))
	if err != nil {
		kills = 5
	}
	r := rand.New(rand.NewPCG(1, uint64(kills)))
	// A store is reused for ten kills, so that recovery itself is cut short too.
	for ; kills > 0; kills -= 10 {
		data, load := t.TempDir(), &servertest.Load{}
		for range min(kills, 10) {
			server := startServer(t, "serve", "--data", data)
			client := servertest.NewClient(t, server.URL)
			load.Check(client)
			time.AfterFunc(time.Duration(r.IntN(700))*time.Millisecond, func() { _ = server.Process.Kill() })
			load.Run(client, nil)
			_ = server.Wait()
		}
		server := startServer(t, "serve", "--data", data)
		load.Check(servertest.NewClient(t, server.URL))
		load.CheckEnriched(servertest.NewClient(t, server.URL))
		t.Log(load)
		_ = server.Process.Kill()
	}
}
