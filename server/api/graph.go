package api

import (
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"
	"github.com/klauspost/compress/gzip"

	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/tokens"
)

// ImportQuery is the parameters of an import.
type ImportQuery struct {
	app.ImportOptions
	File string `form:"file" doc:"The file's name"`
}

// rdfMedia lists the media types of the formats that can be read, or only of those that can be written.
func rdfMedia(writable bool) (media Media) {
	for _, f := range formats.All() {
		if f.Writable() || !writable {
			media = append(media, f.MediaTypes[0])
		}
	}
	return media
}

func (s *Server) graphRoutes() []Route {
	return []Route{{
		Method: "POST", Path: "/api/v1/import", Scope: tokens.Write, Summary: "Store an RDF document, or a form of several, whole or not at all",
		Query: ImportQuery{}, Body: append(rdfMedia(false), "multipart/form-data"), Reply: app.Imported{}, MaxBody: MaxUpload, Long: true,
		Handle: withQuery(func(c *gin.Context, q ImportQuery) (any, error) {
			return s.App.Import(c.Request.Context(), q.ImportOptions, rdfFiles(c, q.File))
		}),
	}, {
		Method: "GET", Path: "/api/v1/export", Scope: tokens.Read, Summary: "Give the graph, or some named graphs, as RDF",
		Query: app.ExportOptions{}, Reply: rdfMedia(true), Long: true,
		Handle: func(c *gin.Context) error {
			var opt app.ExportOptions
			if err := ReadQuery(c, &opt); err != nil {
				return err
			}
			if accepted, ok := formats.ByMediaType(c.NegotiateFormat(rdfMedia(true)...)); ok && opt.Format == "" {
				opt.Format = accepted.Name
			}
			f, err := opt.Writable()
			if err != nil {
				return err
			}
			c.Header("Content-Type", f.MediaTypes[0])
			return compressed(c, func(w io.Writer) error { return s.App.Export(c.Request.Context(), w, opt) })
		},
	}}
}

// rdfFiles is the body, or each part of a form. A Content-Location is a document's base.
func rdfFiles(c *gin.Context, name string) iter.Seq2[app.RDFFile, error] {
	if c.ContentType() != "multipart/form-data" {
		return app.OneFile(app.RDFFile{Body: c.Request.Body, Name: name, MediaType: c.ContentType(), Base: c.GetHeader("Content-Location")})
	}
	return func(yield func(app.RDFFile, error) bool) {
		form, err := c.Request.MultipartReader()
		for err == nil {
			part, next := form.NextPart()
			if err = next; err == nil && part.FileName() == "" {
				err = errors.New("a form must hold only files: options go in the URL")
			}
			if err == nil && !yield(app.RDFFile{Body: part, Name: part.FileName(), MediaType: part.Header.Get("Content-Type"), Base: part.Header.Get("Content-Location")}, nil) {
				return
			}
		}
		if err != io.EOF { //nolint:errorlint // a form that breaks off gives a wrapped EOF
			yield(app.RDFFile{}, err)
		}
	}
}

// compressed lets write stream the reply, through gzip if the client accepts that.
func compressed(c *gin.Context, write func(io.Writer) error) error {
	c.Writer.Header().Add("Vary", "Accept-Encoding")
	if !slices.ContainsFunc(strings.Split(c.GetHeader("Accept-Encoding"), ","), acceptsGzip) {
		return write(c.Writer)
	}
	c.Header("Content-Encoding", "gzip")
	zipped, _ := gzip.NewWriterLevel(c.Writer, gzip.BestSpeed) // the level is valid
	if err := write(zipped); err != nil {
		return err
	}
	return zipped.Close()
}

func acceptsGzip(coding string) bool {
	name, weight, _ := strings.Cut(strings.ReplaceAll(coding, " ", ""), ";q=")
	q, err := strconv.ParseFloat(weight, 64)
	return strings.EqualFold(name, "gzip") && (err != nil || q > 0)
}
