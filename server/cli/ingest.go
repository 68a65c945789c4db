package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/params"
)

func (e *env) ingestCommand() *cobra.Command {
	var opt app.IngestOptions
	var later bool
	cmd := &cobra.Command{
		Use:   "ingest FILE|DIR...",
		Short: "Store logger files, analyze them and report",
		Long: `Store the readings of each file, whole or not at all, and work out what each stream measures.
A folder is searched for sensor files, and "-" is standard input. Ingesting a file twice changes nothing.`,
		Example: `  sensegraph ingest ./loggers
  sensegraph ingest --station roof --timezone Europe/Berlin --dry-run march.csv`,
		Args: cobra.MinimumNArgs(1),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			files, err := e.findFiles(args)
			if err != nil {
				return err
			}
			ids, failed := e.ingestAll(ctx, c, files, opt)
			if len(ids) == 0 || later || opt.DryRun || ctx.Err() != nil {
				return failed
			}
			analyzed, err := e.analyze(ctx, c, api.AnalyzeRequest{Streams: ids})
			if err == nil && !e.json {
				e.say("")
				err = e.printStreams(analyzed.Results)
			}
			return errors.Join(failed, err)
		}),
	}
	addFlags(cmd, &opt, "file", "path")
	cmd.Flags().BoolVar(&later, "no-analyze", false, "store only; a server or the analyze command does the rest")
	return cmd
}

// source is a file to ingest. One that was found in a folder may turn out to be no sensor file.
type source struct {
	path  string
	found bool
}

func (e *env) findFiles(args []string) (files []source, err error) {
	store, _ := os.Stat(e.dataDir())
	for _, arg := range args {
		info, err := os.Stat(arg)
		if err != nil && arg != "-" {
			return nil, err
		}
		if arg == "-" || !info.IsDir() {
			files = append(files, source{path: arg})
			continue
		}
		// The trailing separator follows a link to a folder.
		root := arg + string(filepath.Separator)
		err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || path == root {
				return err
			}
			info, err := os.Stat(path)
			switch hidden := strings.HasPrefix(entry.Name(), "."); {
			case entry.IsDir() && (hidden || os.SameFile(info, store)):
				return fs.SkipDir
			case !hidden && (err != nil || info.Mode().IsRegular()):
				files = append(files, source{path, true})
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// ingestAll goes on past a bad file, and returns the IDs of the streams in the good ones.
func (e *env) ingestAll(ctx context.Context, c *client, files []source, opt app.IngestOptions) (ids []string, err error) {
	var stored int
	var failed []string
	for i, file := range files {
		report, err := e.ingest(ctx, c, file.path, fmt.Sprintf("[%d/%d] reading", i+1, len(files)), opt)
		switch {
		case ctx.Err() != nil:
			return ids, ctx.Err()
		case file.found && hasCode(err, "not_readings"):
			e.notice("%s: passed over, as it holds no sensor readings", file.path)
		case err != nil && len(files) == 1:
			return nil, err
		case err != nil:
			failed = append(failed, file.path)
			e.notice("%v", err)
		default:
			stored++
			for _, s := range report.Streams {
				ids = append(ids, s.ID)
			}
			if err := e.printIngested(report); err != nil {
				return ids, err
			}
		}
	}
	switch {
	case len(failed) > 0:
		// Their errors may have scrolled far out of sight.
		named := strings.Join(failed[:min(len(failed), 10)], "\n  ")
		if len(failed) > 10 {
			named += "\n  ..."
		}
		return ids, fmt.Errorf("%d of %s could not be read, and nothing of these was stored:\n  %s", len(failed), count(len(failed)+stored, "file"), named)
	case stored == 0:
		return nil, errors.New("no sensor files were found")
	}
	return ids, nil
}

func (e *env) ingest(ctx context.Context, c *client, path, doing string, opt app.IngestOptions) (*app.Ingested, error) {
	file, err := e.open(path, doing)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	opt.File = "stdin"
	if path != "-" {
		opt.File = path
		// A pipe has a path that says nothing of what comes through it.
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && !strings.HasPrefix(path, "/dev/") {
			opt.Path, _ = filepath.Abs(path)
		}
	}
	var report app.Ingested
	if err := c.post(ctx, "/api/v1/ingest", params.Encode(opt), file, &report); err != nil {
		if !strings.Contains(err.Error(), opt.File) {
			err = fmt.Errorf("%s: %w", opt.File, err)
		}
		return nil, err
	}
	return &report, nil
}

func (e *env) printIngested(r *app.Ingested) error {
	if e.json {
		return printJSON(e, r)
	}
	verb := "added"
	if r.DryRun {
		verb = "would be added"
	}
	line := fmt.Sprintf("%s: %s, %s %s", r.File, count(len(r.Streams), "stream"), count(r.Added, "reading"), verb)
	for i, n := range []int64{r.Repeated, r.Conflicting, r.Masked, r.Refused} {
		if n > 0 {
			line += fmt.Sprintf(", %s %s", humanize.Comma(n), [...]string{"repeated", "conflicting", "masked", "refused"}[i])
		}
	}
	e.say("%s", line)
	for _, note := range append(r.Assumptions, r.Notes...) {
		e.say("  %s", note)
	}
	for _, p := range r.Problems {
		e.say("  line %d: %s", p.Line, p.Message)
	}
	if !r.DryRun {
		return nil
	}
	return printRows(e, r.Streams, "  COLUMN\tSTREAM\tADDED\tREPEATED\tCONFLICTING", func(s archive.StreamReport) []any {
		if s.New {
			s.ID = "new"
		}
		return []any{"  " + s.Column, s.ID, s.Added, s.Repeated, s.Conflicting}
	})
}

func (e *env) analyzeCommand() *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:               "analyze [STREAM...]",
		Short:             "Finish pending analysis, or run it again for the streams named",
		Example:           "  sensegraph analyze\n  sensegraph analyze roof/temp",
		ValidArgsFunction: e.completeStreams,
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			analyzed, err := e.analyze(ctx, c, api.AnalyzeRequest{Streams: args, Again: all || len(args) > 0})
			switch {
			case err != nil:
				return err
			case len(analyzed.Failures) > 0:
				return fmt.Errorf("%s failed, and will be tried again", count(len(analyzed.Failures), "job"))
			case len(args) == 0:
				e.notice("%s up to date", count(analyzed.Streams, "stream"))
			}
			return e.printStreams(analyzed.Results)
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "run it again for every stream")
	return cmd
}

// analyze waits for analysis, and tells of any that failed.
func (e *env) analyze(ctx context.Context, c *client, req api.AnalyzeRequest) (*app.Analyzed, error) {
	var analyzed app.Analyzed
	if err := c.post(ctx, "/api/v1/analyze", nil, req, &analyzed); err != nil {
		if ctx.Err() != nil {
			e.notice("nothing is lost: a server, or `sensegraph analyze`, finishes the analysis")
		}
		return nil, err
	}
	for i, f := range analyzed.Failures {
		if i == 10 {
			e.notice("and %d more failures", len(analyzed.Failures)-i)
			break
		}
		e.notice("%s failed: %s", strings.TrimSpace(f.Analyzer+" "+f.Stream), f.Error)
	}
	return &analyzed, nil
}
