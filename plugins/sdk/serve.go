package sdk

import (
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"sync"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/sensegraph/sensegraph/internal/headroom"
	"github.com/sensegraph/sensegraph/plugins/sdk/protocol"
)

// Serve answers the host's calls until the host stops or dies, then exits the process.
// A panic in a call fails that call alone. What the program prints goes to the plugin's log.
func Serve(p Plugin) {
	handshake := protocol.Handshake()
	if err := p.Validate(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	if os.Getenv(handshake.MagicCookieKey) != handshake.MagicCookieValue {
		fmt.Fprintf(os.Stderr, "%s %s is a sensegraph analyzer. Register it with:\n  sensegraph plugin add %s\n", p.Name, p.Version, os.Args[0])
		os.Exit(1)
	}
	headroom.Keep()
	// The host holds the other end of standard input, which therefore closes however the host ends.
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	stdout, stderr := os.Stdout, os.Stderr
	// go-plugin reroutes output through gRPC, which loses the last lines before a crash. The host reads the real files.
	restore := sync.OnceFunc(func() { os.Stdout, os.Stderr = stdout, stderr })
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig:  handshake,
		VersionedPlugins: protocol.Plugins(&server{plugin: p, restoreOutput: restore}),
		Logger:           hclog.New(&hclog.LoggerOptions{Level: hclog.Error, Output: stderr}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			return grpc.NewServer(append(options,
				grpc.MaxRecvMsgSize(math.MaxInt32),
				grpc.StaticStreamWindowSize(protocol.Window), grpc.StaticConnWindowSize(4*protocol.Window),
				grpc.ReadBufferSize(protocol.SocketBuffer), grpc.WriteBufferSize(protocol.SocketBuffer))...)
		},
	})
	os.Exit(0)
}

type server struct {
	protocol.UnimplementedAnalyzerServer
	plugin        Plugin
	restoreOutput func()
}

func (s *server) Describe(context.Context, *protocol.DescribeRequest) (*protocol.Description, error) {
	s.restoreOutput()
	return encodeInfo(s.plugin.Info()), nil
}

func (s *server) Call(conn protocol.Analyzer_CallServer) (err error) {
	defer func() {
		if r := recover(); r != nil {
			fmt.Fprintf(os.Stderr, "panic: %v\n%s", r, debug.Stack())
			err = status.Error(protocol.EncodeError(fmt.Errorf("panic: %v", r)))
		}
	}()
	frame, payload, err := protocol.Receive(conn, math.MaxInt)
	if err != nil {
		return err
	}
	if frame.GetRequest() == nil {
		return status.Error(codes.Internal, "a call must open with a request")
	}
	ctx, cancel := context.WithCancel(conn.Context())
	defer cancel()
	host := newRemoteHost(conn, cancel)
	defer host.close()

	result, payload, err := s.dispatch(ctx, host, frame.GetRequest(), payload)
	if err == nil {
		err = host.send(&protocol.Frame{Body: &protocol.Frame_Result{Result: result}}, payload)
	}
	if err != nil {
		return status.Error(protocol.EncodeError(err))
	}
	return nil
}

func (s *server) dispatch(ctx context.Context, host *remoteHost, req *protocol.Request, in protocol.Payload) (result *protocol.Result, out protocol.Payload, err error) {
	env := Env{Host: host, Settings: req.Settings, Model: req.Model}
	series := Series{Times: in.Times, Values: in.Values}
	fitter, fits := s.plugin.Analyzer.(Fitter)
	comparer, compares := s.plugin.Analyzer.(Comparer)
	action, acts := s.plugin.Action(req.GetAct().GetName())
	result = &protocol.Result{}
	switch {
	case req.GetAnalyze() != nil:
		op := req.GetAnalyze()
		var findings *Findings
		findings, err = s.plugin.Analyzer.Analyze(ctx, &Request{Env: env, Stream: decodeStream(op.Stream), Series: series, IdentifyOnly: op.IdentifyOnly})
		result.Findings = encodeFindings(findings)
	case req.GetFit() != nil && fits:
		out.Data, err = fitter.Fit(ctx, &FitRequest{Env: env, Examples: protocol.Map(req.GetFit().Examples, decodeExample)})
	case req.GetCompare() != nil && compares:
		op := req.GetCompare()
		result.Weights, err = comparer.Compare(ctx, &CompareRequest{Env: env, Stream: decodeStream(op.Stream), Series: series, Others: protocol.Map(op.Others, decodeOther)})
	case acts:
		op := req.GetAct()
		var answer *ActionResult
		answer, err = action.Run(ctx, &ActionRequest{Env: env, Params: op.Params, Streams: protocol.Map(op.Streams, decodeStream), Input: in.Data, Progress: host.progress})
		if answer != nil {
			result.Reanalyze = answer.Reanalyze
			out = protocol.Payload{Times: answer.Series.Times, Values: answer.Series.Values, Data: answer.Report}
		}
	default:
		err = Invalid("%s has no such operation", s.plugin.Name)
	}
	return result, out, err
}
