package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/graph/bulk"
	"github.com/sensegraph/sensegraph/graph/formats"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/server/fault"
	"github.com/sensegraph/sensegraph/server/storage"
)

// ImportOptions say how RDF is read and where it goes.
type ImportOptions struct {
	Format  string `form:"format" doc:"Format: nquads, ntriples, turtle, trig, jsonld or rdfxml (default by the file's name, or else its text)"`
	Graph   string `form:"graph" doc:"IRI of the graph for triples that name none (default the default graph)"`
	Base    string `form:"base" doc:"IRI that relative IRIs are resolved against"`
	Replace bool   `form:"replace" doc:"Empty that graph first, in the same transaction"`
	SkipBad bool   `form:"skip_bad" doc:"Leave out bad statements and count them, instead of refusing the import"`
}

// RDFFile is one document, plain or gzip. Its name or media type may tell its format, and Base serves if the options give none.
type RDFFile struct {
	Body                  io.Reader
	Name, MediaType, Base string
}

// OneFile is the files of an import that has only one.
func OneFile(file RDFFile) iter.Seq2[RDFFile, error] {
	return func(yield func(RDFFile, error) bool) { yield(file, nil) }
}

// Imported reports an import.
type Imported struct {
	bulk.Counts
	// Skipped counts the bad statements that were left out, and Problems describes the first few.
	Skipped  int      `json:"skipped,omitempty"`
	Problems []string `json:"problems,omitempty"`
	// Readings reports on the streams that its SOSA observations became, if it had any.
	Readings *Ingested `json:"readings,omitempty"`
}

const maxImportProblems = 20

// Import stores RDF documents, all or none. Blank nodes of each document are new nodes.
func (a *App) Import(ctx context.Context, opt ImportOptions, files iter.Seq2[RDFFile, error]) (*Imported, error) {
	named, err := formatNamed(opt.Format)
	if err != nil {
		return nil, err
	}
	im, report, prefixes := &bulk.Import{Replace: opt.Replace}, &Imported{}, rdf.Prefixes{}
	if im.Graph, err = GraphName(cmp.Or(opt.Graph, DefaultGraph)); err != nil {
		return nil, err
	}
	for file, err := range files {
		if err != nil {
			return nil, fault.Invalid.Wrap(err)
		}
		place := func(err error) error {
			if file.Name == "" {
				return err
			}
			return fmt.Errorf("%s: %w", file.Name, err)
		}
		read := formats.ReadOptions{Base: cmp.Or(opt.Base, file.Base), OnPrefix: func(prefix, namespace string) {
			if len(prefixes) < maxPrefixes {
				prefixes[strings.Clone(prefix)] = strings.Clone(namespace)
			}
		}}
		if opt.SkipBad {
			read.Skip = func(bad *formats.SyntaxError) {
				if report.Skipped++; report.Skipped <= maxImportProblems {
					report.Problems = append(report.Problems, place(bad).Error())
				}
			}
		}
		byName, _ := formats.ByFile(file.Name)
		byType, _ := formats.ByMediaType(file.MediaType)
		if err := im.Read(ctx, bulk.Document(file.Body, cmp.Or(named, byType, byName), read)); err != nil {
			return nil, readFault(place(err))
		}
	}
	return report, a.commitImport(ctx, im, prefixes, report)
}

// Write is Import for one source of quads.
func (a *App) Write(ctx context.Context, source bulk.Source) (*Imported, error) {
	im, report := new(bulk.Import), new(Imported)
	if err := im.Read(ctx, source); err != nil {
		return nil, readFault(err)
	}
	return report, a.commitImport(ctx, im, nil, report)
}

// commitImport is where every import ends.
func (a *App) commitImport(ctx context.Context, im *bulk.Import, prefixes rdf.Prefixes, report *Imported) error {
	graph, err := a.Graph()
	if err != nil {
		return err
	}
	learned, err := a.learnPrefixes(ctx, prefixes)
	if err != nil {
		return err
	}
	report.Counts, err = im.Commit(ctx, graph, func(tx *store.Tx) { tx.Attach(learned) })
	if err == nil {
		report.Readings, err = a.storeObservations(ctx, graph.Snapshot(), im)
	}
	return err
}

// DeleteQuads removes a source's quads, all or none, and returns how many there were to remove.
func (a *App) DeleteQuads(ctx context.Context, source bulk.Source) (int, error) {
	graph, err := a.Graph()
	if err != nil {
		return 0, err
	}
	var im bulk.Import
	if err := im.Read(ctx, source); err != nil {
		return 0, readFault(err)
	}
	return im.Delete(ctx, graph)
}

