// Package builtin lists the analyzers that are compiled into sensegraph. Each runs as a process of its own:
// this executable, started again with an environment variable that names the analyzer.
package builtin

import (
	"fmt"
	"os"

	"github.com/sensegraph/sensegraph/plugins/dpwc"
	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/markov"
	"github.com/sensegraph/sensegraph/plugins/sampling"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/signature"
	"github.com/sensegraph/sensegraph/plugins/slope"
)

const marker = "SENSEGRAPH_ANALYZER"

// Plugins returns the built-in analyzers. Making one must be cheap, since every process makes them all.
func Plugins() []sdk.Plugin {
	return []sdk.Plugin{
		// One line for each analyzer.
		dpwc.Plugin(),
		signature.Plugin(),
		slope.Plugin(),
		markov.Plugin(),
		sampling.Plugin(),
	}
}

// Names lists the built-in analyzers.
func Names() []string {
	var names []string
	for _, p := range Plugins() {
		names = append(names, p.Name)
	}
	return names
}

// Spec says how to run the named analyzer. The program must call [ServeIfAsked].
func Spec(name string) host.Spec {
	if os.Getenv(marker) != "" {
		// Going on would start copies of this program without end.
		panic("builtin.ServeIfAsked must be called first in main or TestMain")
	}
	path, err := os.Executable()
	if err != nil {
		path = os.Args[0]
	}
	// The proxy and certificate variables are for crawling the sites that a user names.
	env := host.Inherit("HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "http_proxy", "https_proxy", "no_proxy",
		"SSL_CERT_FILE", "SSL_CERT_DIR", "GOMAXPROCS", "GOCOVERDIR")
	// The arguments only tell the processes apart in a listing.
	return host.Spec{Path: path, Args: []string{"analyzer", name}, Env: append(env, marker+"="+name)}
}

// ServeIfAsked serves an analyzer and exits if this process was started from a [Spec]. Otherwise it returns at once.
// Call it first in main, and in the TestMain of any package whose tests run analyzers.
func ServeIfAsked() {
	name := os.Getenv(marker)
	if name == "" {
		return
	}
	for _, p := range Plugins() {
		if p.Name == name {
			sdk.Serve(p)
		}
	}
	fmt.Fprintf(os.Stderr, "there is no built-in analyzer %q\n", name)
	os.Exit(1)
}
