package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/panel"
	"github.com/sensegraph/sensegraph/server/reference"
)

const labelsHelp = `LABELS.csv has the columns file, column and property. Paths are absolute or relative to it.
It may also have network, unit, name (what the column was really called) and station (for files that hold several).`

// labelledRun holds what train and evaluate share.
type labelledRun struct {
	file               app.FileOptions
	networks, together []string
	method             string
	settings           []string
}

func (l *labelledRun) addFlags(cmd *cobra.Command) {
	addFlags(cmd, &l.file, "file")
	cmd.Flags().StringSliceVar(&l.networks, "network", nil, "use only the labels of these `networks`")
	cmd.Flags().StringArrayVar(&l.together, "together", nil, "count the networks `A,B` as one, because they share weather (repeatable)")
	cmd.Flags().StringArrayVar(&l.settings, "set", nil, "give an analyzer a setting, as `ANALYZER.NAME=VALUE` (repeatable)")
}

func (e *env) showSteps(stage string, done, total int) {
	e.progress.show(fmt.Sprintf("%s: %d of %d", stage, done, total))
}

// withLabels loads the labelled streams and hands them over with a panel of the chosen analyzers.
func (e *env) withLabels(ctx context.Context, l *labelledRun, path string, run func(*panel.Panel, *panel.Labelled) error) error {
	all := panel.Builtin(reference.Builtin())
	defer all.Close()
	chosen, err := all.Choose(l.method, l.settings)
	if err != nil {
		return err
	}
	opt := panel.LabelOptions{Input: l.file.Input(), Property: app.PropertyName, Networks: l.networks, Together: l.together}
	set, err := panel.LoadLabels(ctx, path, opt, e.showSteps)
	if err != nil {
		return err
	}
	for _, note := range set.Notes {
		e.notice("%s", note)
	}
	return run(chosen, set)
}

func (e *env) trainCommand() *cobra.Command {
	var l labelledRun
	var output string
	cmd := &cobra.Command{
		Use:   "train LABELS.csv --output MODEL",
		Short: "Build a reference model from labelled streams",
		Long: "Build a reference model for the --model flag of identify and serve. It holds learned figures, and no readings.\n\n" +
			labelsHelp,
		Example: "  sensegraph train labels.csv --output ours.model",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return e.withLabels(cmd.Context(), &l, args[0], func(p *panel.Panel, set *panel.Labelled) error {
				model, err := p.Train(cmd.Context(), set, e.showSteps)
				if err == nil {
					err = model.Save(output)
				}
				switch {
				case err != nil:
					return err
				case e.json:
					return printJSON(e, model.Training())
				}
				e.say("%s: trained on %s", output, count(set.Len(), "stream"))
				return nil
			})
		},
	}
	l.addFlags(cmd)
	cmd.Flags().StringVarP(&output, "output", "o", "", "model `file` to write")
	_ = cmd.MarkFlagRequired("output")
	return cmd
}

func (e *env) evaluateCommand() *cobra.Command {
	var l labelledRun
	var opt panel.EvaluateOptions
	cmd := &cobra.Command{
		Use:   "evaluate LABELS.csv",
		Short: "Cross-validate identification on labelled streams",
		Long: `Judge each labelled stream with a model that was trained without it (--by series) or without its whole
network (--by network). Only values are used, unless --names is given.

` + labelsHelp,
		Example: `  sensegraph evaluate labels.csv
  sensegraph evaluate labels.csv --network met_eireann --method slope`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return e.withLabels(cmd.Context(), &l, args[0], func(p *panel.Panel, set *panel.Labelled) error {
				result, err := p.Evaluate(cmd.Context(), set, opt, e.showSteps)
				switch {
				case err != nil:
					return err
				case e.json:
					return printJSON(e, result)
				}
				return e.printEvaluation(result)
			})
		},
	}
	l.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&l.method, "method", panel.Combined, "analyzers to ask, with commas between them; slope or sax alone is that method as published")
	flags.StringVar(&opt.By, "by", "", "hold out by network or by series (default: network, if the labels name several)")
	flags.IntVar(&opt.Folds, "folds", 5, "how many models to train")
	flags.BoolVar(&opt.Names, "names", false, "let the analyzers see each stream's name")
	flags.IntSliceVar(&opt.Days, "days", []int{1, 2, 4, 7, 14, 30}, "also judge each stream from its first so many `days`")
	return cmd
}

func (e *env) printEvaluation(r *panel.Evaluation) (err error) {
	share := func(v float64) string { return strconv.FormatFloat(v, 'f', 3, 64) }
	table := func(header string, rows [][]any) {
		if len(rows) > 0 && err == nil {
			e.say("")
			err = printRows(e, rows, header, func(row []any) []any { return row })
		}
	}
	scores := func(days any, s panel.Scores) []any {
		return []any{days, share(s.Accuracy), share(s.MacroF1), share(s.Kind), share(s.Stated), share(s.Right)}
	}
	e.say("%s in %s, held out by %s: accuracy %s", count(r.Streams, "stream"), count(r.Folds, "fold"), r.By, share(r.Accuracy))
	if r.By == "network" {
		e.say("Each pair of network and property weighs the same.")
	}
	e.say("Of a stream's five nearest, %s have its property.", share(r.Neighbours))

	var days, analyzers, classes, matrix [][]any
	for _, d := range r.Days {
		days = append(days, scores(d.Days, d.Scores))
	}
	table("DAYS\tACCURACY\tMACRO-F1\tKIND\tSTATED\tRIGHT WHEN STATED", append(days, scores("all", r.Scores)))
	for _, a := range r.Analyzers {
		analyzers = append(analyzers, []any{a.Analyzer, share(a.Alone), share(a.Without)})
	}
	table("ANALYZER\tACCURACY ALONE\tWITHOUT IT", analyzers)

	properties := slices.Sorted(maps.Keys(r.Confusion))
	header := []string{"TRUE \\ BEST"}
	for i, c := range r.Classes {
		classes = append(classes, []any{i + 1, c.Property, c.Streams, c.Networks, share(c.Precision), share(c.Recall), share(c.F1)})
		header = append(header, strconv.Itoa(i+1))
		row, other := []any{i + 1}, c.Streams
		for _, best := range properties {
			n := r.Confusion[c.Property][best]
			row, other = append(row, dotIfZero(n)), other-n
		}
		matrix = append(matrix, append(row, dotIfZero(other)))
	}
	table("#\tPROPERTY\tSTREAMS\tNETWORKS\tPRECISION\tRECALL\tF1", classes)
	table(strings.Join(append(header, "OTHER"), "\t"), matrix)
	return err
}

func dotIfZero(n int) string {
	if n == 0 {
		return "."
	}
	return strconv.Itoa(n)
}
