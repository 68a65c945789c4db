package cli

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/demo"
	"github.com/sensegraph/sensegraph/server/params"
)

func (e *env) demoCommand() *cobra.Command {
	opt := serveOptions{Listen: defaultListen, PublicRead: true, LogLevel: "warn", prepare: e.loadDemo}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Analyze a bundled sample and serve it",
		Long: `Load four months of weather at New York's three airports, in columns called c1 to c9, work out what each
measures, and serve the result for anyone on this machine to read. Nothing is kept unless --data is given.

The sample is from Hadley Wickham's nycflights13 (CC0). The built-in model has never seen it.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if host, _, _ := net.SplitHostPort(opt.Listen); !api.IsLoopback(host) {
				return errors.New("the demo is open to readers, so it listens only on loopback: use `serve` for other addresses")
			}
			if e.store = ""; !e.dataByFlag {
				if e.data, err = os.MkdirTemp("", "sensegraph-demo-"); err != nil {
					return err
				}
				defer os.RemoveAll(e.data)
			}
			return e.serve(cmd.Context(), opt)
		},
	}
	cmd.Flags().StringVar(&opt.Listen, "listen", opt.Listen, "address to serve on")
	return cmd
}

func (e *env) loadDemo(ctx context.Context, c *client) error {
	var ids []string
	for _, station := range demo.Stations {
		file, err := demo.Sample.Open("sample/" + station + ".csv.gz")
		if err != nil {
			return err
		}
		var report app.Ingested
		opt := app.IngestOptions{FileOptions: app.FileOptions{File: station + ".csv.gz"}, Station: station}
		if err := c.post(ctx, "/api/v1/ingest", params.Encode(opt), file, &report); err != nil {
			return err
		}
		for _, s := range report.Streams {
			ids = append(ids, s.ID)
		}
	}
	analyzed, err := e.analyze(ctx, c, api.AnalyzeRequest{Streams: ids})
	if err != nil {
		return err
	}
	type row struct {
		app.Stream
		Similar []string `json:"similar"`
	}
	var rows []row
	for _, s := range analyzed.Results {
		var similar []app.Neighbour
		if err := c.get(ctx, streamPath(s.ID)+"/similar", params.Encode(app.SimilarOptions{Limit: 2}), &similar); err != nil {
			return err
		}
		r := row{Stream: s}
		for _, n := range similar {
			r.Similar = append(r.Similar, n.Name())
		}
		rows = append(rows, r)
	}
	return printRows(e, rows, "STREAM\tMEASURES\tUNIT\tCONFIDENCE\tMOST SIMILAR", func(r row) []any {
		return []any{r.Name(), measures(r.Stream), unitOf(r.Stream), confidence(r.Stream), strings.Join(r.Similar, ", ")}
	})
}
