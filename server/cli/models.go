package cli

import (
	"context"
	"encoding/json"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sensegraph/sensegraph/plugins/markov"
	"github.com/sensegraph/sensegraph/plugins/sampling"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
	"github.com/sensegraph/sensegraph/server/api"
)

// actionCall makes one call of a command's action. The action's readings go to csv, unless that is nil.
type actionCall func(csv io.Writer, report any) error

// actionCommand makes cmd run a built-in analyzer's action on a file or on stored streams.
// Each of the action's parameters becomes a flag.
func (e *env) actionCommand(cmd *cobra.Command, plugin sdk.Plugin, run func(call actionCall) error) *cobra.Command {
	var query api.ActionQuery
	action := plugin.Actions[slices.IndexFunc(plugin.Actions, func(a sdk.Action) bool { return a.Name == cmd.Name() })]
	for _, p := range action.Params {
		if p.Default == "false" {
			cmd.Flags().Bool(p.Name, false, p.Description)
		} else {
			cmd.Flags().String(p.Name, p.Default, p.Description)
		}
	}
	addFlags(cmd, &query, "stream", "param", "file")
	cmd.RunE = e.withStoreOrScratch(func(ctx context.Context, c *client, args []string) error {
		// Naming several columns or streams says that they belong together.
		if pool := cmd.Flags().Lookup("pool"); pool != nil && (len(query.Column) > 1 || len(args) > 1 && !slices.ContainsFunc(args, isFile)) {
			query.Param = append(query.Param, "pool=true")
		}
		cmd.Flags().Visit(func(f *pflag.Flag) {
			if slices.ContainsFunc(action.Params, func(p sdk.Param) bool { return p.Name == f.Name }) {
				query.Param = append(query.Param, f.Name+"="+f.Value.String())
			}
		})
		r, body, err := e.actionRequest(plugin.Name, action.Name, query, args...)
		if err != nil {
			return err
		}
		defer body.Close()
		return run(func(csv io.Writer, report any) error { return e.callAction(ctx, c, r, csv, report) })
	})
	return cmd
}

func (e *env) callAction(ctx context.Context, c *client, r request, csv io.Writer, report any) error {
	var reply api.ActionReply
	if csv == nil || e.json {
		if err := c.call(ctx, r, &reply); err != nil {
			return err
		}
		if err := printJSON(e, reply.Series...); err != nil {
			return err
		}
	} else {
		r.accept = "text/csv"
		response, err := c.open(ctx, r)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if _, err := io.CopyBuffer(csv, response.Body, make([]byte, 256<<10)); err != nil {
			return err
		}
		reply.Report = json.RawMessage(response.Header.Get(api.ReportHeader))
	}
	return json.Unmarshal(reply.Report, report)
}

func (e *env) generateCommand() *cobra.Command {
	return e.actionCommand(&cobra.Command{
		Use:   "generate FILE|STREAM...",
		Short: "Make synthetic readings that behave like real ones",
		Long:  "Learns how a stream moves over its period, and writes new periods as time,value CSV.",
		Example: `  sensegraph generate room.csv --periods 30 --seed 7
  sensegraph generate logger.csv --column AirTC --period 24h --step 10m --periods 36 --independent`,
		Args: cobra.MinimumNArgs(1),
	}, markov.Plugin(), func(call actionCall) error {
		var made markov.Generated
		if err := call(e.stdout, &made); err != nil {
			return err
		}
		e.notice("made %s, every %v; rhythm: %s", count(made.Readings, "reading"), series.Span(int64(made.StepSeconds*1e9)), made.Rhythm)
		return nil
	})
}

func (e *env) samplingCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "sampling", Short: "Find how seldom a sensor may sample and still catch its peaks"}
	add := func(name, short, flags string, run func(actionCall) error) {
		cmd.AddCommand(e.actionCommand(&cobra.Command{
			Use: name + " FILE|STREAM", Short: short, Example: "  sensegraph sampling " + name + " gauge.csv" + flags, Args: cobra.ExactArgs(1),
		}, sampling.Plugin(), run))
	}
	add("advise", "Say whether a stream can be sampled less often", "", func(call actionCall) error {
		return printReport(e, call, func(a sampling.Advice) { e.say("%s", a.Advice) })
	})
	add("replay", "Write the readings that a policy would have taken", " --train-until 2024-01-01", func(call actionCall) error {
		var r sampling.Replayed
		if err := call(e.stdout, &r); err != nil {
			return err
		}
		e.notice("saved %.1f%% of %s; missed %.1f%% of the rise on average over %s",
			100*r.Saved, count(r.Readings, "reading"), 100*r.PeakError, count(r.Peaks, "flood peak"))
		if p := r.Policy; p != nil && p.MaxSleepSeconds == p.StepSeconds {
			e.notice("this stream cannot safely be slowed, so the policy is full rate")
		}
		return nil
	})
	add("export", "Write the advised policy as a C header, or with --json as numbers", " > sampling.h", func(call actionCall) error {
		return printReport(e, call, func(x sampling.Export) {
			e.say("%s", x.Header)
			e.notice("%s", x.Advice.Advice)
		})
	})
	add("forecast", "Test the SVR forecast of 6-hour means", " --search", func(call actionCall) error {
		return printReport(e, call, func(f sampling.ForecastTest) {
			e.say("C=%g ν=%g γ=%g: RMSE %g over %s, against %g for taking the last mean",
				f.Params.C, f.Params.Nu, f.Params.Gamma, f.SVR, count(f.Windows, "window"), f.Persistence)
		})
	})
	return cmd
}

// printReport prints an action's report as JSON if asked to, and otherwise has plain say it.
func printReport[T any](e *env, call actionCall, plain func(T)) error {
	var report T
	if err := call(nil, &report); err != nil {
		return err
	}
	if e.json {
		return printJSON(e, report)
	}
	plain(report)
	return nil
}
