package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/input"
)

func (e *env) labelCommand() *cobra.Command {
	var from string
	var remove, later bool
	cmd := &cobra.Command{
		Use:   "label STREAM [PROPERTY]",
		Short: "Confirm or correct what a stream measures",
		Long: `Say what a stream measures, as a CF standard name. With no PROPERTY, confirm its best candidate.
A label always wins. Labelled streams become references, and the others are judged again.

A CSV file needs a "property" column, and either "stream", or "column" with "station" or "file".`,
		Example: `  sensegraph streams label roof/c3 air_temperature
  sensegraph streams label --from labels.csv`,
		Args: cobra.MaximumNArgs(2),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			var labels []app.Label
			var err error
			switch {
			case from != "" && len(args) == 0 && !remove:
				labels, err = e.readLabels(from)
			case from == "" && len(args) == 1:
				labels = []app.Label{{Stream: args[0], Confirm: !remove}}
			case from == "" && len(args) == 2 && !remove:
				labels = []app.Label{{Stream: args[0], Property: args[1]}}
			default:
				err = errors.New("give STREAM PROPERTY, or STREAM alone, or STREAM --remove, or --from FILE")
			}
			var before api.Labels
			if err == nil {
				err = c.post(ctx, "/api/v1/labels", nil, api.Labels{Labels: labels}, &before)
			}
			if err != nil {
				return err
			}
			if later {
				e.notice("saved for %s", count(len(before.Labels), "stream"))
				return nil
			}
			if _, err := e.analyze(ctx, c, api.AnalyzeRequest{}); err != nil {
				return err
			}
			var ids []string
			for _, l := range before.Labels {
				ids = append(ids, l.Stream)
			}
			return e.printEdited(ctx, c, ids...)
		}),
	}
	cmd.Flags().StringVar(&from, "from", "", "read the labels from this CSV `file`")
	cmd.Flags().BoolVar(&remove, "remove", false, "take the label away")
	cmd.Flags().BoolVar(&later, "no-analyze", false, "do not wait for the other streams to be judged again")
	return cmd
}

func (e *env) readLabels(path string) (labels []app.Label, err error) {
	file, err := e.open(path, "reading")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	rows, err := input.Records(file, "property")
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for _, row := range rows {
		l := app.Label{Stream: cmp.Or(row.Get("stream"), row.Get("id")), Property: row.Get("property"), Place: fmt.Sprintf("%s line %d", path, row.Line)}
		switch {
		case l.Property == "":
			continue // a row that is not filled in yet
		case l.Stream != "":
		case row.Get("column") != "" && row.Get("file") != "":
			l.File, l.Column = filepath.ToSlash(row.Get("file")), row.Get("column")
		case row.Get("column") != "" && row.Get("station") != "":
			l.Stream = row.Get("station") + "/" + row.Get("column")
		default:
			return nil, fmt.Errorf("%s: no stream is named: give stream, or column with station or file", l.Place)
		}
		labels = append(labels, l)
	}
	if len(labels) == 0 {
		return nil, fmt.Errorf("%s holds no labels", path)
	}
	return labels, nil
}
