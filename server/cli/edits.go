package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/archive"
)

// printEdited waits for the analysis that an edit calls for, and prints the streams as they then stand.
func (e *env) printEdited(ctx context.Context, c *client, refs ...string) error {
	analyzed, err := e.analyze(ctx, c, api.AnalyzeRequest{Streams: refs})
	if err != nil {
		return err
	}
	return e.printStreams(analyzed.Results)
}

func (e *env) amend(ctx context.Context, c *client, path, stream string, items []string, remove bool) error {
	req := api.Amend{Streams: []string{stream}, Add: items}
	if remove {
		req.Add, req.Remove = nil, items
	}
	if err := c.post(ctx, path, nil, req, nil); err != nil {
		return err
	}
	return e.printEdited(ctx, c, stream)
}

func (e *env) tagCommand() *cobra.Command {
	var remove bool
	cmd := &cobra.Command{
		Use:     "tag STREAM TAG...",
		Short:   "Put tags on a stream, or take them off",
		Example: "  sensegraph streams tag roof/temp outdoor 'north side'",
		Args:    cobra.MinimumNArgs(2),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			return e.amend(ctx, c, "/api/v1/tags", args[0], args[1:], remove)
		}),
	}
	cmd.Flags().BoolVar(&remove, "remove", false, "take the tags off")
	return cmd
}

func (e *env) linkCommand() *cobra.Command {
	var upstream []string
	var remove bool
	cmd := &cobra.Command{
		Use:     "link STREAM --upstream STREAM",
		Short:   "Say that a gauge lies upstream of another, so that it can wake it",
		Example: "  sensegraph streams link town/level --upstream weir/level",
		Args:    cobra.ExactArgs(1),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			return e.amend(ctx, c, "/api/v1/upstream", args[0], upstream, remove)
		}),
	}
	cmd.Flags().StringArrayVar(&upstream, "upstream", nil, "the upstream gauge's `stream` (repeatable)")
	cmd.Flags().BoolVar(&remove, "remove", false, "take the link away")
	_ = cmd.MarkFlagRequired("upstream")
	return cmd
}

func (e *env) maskCommand() *cobra.Command {
	var req app.MaskRequest
	var undo string
	cmd := &cobra.Command{
		Use:   "mask STREAM",
		Short: "Hide a bad period from analysis, or undo that",
		Long:  "Leave a period out of counts, analysis and exports. The readings stay as they are, and `streams show` lists the masks.",
		Example: `  sensegraph streams mask roof/temp --from 2024-03-01 --to 2024-03-04T12:00Z --reason 'sensor in the workshop'
  sensegraph streams mask roof/temp --undo MASK`,
		Args: cobra.ExactArgs(1),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			call := request{method: "POST", path: streamPath(args[0]) + "/masks", body: req}
			if undo != "" && req != (app.MaskRequest{}) {
				return errors.New("--undo takes a whole mask away, so it goes with no period or reason")
			} else if undo != "" {
				call = request{method: "DELETE", path: call.path + "/" + url.PathEscape(undo)}
			}
			var stream app.Stream
			if err := c.call(ctx, call, &stream); err != nil {
				return err
			}
			if undo == "" {
				e.notice("to undo: sensegraph streams mask %s --undo %s", stream.ID, stream.Masks[len(stream.Masks)-1].ID)
			}
			return e.printEdited(ctx, c, stream.ID)
		}),
	}
	addFlags(cmd, &req)
	cmd.Flags().StringVar(&undo, "undo", "", "take away the mask with this `id`")
	return cmd
}

func (e *env) mergeCommand() *cobra.Command {
	var req api.MergeRequest
	cmd := &cobra.Command{
		Use:   "merge STREAM OTHER",
		Short: "Move another stream's readings into a stream",
		Long: `Move OTHER's readings into STREAM, which also takes what later arrives from OTHER's source.
Where both have a reading at one time they must agree, so that none is lost.`,
		Example: "  sensegraph streams merge roof/temp roof-2024/temp\n  sensegraph streams merge --stations roof roof-2024",
		Args:    cobra.ExactArgs(2),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			var report archive.Report
			req.Into, req.From = args[0], args[1]
			if err := c.post(ctx, "/api/v1/merge", nil, req, &report); err != nil {
				return err
			}
			e.notice("%s moved, %s repeated, %s conflicting", count(report.Added, "reading"), humanize.Comma(report.Repeated), humanize.Comma(report.Conflicting))
			var ids []string
			for _, s := range report.Streams {
				ids = append(ids, s.ID)
			}
			return e.printEdited(ctx, c, ids...)
		}),
	}
	cmd.Flags().BoolVar(&req.DropConflicts, "drop-conflicts", false, "where the two differ at one time, keep STREAM's reading and lose OTHER's")
	cmd.Flags().BoolVar(&req.Stations, "stations", false, "the arguments are stations: merge their streams by column name")
	return cmd
}

func (e *env) deleteCommand() *cobra.Command {
	var station string
	cmd := &cobra.Command{
		Use:     "delete STREAM...",
		Short:   "Delete streams with their readings and triples",
		Example: "  sensegraph streams delete roof/battery\n  sensegraph streams delete --station roof",
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			if station != "" {
				var list app.Streams
				if err := c.get(ctx, "/api/v1/streams", url.Values{"station": {station}}, &list); err != nil {
					return err
				}
				if list.Total == 0 {
					return fmt.Errorf("no station is called %q", station)
				}
				for _, s := range list.Streams {
					if s.StationID != list.Streams[0].StationID {
						return errors.New("several stations have that name: give one's station_id from `streams list --json`")
					}
					args = append(args, s.ID)
				}
			}
			if len(args) == 0 {
				return errors.New("name the streams to delete, or a --station")
			}
			var deleted api.Deletion
			if err := c.post(ctx, "/api/v1/delete", nil, api.Deletion{Streams: args}, &deleted); err != nil {
				return err
			}
			if e.json {
				return printJSON(e, deleted)
			}
			e.say("deleted %s", count(len(deleted.Streams), "stream"))
			return nil
		}),
	}
	cmd.Flags().StringVar(&station, "station", "", "delete all the streams of this station")
	return cmd
}
