// Package protocol is the gRPC contract between the host and its analyzers, as analyzer.proto defines it.
// Authors of Go analyzers need only package sdk.
package protocol

//go:generate protoc --go_out=. --go_opt=paths=source_relative --go-grpc_out=. --go-grpc_opt=paths=source_relative analyzer.proto

import (
	"context"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"
)

const (
	// Version is the version of the contract, agreed in go-plugin's handshake.
	Version = 1
	// PluginName is the analyzer's key in go-plugin's plugin set.
	PluginName = "analyzer"
	// Window is the flow-control window. A fixed one saves the pings that would estimate it.
	Window = 4 << 20
	// SocketBuffer is the size of the buffers between gRPC and the socket.
	SocketBuffer = 256 << 10
)

// Handshake tells a plugin that the host started it. It is no secret.
func Handshake() plugin.HandshakeConfig {
	return plugin.HandshakeConfig{MagicCookieKey: "SENSEGRAPH_PLUGIN", MagicCookieValue: "analyzer"}
}

// Plugins lists the versions that this module speaks. The host passes a nil server.
func Plugins(server AnalyzerServer) map[int]plugin.PluginSet {
	return map[int]plugin.PluginSet{Version: {PluginName: &binding{server: server}}}
}

type binding struct {
	plugin.NetRPCUnsupportedPlugin
	server AnalyzerServer
}

func (b *binding) GRPCServer(_ *plugin.GRPCBroker, s *grpc.Server) error {
	RegisterAnalyzerServer(s, b.server)
	return nil
}

func (*binding) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return NewAnalyzerClient(conn), nil
}

// Map converts each item of a list to or from its message. An empty list gives nil.
func Map[A, B any](items []A, convert func(A) B) []B {
	if len(items) == 0 {
		return nil
	}
	out := make([]B, len(items))
	for i, item := range items {
		out[i] = convert(item)
	}
	return out
}
