package cli

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/storage"
	"github.com/sensegraph/sensegraph/server/storage/mongodb"
	"github.com/sensegraph/sensegraph/server/storage/pebbledb"
)

// Files of ours in the data directory.
const (
	tokenFile = "token"
	// socketFile holds the path of the private socket through which commands reach the server that holds the directory.
	socketFile = "server"
)

// patience is how long a command waits for another to let go of the data directory.
const patience = 30 * time.Second

// action is a command's work, given a client.
type action func(ctx context.Context, c *client, args []string) error

// withStore makes a command of an action on the store.
func (e *env) withStore(run action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		c, err := e.connect(cmd.Context())
		if err != nil {
			return err
		}
		err = run(cmd.Context(), c, args)
		return errors.Join(err, c.close())
	}
}

// withStoreOrScratch is withStore for a command whose first argument is a stream or a file.
// A file needs no store, so unless one is named the built-in analyzers work on it in memory.
func (e *env) withStoreOrScratch(run action) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		if !isFile(args[0]) || e.data != "" || e.server != "" || e.store != "" {
			return e.withStore(run)(cmd, args)
		}
		c, err := e.local(app.Config{Engine: pebbledb.Memory()})
		if err != nil {
			return err
		}
		err = run(cmd.Context(), c, args)
		return errors.Join(err, c.close())
	}
}

// isFile tells a file, or "-" for stdin, from the name of a stream.
func isFile(arg string) bool {
	_, err := os.Stat(arg)
	return arg == "-" || err == nil
}

func (e *env) connect(ctx context.Context) (*client, error) {
	if e.server != "" {
		return e.remote()
	}
	for start, told := time.Now(), false; ; time.Sleep(50 * time.Millisecond) {
		engine, err := e.openEngine(ctx)
		if err == nil {
			return e.local(app.Config{Engine: engine, Dir: e.dataDir()})
		}
		if !errors.Is(err, pebbledb.ErrInUse) || time.Since(start) > patience || ctx.Err() != nil {
			return nil, err
		}
		if c := e.holder(ctx); c != nil {
			return c, nil
		}
		if !told && time.Since(start) > time.Second {
			told = true
			e.notice("waiting for another command to finish with %s", e.dataDir())
		}
	}
}

// openEngine opens the store that the settings name.
func (e *env) openEngine(ctx context.Context) (storage.Engine, error) {
	if err := os.MkdirAll(e.dataDir(), 0o700); err != nil {
		return nil, err
	}
	if e.store != "" {
		return mongodb.Open(ctx, e.store)
	}
	return pebbledb.Open(e.dataDir())
}

// local opens the app in this process.
func (e *env) local(config app.Config) (*client, error) {
	// Errors that cut a reply short show only in the log.
	config.Log = slog.New(slog.NewTextHandler(e.stderr, &slog.HandlerOptions{Level: slog.LevelError}))
	a, err := app.Open(config)
	if err != nil {
		return nil, err
	}
	handler, err := api.New(api.Config{App: a})
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	c := e.through(handler)
	wait := c.close
	c.close = func() error { return errors.Join(wait(), a.Close()) }
	return c, nil
}

func (e *env) through(handler http.Handler) *client {
	transport := &inProcess{handler: handler}
	c := e.newClient("http://sensegraph", transport)
	c.close = func() error { transport.running.Wait(); return nil }
	return c
}

func (e *env) newClient(base string, transport http.RoundTripper) *client {
	return &client{http: &http.Client{Transport: transport}, base: base, progress: e.progress.show, close: func() error { return nil }}
}

// holder returns a client of the server that holds the data directory, if one does.
func (e *env) holder(ctx context.Context) *client {
	socket, err := os.ReadFile(filepath.Join(e.dataDir(), socketFile))
	if err != nil {
		return nil
	}
	dial := func(ctx context.Context, _, _ string) (net.Conn, error) {
		return (&net.Dialer{}).DialContext(ctx, "unix", string(socket))
	}
	conn, err := dial(ctx, "", "")
	if err != nil {
		return nil
	}
	conn.Close()
	return e.newClient("http://sensegraph", &http.Transport{DialContext: dial, DisableCompression: true})
}

func (e *env) remote() (*client, error) {
	address, err := url.Parse(e.server)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fmt.Errorf("--server %q is not a URL such as http://127.0.0.1:64210", e.server)
	}
	c := e.newClient(strings.TrimRight(e.server, "/"), http.DefaultTransport)
	// This machine's token is never sent to another.
	if c.token = os.Getenv("SENSEGRAPH_TOKEN"); c.token == "" && api.IsLoopback(address.Hostname()) {
		token, _ := os.ReadFile(filepath.Join(e.dataDir(), tokenFile))
		c.token = strings.TrimSpace(string(token))
	}
	return c, nil
}
