package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/protocol"
)

const (
	memoryInterval = 100 * time.Millisecond
	howToServe     = "a plugin calls sdk.Serve, or prints the handshake line itself"
)

// instance is one run of a plugin's process.
type instance struct {
	spec   Spec
	child  *child
	conn   *grpc.ClientConn
	client protocol.AnalyzerClient
	info   Info

	// ctx ends with the process. Its cause says why.
	ctx  context.Context
	stop context.CancelCauseFunc
	// gone is closed once the process has been reaped.
	gone chan struct{}

	// running counts the calls that the plugin is working on, cancelled ones included. begun counts all there have been.
	running, begun atomic.Int64
}

// launch starts the process and has it describe itself. The process ends when ctx does.
func launch(ctx context.Context, spec Spec, log *tail) (*instance, error) {
	if spec.SHA256 != "" {
		sum, err := Checksum(spec.Path)
		if err != nil {
			return nil, err
		}
		if !strings.EqualFold(sum, spec.SHA256) {
			return nil, fmt.Errorf("%s: %w; add it again to accept the change", spec.Path, ErrChanged)
		}
	}
	in := &instance{spec: spec, child: newChild(spec, log), gone: make(chan struct{})}
	in.ctx, in.stop = context.WithCancelCause(ctx)
	// The folder, of mode 0700, is needed only until we have connected. Removing it then leaves nothing behind a killed host.
	var socketDir string
	defer func() { _ = os.RemoveAll(socketDir) }()
	client := plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  protocol.Handshake(),
		VersionedPlugins: protocol.Plugins(nil),
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		SkipHostEnv:      true,
		StartTimeout:     2 * spec.Patience, // our own timer comes first
		Logger:           hclog.NewNullLogger(),
		SyncStdout:       log,
		SyncStderr:       log,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketParent()},
		RunnerFunc: func(_ hclog.Logger, cmd *exec.Cmd, dir string) (runner.Runner, error) {
			socketDir = dir
			in.child.cmd.Env = append(in.child.cmd.Env, cmd.Env...)
			return supervised{in.child, in}, nil
		},
		GRPCDialOptions: []grpc.DialOption{
			grpc.WithIdleTimeout(0), grpc.WithNoProxy(), grpc.WithDisableRetry(),
			grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(sdk.MaxFindings)),
			grpc.WithStaticStreamWindowSize(protocol.Window), grpc.WithStaticConnWindowSize(4 * protocol.Window),
			grpc.WithReadBufferSize(protocol.SocketBuffer), grpc.WithWriteBufferSize(protocol.SocketBuffer),
		},
	})
	timer := time.AfterFunc(spec.Patience, func() {
		in.stop(fmt.Errorf("it did not start within %v; %s", spec.Patience, howToServe))
	})
	defer timer.Stop()
	if err := in.connect(client); err != nil {
		in.stop(err)
		if in.child.cmd.Process != nil {
			<-in.gone
		}
		if in.conn != nil {
			_ = in.conn.Close()
		}
		if state := in.child.cmd.ProcessState; state != nil && state.Success() {
			return nil, errors.New("it ended without serving; " + howToServe)
		}
		return nil, context.Cause(in.ctx)
	}
	context.AfterFunc(in.ctx, func() { _ = in.conn.Close() })
	go in.watchHealth()
	return in, nil
}

// supervised puts the process under watch from the moment that go-plugin starts it.
type supervised struct {
	*child
	in *instance
}

func (s supervised) Start(ctx context.Context) error {
	err := s.child.Start(ctx)
	if err == nil {
		go s.in.watch()
	}
	return err
}

// Kill is what go-plugin does after a failed handshake. It is left to launch, which first records the reason.
func (supervised) Kill(context.Context) error { return nil }

func (in *instance) connect(client *plugin.Client) error {
	rpc, err := client.Client()
	if err != nil {
		select {
		case <-in.child.exited:
			<-in.gone // which records the exit as the cause
		default:
		}
		return errors.New(printable(err.Error(), logLineBytes))
	}
	in.conn = rpc.(*plugin.GRPCClient).Conn
	in.client = protocol.NewAnalyzerClient(in.conn)
	description, err := in.client.Describe(in.ctx, &protocol.DescribeRequest{})
	if err != nil {
		return fmt.Errorf("it did not describe itself: %s", printable(status.Convert(err).Message(), logLineBytes))
	}
	in.info = decodeInfo(description)
	return in.info.Validate()
}

// watch waits for the process to exit, grow too large or be stopped, and then makes sure that it is gone.
// go-plugin's own Kill is not used, because it waits for ever on a frozen process.
func (in *instance) watch() {
	defer close(in.gone)
	ticker := time.NewTicker(memoryInterval)
	defer ticker.Stop()
	for tick := 1; in.ctx.Err() == nil; tick++ {
		select {
		case <-in.ctx.Done():
		case <-in.child.exited:
			in.stop(fmt.Errorf("the process ended (%s)", in.child.exit))
		case <-ticker.C:
			due := in.running.Load() > 0 || tick%10 == 0
			if due && in.spec.MaxMemory > 0 && residentMemory(in.child.livePID(), tick%10 == 0) > in.spec.MaxMemory {
				in.stop(fmt.Errorf("it was stopped for using more than %d MiB of memory", in.spec.MaxMemory>>20))
			}
		}
	}
	_ = in.child.Kill(context.Background())
	<-in.child.exited
}

// watchHealth stops a process that has frozen or dropped its connection. Any answer is a sign of life.
func (in *instance) watchHealth() {
	health := grpc_health_v1.NewHealthClient(in.conn)
	// Two silences in a row are needed, so that waking from a suspended machine is not taken for one.
	for silences := 0; silences < 2; {
		select {
		case <-in.ctx.Done():
			return
		case <-time.After(in.spec.Patience / 6):
		}
		ctx, cancel := context.WithTimeout(in.ctx, in.spec.Patience/2)
		_, err := health.Check(ctx, &grpc_health_v1.HealthCheckRequest{Service: plugin.GRPCServiceName})
		cancel()
		if code := status.Code(err); code == codes.DeadlineExceeded || code == codes.Unavailable {
			silences++
		} else {
			silences = 0
		}
	}
	in.stop(fmt.Errorf("it was stopped after answering no health check for %v", in.spec.Patience))
}
