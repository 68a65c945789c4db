package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/params"
)

func (e *env) streamsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "streams",
		Short: "List, examine and look after stored streams",
		Long:  "Work with stored streams. A STREAM is its id, the start of its id, its IRI, or STATION/COLUMN.",
	}
	cmd.AddCommand(
		e.listCommand(),
		e.showCommand(),
		e.similarCommand(),
		e.labelCommand(),
		e.tagCommand(),
		e.linkCommand(),
		e.maskCommand(),
		e.mergeCommand(),
		e.exportReadingsCommand(),
		e.deleteCommand(),
	)
	for _, sub := range cmd.Commands() {
		if strings.Contains(sub.Use, "STREAM") {
			sub.ValidArgsFunction = e.completeStreams
		}
	}
	return cmd
}

func (e *env) completeStreams(cmd *cobra.Command, _ []string, typed string) (names []string, _ cobra.ShellCompDirective) {
	if e.configure(cmd) != nil || e.server == "" && !isFile(e.dataDir()) {
		return nil, cobra.ShellCompDirectiveDefault
	}
	_ = e.withStore(func(ctx context.Context, c *client, _ []string) error {
		var list app.Streams
		err := c.get(ctx, "/api/v1/streams", nil, &list)
		for _, s := range list.Streams {
			if strings.HasPrefix(s.Name(), typed) {
				names = append(names, printable(s.Name(), "")+"\t"+measures(s))
			}
		}
		return err
	})(cmd, nil)
	return names, cobra.ShellCompDirectiveDefault
}

func (e *env) listCommand() *cobra.Command {
	var query api.ListQuery
	cmd := &cobra.Command{
		Use:   "list [WORDS...]",
		Short: "List streams, or search them by meaning",
		Example: `  sensegraph streams list rain
  sensegraph streams list --kind temperature --bbox 5.9,45.8,10.5,47.8 --from 2024-01-01
  sensegraph streams list --unsure --sort confidence`,
		RunE: func(cmd *cobra.Command, args []string) error {
			query.Search = strings.Join(args, " ")
			// The store is let go before anything is printed, since the list may be piped to commands that need it.
			var list app.Streams
			err := e.withStore(func(ctx context.Context, c *client, _ []string) error {
				return c.get(ctx, "/api/v1/streams", params.Encode(query), &list)
			})(cmd, args)
			if err != nil {
				return err
			}
			switch {
			case list.Total == 0 && params.Encode(query.Filter).Encode() == "":
				e.notice("no streams yet: add some with `sensegraph ingest FILE`")
			case list.Total == 0:
				e.notice("no stream matches")
			case len(list.Streams) < list.Total:
				e.notice("showing %d of %d", len(list.Streams), list.Total)
			}
			return e.printStreams(list.Streams)
		},
	}
	addFlags(cmd, &query, "search")
	return cmd
}

func (e *env) printStreams(streams []app.Stream) error {
	return printRows(e, streams, "ID\tSTREAM\tMEASURES\tUNIT\tCONFIDENCE\tREADINGS\tLAST", func(s app.Stream) []any {
		last := "-"
		if s.Last != nil {
			last = s.Last.Time.Format("2006-01-02 15:04")
		}
		return []any{s.ID, s.Name(), measures(s), unitOf(s), confidence(s), s.Points, last}
	})
}

// measures says what is known of a stream's property. A guess has a question mark.
func measures(s app.Stream) string {
	switch {
	case s.Property != nil:
		return *s.Property
	case s.Pending:
		return "(not analyzed yet)"
	case s.Best() == "":
		return "unknown"
	case s.Kind != nil:
		return fmt.Sprintf("%s: %s?", *s.Kind, s.Best())
	}
	return s.Best() + "?"
}

// unitOf puts an inferred unit in brackets.
func unitOf(s app.Stream) string {
	switch {
	case s.Unit != nil:
		return *s.Unit
	case s.InferredUnit != "":
		return "(" + s.InferredUnit + ")"
	}
	return "-"
}

func confidence(s app.Stream) string {
	switch {
	case s.Labelled:
		return "labelled"
	case len(s.Candidates) == 0:
		return "-"
	}
	return fmt.Sprintf("%.2f", s.Confidence())
}

func (e *env) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show STREAM",
		Short:   "Show a stream's verdict, with its reasons and each analyzer's findings",
		Example: "  sensegraph streams show roof/temp",
		Args:    cobra.ExactArgs(1),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			var d app.Detail
			if err := c.get(ctx, streamPath(args[0]), nil, &d); err != nil {
				return err
			}
			if e.json {
				return printJSON(e, d)
			}
			e.printDetail(d)
			return nil
		}),
	}
}

