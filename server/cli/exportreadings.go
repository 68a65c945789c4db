package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/params"
)

func (e *env) exportReadingsCommand() *cobra.Command {
	var query app.ReadingsQuery
	var output string
	cmd := &cobra.Command{
		Use:   "export [STREAM...]",
		Short: "Write readings as one table, or as SOSA observations",
		Long: `Write the readings of the streams named, or of all that the filters select.
The format follows --format or the file's name, and a name that ends in .gz is compressed.

With --every, rain is summed, directions get a circular mean, and the rest a plain mean.`,
		Example: `  sensegraph streams export roof/temp roof/rain --every day --timezone Europe/Berlin > days.csv
  sensegraph streams export --kind temperature --unit degF --from 2024-01-01
  sensegraph streams export --station roof --output roof.ttl`,
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			query.Stream = args
			if f, ok := formats.ByFile(output); ok && query.Format == "" {
				query.Format = f.Name
			}
			if e.json && query.Format == "" {
				return errors.New("readings are not written as JSON Lines: leave --json off for CSV, or give --format jsonld")
			}
			return e.download(ctx, c, request{method: "GET", path: "/api/v1/readings", query: params.Encode(query)}, output, 0o666)
		}),
	}
	addFlags(cmd, &query, "stream")
	cmd.Flags().Lookup("from").Usage = "first time to write"
	cmd.Flags().Lookup("to").Usage = "last time to write; a date means to the end of that day"
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `file` (default standard output)")
	return cmd
}
