package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/app"
)

func (e *env) pluginList() *cobra.Command {
	return &cobra.Command{
		Use: "list", Short: "List the analyzers and how their work stands", Args: cobra.NoArgs,
		RunE: e.withStore(func(ctx context.Context, c *client, _ []string) error {
			var plugins []app.Plugin
			if err := c.get(ctx, analyzersPath, nil, &plugins); err != nil {
				return err
			}
			return e.printPlugins(plugins...)
		}),
	}
}

func (e *env) printPlugins(plugins ...app.Plugin) error {
	err := printRows(e, plugins, "NAME\tVERSION\tSTATE\tDONE\tWAITING\tFAILED\tSOURCE", func(p app.Plugin) []any {
		state, source := string(p.Process.State), cmp.Or(p.Path, "plugin")
		switch {
		case p.Disabled:
			state = "disabled"
		case p.Changed:
			state = "changed"
		}
		if p.Builtin {
			source = "built in"
		}
		return []any{p.Name, p.Version, state, p.Queue.Done, p.Queue.Waiting, p.Queue.Failed, source}
	})
	for _, p := range plugins {
		if p.Changed {
			e.notice("the file of %s is missing or has changed, and will not be started: `sensegraph plugin upgrade %[1]s` accepts it", p.Name)
		}
	}
	return err
}

func (e *env) pluginShow() *cobra.Command {
	return &cobra.Command{
		Use: "show NAME", Short: "Show an analyzer's settings, actions, failures and last log lines", Args: cobra.ExactArgs(1),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			var p app.Plugin
			if err := c.get(ctx, analyzerPath(args[0]), nil, &p); err != nil {
				return err
			}
			if err := e.printPlugins(p); err != nil || e.json {
				return err
			}
			e.showPlugin(p)
			return nil
		}),
	}
}

func (e *env) showPlugin(p app.Plugin) {
	showParams := func(indent string, params []sdk.Param, values sdk.Values) {
		for _, param := range params {
			e.say("%s%-24s %s", indent, param.Name+"="+cmp.Or(values[param.Name], param.Default), param.Description)
		}
	}
	if p.Description != "" {
		e.say("\n%s", p.Description)
	}
	if p.SHA256 != "" {
		e.say("\nSHA-256: %s", p.SHA256)
	}
	if p.Timeout != "" {
		e.say("Timeout: %s", p.Timeout)
	}
	if p.MaxMemoryMiB > 0 {
		e.say("Memory limit: %d MiB", p.MaxMemoryMiB)
	}
	if len(p.Settings) > 0 {
		e.say("\nSettings:")
		showParams("  ", p.Settings, p.Values)
	}
	for _, action := range p.Actions {
		e.say("\nAction %s: %s", action.Name, action.Description)
		showParams("  ", action.Params, nil)
	}
	if p.Process.LastError != "" {
		e.say("\nLast failure, with %s so far: %s", count(p.Process.Restarts, "restart"), p.Process.LastError)
	}
	for _, f := range p.Queue.Errors {
		e.say("%s: %s", strings.TrimSpace("Failed "+f.Stream), f.Error)
	}
	printLog(e.say, p.Process.Log)
}

func printLog(write func(format string, args ...any), lines []string) {
	if len(lines) > 0 {
		write("\nIt last printed:\n  %s", strings.Join(lines, "\n  "))
	}
}
