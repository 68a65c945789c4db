package cli

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/sensegraph/sensegraph/internal/headroom"
	"github.com/sensegraph/sensegraph/internal/pace"
	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/mqtt"
	"github.com/sensegraph/sensegraph/server/tokens"
	"github.com/sensegraph/sensegraph/server/web"
)

const (
	defaultListen = "127.0.0.1:64210"
	// shutdownGrace is how long requests in progress get to finish.
	shutdownGrace = 15 * time.Second
)

type serveOptions struct {
	Listen     string `form:"listen" doc:"Address to serve on"`
	PublicRead bool   `form:"public_read" doc:"Let anyone read without a token"`
	TLSCert    string `form:"tls_cert" doc:"Serve HTTPS with the certificate chain in this PEM file"`
	TLSKey     string `form:"tls_key" doc:"PEM file with the certificate's private key"`
	Base       string `form:"base" doc:"Start of the IRIs of stations and streams; it is kept with the store"`
	Model      string `form:"model" doc:"Reference model made by train, or builtin; it is kept with the store"`
	LogLevel   string `form:"log_level" doc:"Least level to log: debug (every request), info, warn or error"`
	LogJSON    bool   `form:"log_json" doc:"Log as JSON Lines"`
	mqtt.Settings

	// prepare, if set, runs before the server announces itself.
	prepare func(ctx context.Context, c *client) error
}

func (e *env) serveCommand() *cobra.Command {
	opt := serveOptions{Listen: defaultListen, LogLevel: "info"}
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the server",
		Long: `Serve the web UI, the HTTP API and the query endpoints, and analyze streams as they arrive.

Each flag can also be set as SENSEGRAPH_NAME in the environment, or as "name: value" in the settings file.
Requests need a token: $SENSEGRAPH_TOKEN if it is set, else the one in the data directory's "token" file.`,
		Example: `  sensegraph serve
  sensegraph serve --listen :443 --tls-cert cert.pem --tls-key key.pem --base https://example.org/id/`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return e.serve(cmd.Context(), opt) },
	}
	addFlags(cmd, &opt)
	return cmd
}

func (e *env) serve(ctx context.Context, opt serveOptions) (err error) {
	log, err := e.logger(opt)
	if err != nil {
		return err
	}
	engine, err := e.openEngine(ctx)
	if err != nil {
		return err
	}
	a, err := app.Open(app.Config{Engine: engine, Dir: e.dataDir(), Base: opt.Base, Model: opt.Model, Log: log})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, a.Close()) }()
	go headroom.Tune(a.Context())
	token, err := e.rootToken()
	if err != nil {
		return err
	}
	var subscriber *mqtt.Subscriber
	if opt.Broker != "" || len(opt.Topics) > 0 {
		if subscriber, err = a.Subscriber(opt.Settings); err != nil {
			return err
		}
	}
	if err := a.Start(); err != nil {
		return err
	}
	pace.AddSpares() // after Start, which sizes its pools by the processors
	public, address, err := listen(opt)
	if err != nil {
		return err
	}
	defer public.Close()
	loopback := public.Addr().(*net.TCPAddr).IP.IsLoopback()
	handler, err := api.New(api.Config{App: a, Token: token, PublicRead: opt.PublicRead, Loopback: loopback})
	if err != nil {
		return err
	}
	pages := web.Mount(handler)
	private, err := e.listenPrivately()
	if err != nil {
		return err
	}
	defer os.RemoveAll(filepath.Dir(private.Addr().String()))
	defer os.Remove(filepath.Join(e.dataDir(), socketFile))

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return serveUntil(ctx, context.Background(), public, handler, log) })
	group.Go(func() error { return serveUntil(ctx, api.Trust(context.Background()), private, handler, log) })
	if subscriber != nil {
		group.Go(func() error { subscriber.Run(ctx); return nil })
	}
	group.Go(func() error {
		if opt.prepare != nil {
			if err := opt.prepare(ctx, e.through(handler)); err != nil {
				return err
			}
		}
		log.Info("serving", "url", address, "data", e.dataDir())
		if !opt.LogJSON {
			e.notice("\nOpen %s to sign in. Ctrl+C stops the server.", address+pages.SignInPath())
		}
		if !loopback && opt.TLSCert == "" {
			log.Warn("tokens cross the network in the clear: set --tls-cert, or put a TLS proxy in front")
		}
		return nil
	})
	return group.Wait()
}

