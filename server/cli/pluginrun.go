package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/plugins/builtin"
	"github.com/sensegraph/sensegraph/plugins/conformance"
	"github.com/sensegraph/sensegraph/plugins/host"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/export"
)

func (e *env) pluginCheck() *cobra.Command {
	var pairs []string
	cmd := &cobra.Command{
		Use: "check PATH", Short: "Try an analyzer on awkward streams, and explain each failure", Args: cobra.ExactArgs(1),
		Long: "Runs the conformance suite on an executable, or on the built-in analyzer of that name. It touches no stored data.",
		RunE: func(cmd *cobra.Command, args []string) error {
			settings := sdk.Values{}
			path, err := filepath.Abs(args[0])
			if err = errors.Join(err, addSettings(settings, pairs)); err != nil {
				return err
			}
			spec := host.Spec{Path: path}
			if slices.Contains(builtin.Names(), args[0]) {
				spec = builtin.Spec(args[0])
			}
			if !conformance.Run(cmd.Context(), spec, settings, e.printCheck) {
				return fmt.Errorf("%s does not conform", args[0])
			}
			return nil
		},
	}
	cmd.Flags().StringArrayVar(&pairs, "set", nil, "a setting, as `NAME=VALUE`")
	return cmd
}

func (e *env) printCheck(r conformance.Result) {
	switch {
	case e.json:
		_ = printJSON(e, r) // the exit code still tells
	case r.Passed:
		e.say("ok    %s", r.Check)
	default:
		e.say("FAIL  %s: %s\n      %s", r.Check, r.Problem, r.Advice)
		for _, line := range r.Log {
			e.say("      | %s", line)
		}
	}
}

func (e *env) pluginRun() *cobra.Command {
	var query api.ActionQuery
	var input string
	cmd := &cobra.Command{
		Use: "run NAME ACTION [STREAM...|FILE]", Short: "Run one of an analyzer's actions", Args: cobra.MinimumNArgs(2),
		Long: `Runs an action; "plugin show NAME" lists them. Readings are printed as time,value CSV, and a report as JSON.
If there are both, the report goes to stderr.`,
		Example: "  sensegraph plugin run quality clean JFK/c3 > clean.csv\n  sensegraph plugin run slope segments logger.csv --column AirT --param from=2024-03-01",
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			r, file, err := e.actionRequest(args[0], args[1], query, args[2:]...)
			if err != nil {
				return err
			}
			defer file.Close()
			if input != "" {
				if r.body != nil {
					return errors.New("an action takes --input or a file of readings, not both")
				}
				body, err := e.open(input, "reading")
				if err != nil {
					return err
				}
				defer body.Close()
				r.body = body
			}
			var reply api.ActionReply
			if err := c.call(ctx, r, &reply); err != nil {
				return err
			}
			return e.printAction(reply)
		}),
	}
	cmd.Flags().StringArrayVar(&query.Param, "param", nil, "a parameter of the action, as `NAME=VALUE`")
	cmd.Flags().StringArrayVar(&query.Column, "column", nil, "a `column` of the file to run on (default all)")
	cmd.Flags().StringVar(&input, "input", "", "a `file`, or - for stdin, to hand to the action as it is")
	addFlags(cmd, &query.FileOptions, "file")
	return cmd
}

func (e *env) printAction(reply api.ActionReply) error {
	if e.json {
		return printJSON(e, reply)
	}
	showReport := e.say
	if len(reply.Series) > 0 {
		showReport = e.notice
		times, values := make([]int64, len(reply.Series)), make([]float64, len(reply.Series))
		for i, r := range reply.Series {
			times[i], values[i] = r.Time.UnixNano(), r.Value
		}
		if err := export.WritePlain(e.stdout, times, values); err != nil {
			return err
		}
	}
	if len(reply.Report) == 0 {
		return nil
	}
	report, err := json.MarshalIndent(reply.Report, "", "  ")
	showReport("%s", report)
	return err
}
