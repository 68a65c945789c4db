package api_test

import (
	"os"
	"testing"

	"github.com/sensegraph/sensegraph/server/cli"
)

func TestMain(m *testing.M) {
	cli.ServeIfAsked()
	os.Exit(m.Run())
}
