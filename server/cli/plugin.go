package cli

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
)

const analyzersPath = "/api/v1/analyzers"

func analyzerPath(name string) string { return analyzersPath + "/" + url.PathEscape(name) }

func (e *env) pluginCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "plugin",
		Short: "Add, configure and run analyzers",
		Long:  "A plugin is a program that the server runs with its own rights. Add only those that you trust.",
	}
	cmd.AddCommand(
		e.pluginList(), e.pluginShow(), e.pluginCheck(), e.pluginRun(),
		e.pluginEdit(&cobra.Command{
			Use: "add PATH", Short: "Register an analyzer and run it on every stream", Args: cobra.ExactArgs(1),
			Long: `Registers an analyzer by the checksum of its file, and runs it on every stream.
With --server, PATH names a file in the plugins folder of that server's data directory.`,
			Example: "  sensegraph plugin add ./quality --set flat=6h",
		}, true, func(args []string, body *api.PluginRequest) (request, error) {
			return request{method: "POST", path: analyzersPath, body: body}, e.locatePlugin(args, body)
		}),
		e.pluginEdit(&cobra.Command{
			Use: "upgrade NAME [PATH]", Short: "Accept a plugin's changed file, or another, and keep its settings", Args: cobra.RangeArgs(1, 2),
		}, true, func(args []string, body *api.PluginRequest) (request, error) {
			return request{method: "POST", path: analyzerPath(args[0]) + "/upgrade", body: body}, e.locatePlugin(args[1:], body)
		}),
		e.pluginEdit(&cobra.Command{
			Use: "set NAME [SETTING=VALUE...]", Short: "Change an analyzer's settings or limits", Args: cobra.MinimumNArgs(1),
			Example: "  sensegraph plugin set slope voting=paper\n  sensegraph plugin set slope voting=      # the default again\n  sensegraph plugin set quality --timeout 5m",
		}, true, func(args []string, body *api.PluginRequest) (request, error) {
			return request{method: "PATCH", path: analyzerPath(args[0]), body: &body.Change}, addSettings(body.Settings, args[1:])
		}),
		e.pluginSwitch("disable", "Stop an analyzer but keep its findings", true),
		e.pluginSwitch("enable", "Start a disabled analyzer and catch up", false),
		e.pluginEdit(&cobra.Command{
			Use: "rerun NAME", Short: "Run an analyzer on every stream again", Args: cobra.ExactArgs(1),
		}, false, func(args []string, _ *api.PluginRequest) (request, error) {
			return request{method: "POST", path: analyzerPath(args[0]) + "/rerun"}, nil
		}),
		&cobra.Command{
			Use: "remove NAME", Short: "Remove a plugin with its triples and blobs; its file stays", Args: cobra.ExactArgs(1),
			RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
				if err := c.call(ctx, request{method: "DELETE", path: analyzerPath(args[0])}, nil); err != nil {
					return err
				}
				_, err := e.analyze(ctx, c, api.AnalyzeRequest{})
				if err == nil {
					e.notice("removed %s and its findings", args[0])
				}
				return err
			}),
		},
	)
	return cmd
}

func (e *env) pluginSwitch(verb, short string, disabled bool) *cobra.Command {
	return e.pluginEdit(&cobra.Command{Use: verb + " NAME", Short: short, Args: cobra.ExactArgs(1)}, false,
		func(args []string, body *api.PluginRequest) (request, error) {
			body.Disabled = &disabled
			return request{method: "PATCH", path: analyzerPath(args[0]), body: &body.Change}, nil
		})
}

// pluginEdit completes a command that changes an analyzer, waits for the analysis that follows, and shows the result.
func (e *env) pluginEdit(cmd *cobra.Command, configures bool, prepare func(args []string, body *api.PluginRequest) (request, error)) *cobra.Command {
	var (
		body     = api.PluginRequest{}
		settings []string
		memory   int64
		noWait   bool
	)
	flags := cmd.Flags()
	flags.BoolVar(&noWait, "no-wait", false, "leave the analysis to the server, or to a later analyze")
	if configures {
		flags.StringArrayVar(&settings, "set", nil, "a setting, as `NAME=VALUE`")
		flags.StringVar(&body.Timeout, "timeout", "", "how long one stream may take for each million readings, such as 5m (default 1m)")
		flags.Int64Var(&memory, "max-memory", 0, "stop the process past this many `MiB`, on Linux (default half of the machine's)")
	}
	cmd.RunE = e.withStore(func(ctx context.Context, c *client, args []string) error {
		if body.Settings = (sdk.Values{}); flags.Changed("max-memory") {
			body.MaxMemoryMiB = &memory
		}
		if err := addSettings(body.Settings, settings); err != nil {
			return err
		}
		r, err := prepare(args, &body)
		if err != nil {
			return err
		}
		var p app.Plugin
		if err := c.call(ctx, r, &p); err != nil {
			return err
		}
		if noWait || p.Disabled {
			return e.printPlugins(p)
		}
		return e.awaitPlugin(ctx, c, p.Name)
	})
	return cmd
}

func (e *env) awaitPlugin(ctx context.Context, c *client, name string) error {
	if _, err := e.analyze(ctx, c, api.AnalyzeRequest{}); err != nil {
		return err
	}
	var p app.Plugin
	if err := c.get(ctx, analyzerPath(name), nil, &p); err != nil {
		return err
	}
	if err := e.printPlugins(p); err != nil || len(p.Queue.Errors) == 0 {
		return err
	}
	printLog(e.notice, p.Process.Log)
	return fmt.Errorf("the change is made, but %s has failed on some streams and will try them again", name)
}

// locatePlugin fills in the path, if one was given. Any but a file on this machine is left to the plugins folder.
func (e *env) locatePlugin(paths []string, body *api.PluginRequest) (err error) {
	for _, path := range paths {
		if body.Path = path; e.server == "" && (isFile(path) || filepath.Base(path) != path) {
			body.Path, err = filepath.Abs(path)
		}
	}
	return err
}

func addSettings(settings sdk.Values, pairs []string) error {
	for _, pair := range pairs {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return fmt.Errorf("setting %q must be NAME=VALUE", pair)
		}
		settings[name] = value
	}
	return nil
}