func (e *env) logger(opt serveOptions) (*slog.Logger, error) {
	var level slog.Level
	if err := level.UnmarshalText([]byte(opt.LogLevel)); err != nil {
		return nil, fmt.Errorf("--log-level %q is not debug, info, warn or error", opt.LogLevel)
	}
	if opt.LogJSON {
		return slog.New(slog.NewJSONHandler(e.stderr, &slog.HandlerOptions{Level: level})), nil
	}
	return slog.New(slog.NewTextHandler(e.stderr, &slog.HandlerOptions{Level: level})), nil
}

// rootToken is the admin token that is configured, or else kept in the data directory.
func (e *env) rootToken() (string, error) {
	if token := strings.TrimSpace(os.Getenv("SENSEGRAPH_TOKEN")); token != "" {
		return token, nil
	}
	path := filepath.Join(e.dataDir(), tokenFile)
	text, err := os.ReadFile(path)
	if token := strings.TrimSpace(string(text)); token != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return token, err
	}
	token := tokens.NewSecret()
	return token, os.WriteFile(path, []byte(token+"\n"), 0o600)
}

// listen opens the public address, and gives its URL.
func listen(opt serveOptions) (net.Listener, string, error) {
	var secure *tls.Config
	if opt.TLSCert != "" || opt.TLSKey != "" {
		cert, err := tls.LoadX509KeyPair(opt.TLSCert, opt.TLSKey)
		if err != nil {
			return nil, "", fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
		secure = &tls.Config{Certificates: []tls.Certificate{cert}, NextProtos: []string{"h2", "http/1.1"}}
	}
	listener, err := net.Listen("tcp", opt.Listen)
	if err != nil {
		return nil, "", fmt.Errorf("%w: choose another address with --listen", err)
	}
	address := listener.Addr().(*net.TCPAddr)
	host := address.String()
	if address.IP.IsUnspecified() {
		host = fmt.Sprint("localhost:", address.Port)
	}
	if secure != nil {
		return tls.NewListener(listener, secure), "https://" + host, nil
	}
	return listener, "http://" + host, nil
}

// listenPrivately opens a socket that only this user can reach. It is not in the data directory,
// whose path may be too long for a socket.
func (e *env) listenPrivately() (net.Listener, error) {
	dir, err := os.MkdirTemp("", "sensegraph-")
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", filepath.Join(dir, "socket"))
	if err != nil {
		return nil, err
	}
	return listener, os.WriteFile(filepath.Join(e.dataDir(), socketFile), []byte(listener.Addr().String()), 0o600)
}

// serveUntil serves requests under base until ctx ends, and then lets those in progress finish.
func serveUntil(ctx, base context.Context, listener net.Listener, handler http.Handler, log *slog.Logger) error {
	base, abort := context.WithCancel(base)
	defer abort()
	server := &http.Server{
		Handler: handler, BaseContext: func(net.Listener) context.Context { return base },
		ReadHeaderTimeout: api.HeaderTimeout, IdleTimeout: api.StallTimeout, MaxHeaderBytes: api.MaxHeader,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelDebug),
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	// After the grace, requests are cancelled and get a moment to unwind before the store closes.
	time.AfterFunc(shutdownGrace, abort)
	deadline, cancel := context.WithTimeout(context.Background(), shutdownGrace+5*time.Second)
	defer cancel()
	if server.Shutdown(deadline) != nil {
		return server.Close()
	}
	return nil
}
