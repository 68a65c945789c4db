package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/params"
)

func (e *env) importCommand() *cobra.Command {
	var opt app.ImportOptions
	cmd := &cobra.Command{
		Use:   "import FILE...",
		Short: "Add RDF to the graph",
		Long: `Add N-Triples, N-Quads, Turtle, TriG, RDF/XML or JSON-LD to the graph, plain or gzip; "-" is standard input.
The files are stored together or not at all. Relative IRIs are resolved against each file's own address.`,
		Example: `  sensegraph import sites.ttl --graph urn:example:sites --replace
  gunzip -c dump.nq.gz | sensegraph import -`,
		Args: cobra.MinimumNArgs(1),
		RunE: e.withStore(func(ctx context.Context, c *client, args []string) error {
			report, err := e.importFiles(ctx, c, args, opt)
			if err != nil {
				return err
			}
			for _, problem := range report.Problems {
				e.notice("skipped %s", problem)
			}
			analyzed, err := e.analyzeObservations(ctx, c, report.Readings)
			if err != nil {
				return err
			}
			if e.json {
				return printJSON(e, report)
			}
			summary := fmt.Sprintf("%s read: %d new, %d already held", count(report.Read, "quad"), report.New, report.Held)
			if report.Removed > 0 {
				summary += "; " + count(report.Removed, "old quad") + " removed"
			}
			if report.Skipped > 0 {
				summary += "; " + count(report.Skipped, "bad statement") + " skipped"
			}
			e.say("%s", summary)
			return e.printObservations(report.Readings, analyzed)
		}),
	}
	addFlags(cmd, &opt)
	return cmd
}

// fileURL is a file's address, or empty for standard input.
func fileURL(path string) string {
	full, err := filepath.Abs(path)
	if err != nil || path == "-" {
		return ""
	}
	return (&url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(full), "/")}).String()
}

// importFiles sends one file as it is, and several as a form.
func (e *env) importFiles(ctx context.Context, c *client, paths []string, opt app.ImportOptions) (report *app.Imported, err error) {
	r, query := request{method: "POST", path: "/api/v1/import"}, api.ImportQuery{ImportOptions: opt}
	if len(paths) == 1 {
		file, err := e.open(paths[0], "importing")
		if err != nil {
			return nil, err
		}
		defer file.Close()
		if r.body = file; paths[0] != "-" {
			query.File = paths[0]
		}
		if query.Base == "" {
			query.Base = fileURL(paths[0])
		}
	} else {
		for _, path := range paths {
			if _, err := os.Stat(path); err != nil && path != "-" {
				return nil, err
			}
		}
		body, pipe := io.Pipe()
		defer body.Close()
		form := multipart.NewWriter(pipe)
		go func() { pipe.CloseWithError(e.writeForm(form, paths)) }()
		r.body, r.contentType = body, form.FormDataContentType()
	}
	r.query = params.Encode(query)
	err = c.call(ctx, r, &report)
	return report, err
}

func (e *env) writeForm(form *multipart.Writer, paths []string) error {
	for _, path := range paths {
		file, err := e.open(path, "importing")
		if err != nil {
			return err
		}
		part, err := form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition("file", path)},
			"Content-Location":    {fileURL(path)},
		})
		if err == nil {
			_, err = io.Copy(part, file)
		}
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return form.Close()
}

func (e *env) exportCommand() *cobra.Command {
	var opt app.ExportOptions
	var output string
	cmd := &cobra.Command{
		Use:   "export",
		Short: "Write the graph as RDF",
		Long: `Write the whole graph, or the named graphs, as it is at one moment. The format follows --format or the file's name,
and a name that ends in .gz is compressed. For readings, use "streams export".`,
		Example: `  sensegraph export --output graph.nq.gz
  sensegraph export --format turtle --graph urn:example:sites`,
		Args: cobra.NoArgs,
		RunE: e.withStore(func(ctx context.Context, c *client, _ []string) error {
			if f, ok := formats.ByFile(output); ok && opt.Format == "" {
				opt.Format = f.Name
			} else if opt.Format == "" && filepath.Ext(output) != "" {
				e.notice("%s names no RDF format, so it is written as N-Quads", output)
			}
			return e.download(ctx, c, request{method: "GET", path: "/api/v1/export", query: params.Encode(opt)}, output, 0o666)
		}),
	}
	addFlags(cmd, &opt)
	cmd.Flags().StringVarP(&output, "output", "o", "", "write to this `file` (default standard output)")
	return cmd
}