func (e *env) printDetail(d app.Detail) {
	field := func(name, value string) {
		if value != "" {
			e.say("%-12s%s", name, value)
		}
	}
	span := func(from, to time.Time) string {
		end := func(t time.Time, open string) string {
			if t.IsZero() {
				return open
			}
			return t.Format(time.RFC3339)
		}
		return end(from, "the start") + " to " + end(to, "the end")
	}
	field("Stream", d.Name())
	field("ID", d.ID)
	field("IRI", d.IRI)
	field("File", d.File)
	field("Described", d.Description)
	if d.First != nil {
		field("Readings", fmt.Sprintf("%d, from %s", d.Points, span(d.First.Time, d.Last.Time)))
	}
	field("Measures", measures(d.Stream))
	field("Confidence", confidence(d.Stream))
	field("Unit", unitOf(d.Stream))
	field("Tags", strings.Join(d.Tags, ", "))
	field("Upstream", strings.Join(d.Upstream, ", "))
	for _, m := range d.Masks {
		hidden := span(m.From, m.To)
		if m.Value != nil {
			hidden = fmt.Sprintf("readings of %v from %s", *m.Value, hidden)
		}
		field("Mask", fmt.Sprintf("%s: %s: %s", m.ID, hidden, m.Reason))
	}
	for _, o := range d.Offers {
		field("Offered", fmt.Sprintf("%s, as on %s (%.2f)", cmp.Or(o.Label, "tag "+o.Tag), o.From, o.Weight))
	}
	if len(d.Candidates) > 0 {
		e.say("\nCandidates")
	}
	for _, c := range d.Candidates {
		e.say("  %.2f  %s", c.Confidence, c.Property)
		for _, reason := range c.Reasons {
			e.say("          %s", reason)
		}
	}
	for _, f := range d.Findings {
		e.say("\n%s %s, on %s over %.4g days", f.Analyzer, f.Version, count(f.Readings, "reading"), f.Days)
		field("  note", f.Note)
		field("  failed", f.Error)
		for _, c := range f.Candidates[:min(len(f.Candidates), 3)] {
			field("  suggests", fmt.Sprintf("%s (%.2f)", c.Property, c.Confidence))
		}
		for _, p := range f.Periods[:min(len(f.Periods), 10)] {
			field("  "+p.Kind, span(p.From, p.To)+" "+p.Reason)
		}
		for _, figure := range app.Figures(f.Report) {
			e.say("  %s: %s", figure.Name, figure.Value)
		}
	}
}

func (e *env) similarCommand() *cobra.Command {
	var query api.SimilarFileQuery
	cmd := &cobra.Command{
		Use:   "similar STREAM|FILE",
		Short: "Find the stored streams most like a stream, or like each column of a file",
		Example: `  sensegraph streams similar roof/temp --other-stations
  sensegraph streams similar unknown.csv --method slope --limit 10`,
		Args: cobra.ExactArgs(1),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			type row struct {
				// To is the file's column.
				To string `json:"to,omitempty"`
				app.Neighbour
			}
			var rows []row
			header := "WEIGHT\tID\tSTREAM\tMEASURES"
			if isFile(args[0]) {
				file, err := e.open(args[0], "reading")
				if err != nil {
					return err
				}
				defer file.Close()
				var columns []app.ColumnMatches
				query.File, header = args[0], "COLUMN\t"+header
				if err := c.post(ctx, "/api/v1/similar", params.Encode(query), file, &columns); err != nil {
					return err
				}
				for _, column := range columns {
					for _, n := range column.Similar {
						rows = append(rows, row{column.Column, n})
					}
				}
			} else if err := c.get(ctx, streamPath(args[0])+"/similar", params.Encode(query.SimilarOptions), &rows); err != nil {
				return err
			}
			if len(rows) == 0 {
				e.notice("no similar streams: there are no others that fit, or this method has too little to go on")
			}
			return printRows(e, rows, header, func(r row) []any {
				cells := []any{r.To, fmt.Sprintf("%.3f", r.Weight), r.ID, r.Name(), measures(r.Stream)}
				return cells[len(cells)-strings.Count(header, "\t")-1:]
			})
		}),
	}
	addFlags(cmd, &query, "file")
	return cmd
}