func readFault(err error) error {
	if errors.Is(err, bulk.ErrTooLarge) {
		return fault.TooLarge.Wrap(err)
	}
	return fault.Invalid.Wrap(err)
}

// formatNamed is nil for no name.
func formatNamed(name string) (*formats.Format, error) {
	f, ok := formats.ByName(name)
	if !ok && name != "" {
		return nil, fault.Invalid.Errorf("unknown format %q: use nquads, ntriples, turtle, trig, jsonld or rdfxml", name)
	}
	return f, nil
}

// DefaultGraph is what people call the graph that has no name.
const DefaultGraph = "default"

// GraphName reads a graph's IRI, with or without angle brackets, or DefaultGraph, for which it returns the empty term.
func GraphName(name string) (rdf.Term, error) {
	if name == DefaultGraph {
		return "", nil
	}
	iri := strings.TrimSuffix(strings.TrimPrefix(name, "<"), ">")
	if !rdf.ValidIRI(iri) {
		return "", fault.Invalid.Errorf("graph %q is not an absolute IRI, such as urn:example:sites, or the word %s", name, DefaultGraph)
	}
	return rdf.IRI(iri), nil
}

// ExportOptions say what to export.
type ExportOptions struct {
	Format string   `form:"format" doc:"Format: nquads (the default), trig or jsonld, or without graph names ntriples or turtle"`
	Graph  []string `form:"graph" doc:"Only the graph with this IRI, or the one called default"`
}

// Writable is the format that the options name.
func (o ExportOptions) Writable() (*formats.Format, error) {
	f, err := formatNamed(cmp.Or(o.Format, formats.NQuads.Name))
	if err == nil {
		_, err = formats.NewWriter(io.Discard, f, nil)
	}
	return f, fault.Invalid.Wrap(err)
}

// Export writes the graph as it is at one moment. It writes nothing if the options are wrong.
func (a *App) Export(ctx context.Context, w io.Writer, opt ExportOptions) error {
	f, err := opt.Writable()
	if err != nil {
		return err
	}
	snap, err := a.Snapshot()
	if err != nil {
		return err
	}
	var selection bulk.Selection
	for _, name := range opt.Graph {
		g, err := GraphName(name)
		if err != nil {
			return err
		}
		if !hasGraph(snap, g) {
			return fault.NotFound.Errorf("there is no graph %s", g)
		}
		selection[store.G] = append(selection[store.G], g)
	}
	prefixes, err := a.ExportPrefixes(ctx)
	if err != nil {
		return err
	}
	out, err := formats.NewWriter(w, f, prefixes)
	if err != nil {
		return err
	}
	return bulk.Export(ctx, snap, selection, f.Graphs, out)
}

// Snapshot returns the graph as it is now.
func (a *App) Snapshot() (*store.Snapshot, error) {
	graph, err := a.Graph()
	if err != nil {
		return nil, err
	}
	return graph.Snapshot(), nil
}

const prefixTable storage.Table = "prefixes"

const maxPrefixes = 200

// ExportPrefixes are our own prefixes, and those that imported documents declared.
func (a *App) ExportPrefixes(ctx context.Context) (rdf.Prefixes, error) {
	prefixes := rdf.Prefixes{}
	err := a.Engine.Scan(ctx, prefixTable, "", "", func(prefix string, namespace []byte) bool {
		prefixes[prefix] = string(namespace)
		return true
	})
	maps.Copy(prefixes, ontology.Prefixes())
	return prefixes, err
}

// learnPrefixes returns the batch that keeps each declared prefix whose name and namespace are both new.
func (a *App) learnPrefixes(ctx context.Context, declared rdf.Prefixes) (*storage.Batch, error) {
	known, err := a.ExportPrefixes(ctx)
	batch := new(storage.Batch)
	for _, prefix := range slices.Sorted(maps.Keys(declared)) {
		namespace := declared[prefix]
		if _, taken := known[prefix]; !taken && prefix != "" && len(known) < maxPrefixes && len(prefix)+len(namespace) < 500 &&
			!slices.Contains(slices.Collect(maps.Values(known)), namespace) {
			known[prefix] = namespace
			batch.Put(prefixTable, prefix, []byte(namespace))
		}
	}
	return batch, err
}
