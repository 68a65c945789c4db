package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/internal/headroom"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/input"
	"github.com/sensegraph/sensegraph/server/panel"
	"github.com/sensegraph/sensegraph/server/params"
	"github.com/sensegraph/sensegraph/server/reference"
)

// identifier identifies one file, in this process or through a store.
type identifier func(ctx context.Context, r io.Reader, opt app.IdentifyOptions) (*panel.Identified, error)

func (e *env) identifyCommand() *cobra.Command {
	var opt app.IdentifyOptions
	var modelPath string
	var placedByFlag bool
	cmd := &cobra.Command{
		Use:   "identify FILE|DIR...",
		Short: "Say what each column of a file measures, and store nothing",
		Long: `Say what each column measures, in which unit, and why. A guess has a question mark, and an inferred unit
is in brackets. A folder is searched for sensor files, and "-" is standard input.

It needs no store. Given --data, --store or --server, it uses that store's labels and plugins too.`,
		Example: `  sensegraph identify logger.csv
  sensegraph identify --values-only --json ./loggers
  sensegraph identify --model ours.model logger.csv`,
		Args: cobra.MinimumNArgs(1),
		// A store that is only named in the environment or the settings file is not used.
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error {
			if placedByFlag = e.data != "" || e.store != "" || e.server != ""; !placedByFlag {
				return nil
			}
			return e.configure(cmd)
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			if placedByFlag {
				if modelPath != "" {
					return errors.New("--model cannot go with a store, which has a model of its own")
				}
				return e.withStore(func(ctx context.Context, c *client, args []string) error {
					return e.identifyAll(ctx, args, opt, func(ctx context.Context, r io.Reader, opt app.IdentifyOptions) (*panel.Identified, error) {
						result := &panel.Identified{}
						return result, c.post(ctx, "/api/v1/identify", params.Encode(opt), r, result)
					})
				})(cmd, args)
			}
			headroom.Keep()
			model, err := loadModel(modelPath)
			if err != nil {
				return err
			}
			all := panel.Builtin(model)
			defer all.Close()
			chosen, err := all.Choose(opt.Method, nil)
			if err != nil {
				return err
			}
			chosen.Start(cmd.Context())
			return e.identifyAll(cmd.Context(), args, opt, func(ctx context.Context, r io.Reader, opt app.IdentifyOptions) (*panel.Identified, error) {
				return chosen.Identify(ctx, r, opt.Panel())
			})
		},
	}
	addFlags(cmd, &opt, "file")
	cmd.Flags().StringVar(&modelPath, "model", "", "reference model `file` from the train command (default: the built-in one)")
	return cmd
}

func loadModel(path string) (*reference.Model, error) {
	if path == "" {
		return reference.Builtin(), nil
	}
	return reference.Load(path)
}

// identifyAll works on a few files at a time, prints them in the order given, and goes on past a bad one.
func (e *env) identifyAll(ctx context.Context, args []string, opt app.IdentifyOptions, identify identifier) error {
	files, err := e.findFiles(args)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type outcome struct {
		result *panel.Identified
		err    error
	}
	var started []chan outcome
	var read, failed int
	for i, file := range files {
		for n := len(started); n < min(i+runtime.GOMAXPROCS(0)+2, len(files)); n++ {
			done := make(chan outcome, 1)
			started = append(started, done)
			go func() {
				result, err := e.identify(ctx, files[n].path, fmt.Sprintf("[%d/%d] reading", n+1, len(files)), opt, identify)
				done <- outcome{result, err}
			}()
		}
		switch o := <-started[i]; {
		case ctx.Err() != nil:
			return ctx.Err()
		case file.found && (errors.Is(o.err, input.ErrNotReadings) || hasCode(o.err, "not_readings")):
			e.notice("%s: passed over, as it holds no sensor readings", file.path)
		case o.err != nil && len(files) == 1:
			return o.err
		case o.err != nil:
			failed++
			e.notice("%v", o.err)
		default:
			if err := e.printIdentified(o.result, len(files) > 1, read == 0); err != nil {
				return err
			}
			read++
		}
	}
	switch {
	case failed > 0:
		return fmt.Errorf("%d of %s could not be identified", failed, count(failed+read, "file"))
	case read == 0:
		return errors.New("no sensor files were found")
	}
	return nil
}

func (e *env) identify(ctx context.Context, path, doing string, opt app.IdentifyOptions, identify identifier) (*panel.Identified, error) {
	file, err := e.open(path, doing)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	opt.File = path
	result, err := identify(ctx, file, opt)
	if err != nil && !strings.Contains(err.Error(), path) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return result, err
}

func (e *env) printIdentified(r *panel.Identified, several, first bool) error {
	for _, assumption := range r.Assumptions {
		e.notice("%s: %s", r.File, assumption)
	}
	for _, p := range r.Problems {
		e.notice("%s: line %d: %s", r.File, p.Line, p.Message)
	}
	if r.Refused > 0 {
		e.notice("%s: %s refused", r.File, count(r.Refused, "reading"))
	}
	if several && !e.json {
		if !first {
			e.say("")
		}
		e.say("%s", r.File)
	}
	stations := len(r.Streams) > 0 && r.Streams[0].Station != r.Streams[len(r.Streams)-1].Station
	return printRows(e, r.Streams, "COLUMN\tMEASURES\tUNIT\tCONFIDENCE\tREADINGS\tWHY", func(a panel.Answer) []any {
		s := app.Stream{Property: a.Property, Kind: a.Kind, Candidates: a.Candidates, Unit: a.Unit, InferredUnit: a.InferredUnit}
		if stations {
			a.Column = a.Station + "/" + a.Column
		}
		why := "-"
		if s.Best() != "" && len(a.Candidates) > 0 && len(a.Candidates[0].Reasons) > 0 {
			reasons := a.Candidates[0].Reasons
			why = strings.Join(reasons[:min(len(reasons), 3)], "; ")
		}
		return []any{a.Column, measures(s), unitOf(s), confidence(s), a.Points, why}
	})
}
