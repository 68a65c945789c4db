package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/params"
)

func (e *env) exportReadingsCommand() *cobra.Command {
	var query app.ReadingsQuery
	cmd := &cobra.Command{
		Use:   "export [STREAM...]",
		Short: "Write readings as one table, or as SOSA observations",
		Long: `Write the readings of the streams named, or of all that the filters select, to standard output.

With --every, rain is summed, directions get a circular mean, and the rest a plain mean.`,
		Example: `  sensegraph streams export roof/temp roof/rain --every day --timezone Europe/Berlin > days.csv
  sensegraph streams export --kind temperature --unit degF --from 2024-01-01
  sensegraph streams export --station roof --format sosa > roof.ttl`,
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			query.Stream = args
			return c.copy(ctx, request{method: "GET", path: "/api/v1/readings", query: params.Encode(query)}, e.stdout)
		}),
	}
	addFlags(cmd, &query, "stream")
	return cmd
}
