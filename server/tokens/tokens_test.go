package tokens

import (
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

func TestSigningInCannotFillTheStore(t *testing.T) {
	engine := pebbledb.Memory()
	defer engine.Close()
	s, err := Open(t.Context(), engine, "root")
	if err != nil {
		t.Fatal(err)
	}
	var session string
	for range MaxSessions + 5 {
		if session, err = s.SignIn(t.Context(), "root", time.Hour); err != nil {
			t.Fatal(err)
		}
	}
	if held := len(s.List()); held != MaxSessions || s.Check(session) != Admin {
		t.Errorf("%d sessions are held, and the latest has the scope %q", held, s.Check(session))
	}
	if _, err := s.SignIn(t.Context(), session, time.Hour); err == nil {
		t.Error("a session signed another in")
	}
}
