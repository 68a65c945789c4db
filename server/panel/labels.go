package panel

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/sensegraph/sensegraph/server/input"
)

// Labelled is a set of streams whose properties are known, with the other columns of their files.
type Labelled struct {
	columns []*column
	labels  []label
	// Notes say what was passed over.
	Notes []string
}

// label is one row of a labels file.
type label struct {
	line                          int64
	path, heading, station        string
	property, name, unit, network string
	// column indexes Labelled.columns.
	column int
}

// LabelOptions say which labels are used, and how their files are read.
type LabelOptions struct {
	Input input.Options
	// Property turns a property as a person typed it into its name, or refuses it. It is required.
	Property func(typed string) (string, error)
	// Networks, if any are given, are the only ones used.
	Networks []string
	// Together holds lists of networks, with commas between them, that count as one because they share weather.
	Together []string
}

// LoadLabels reads a table with the columns file, column and property, and optionally station, name, unit and
// network, and then the files that it names. Their paths are absolute or relative to it.
func LoadLabels(ctx context.Context, path string, opt LabelOptions, progress Progress) (*Labelled, error) {
	labels, err := readLabels(path, opt)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var paths []string
	fileOf := map[string]int{}
	for _, l := range labels {
		if _, ok := fileOf[l.path]; !ok {
			fileOf[l.path], paths = len(paths), append(paths, l.path)
		}
	}
	files := make([][]*column, len(paths))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	step := progress.steps("reading files", len(paths))
	for i, path := range paths {
		group.Go(func() error {
			f, err := os.Open(path)
			if err != nil {
				return err
			}
			defer f.Close()
			defer step()
			in := opt.Input
			in.Name = path
			_, files[i], err = readColumns(ctx, f, in)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	set := &Labelled{}
	starts := make([]int, len(files))
	for i, columns := range files {
		starts[i], set.columns = len(set.columns), append(set.columns, columns...)
	}
	given := map[int]label{}
	for _, l := range labels {
		at, err := l.find(files[fileOf[l.path]])
		if errors.Is(err, errNoColumn) {
			set.Notes = append(set.Notes, fmt.Sprintf("%s: line %d is left out: %v", path, l.line, err))
			continue
		} else if err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, l.line, err)
		}
		l.column = starts[fileOf[l.path]] + at
		if earlier, repeated := given[l.column]; repeated {
			if earlier.property != l.property {
				return nil, fmt.Errorf("%s: lines %d and %d give one column two properties", path, earlier.line, l.line)
			}
			continue
		}
		c := set.columns[l.column]
		c.stream.Name, c.stream.Unit = cmp.Or(l.name, c.Name), cmp.Or(l.unit, c.Unit)
		given[l.column], set.labels = l, append(set.labels, l)
	}
	// A dead sensor or two is to be expected. Many missing columns mean that the labels are not for these files.
	if len(set.Notes)*10 > len(labels) {
		return nil, fmt.Errorf("%d of %d labels name no column with readings; the first: %s", len(set.Notes), len(labels), set.Notes[0])
	}
	return set, nil
}

// Len is the number of labelled streams.
func (s *Labelled) Len() int { return len(s.labels) }

func readLabels(path string, opt LabelOptions) ([]label, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer f.Close()
	records, err := input.Records(f, "file", "column", "property")
	if err != nil {
		return nil, err
	}
	var labels []label
	networks := map[string]bool{}
	for _, r := range records {
		l := label{
			line: r.Line, path: r.Get("file"), heading: r.Get("column"), station: r.Get("station"),
			name: r.Get("name"), unit: r.Get("unit"), network: r.Get("network"),
		}
		if l.path == "" || l.heading == "" || r.Get("property") == "" {
			return nil, fmt.Errorf("line %d: file, column and property must all be given", r.Line)
		}
		if l.property, err = opt.Property(r.Get("property")); err != nil {
			return nil, fmt.Errorf("line %d: %w", r.Line, err)
		}
		if l.path = filepath.Clean(filepath.FromSlash(l.path)); !filepath.IsAbs(l.path) {
			l.path = filepath.Join(filepath.Dir(path), l.path)
		}
		networks[l.network] = true
		if len(opt.Networks) == 0 || slices.Contains(opt.Networks, l.network) {
			labels = append(labels, l)
		}
	}
	for _, name := range slices.Concat(opt.Networks, strings.FieldsFunc(strings.Join(opt.Together, ","), func(r rune) bool { return r == ',' })) {
		if !networks[name] {
			return nil, fmt.Errorf("no label is of network %q; the network column holds %q", name, slices.Sorted(maps.Keys(networks)))
		}
	}
	for i, l := range labels {
		for _, together := range opt.Together {
			if slices.Contains(strings.Split(together, ","), l.network) {
				labels[i].network = together
			}
		}
	}
	if len(labels) == 0 {
		return nil, errors.New("it holds no labels")
	}
	return labels, nil
}

var errNoColumn = errors.New("no readings in a column")

// find returns the index of the label's column. Letter case counts only if it has to.
func (l *label) find(columns []*column) (int, error) {
	for _, same := range []func(a, b string) bool{func(a, b string) bool { return a == b }, strings.EqualFold} {
		var found []int
		for i, c := range columns {
			if same(c.Name, l.heading) && (l.station == "" || c.station == "" || same(c.station, l.station)) {
				found = append(found, i)
			}
		}
		if len(found) > 1 {
			return 0, fmt.Errorf("%s has %d columns called %q: say which in a station column", l.path, len(found), l.heading)
		} else if len(found) == 1 {
			return found[0], nil
		}
	}
	return 0, fmt.Errorf("%w called %q in %s", errNoColumn, l.heading, l.path)
}

// group is the label's network or, if it names none, its file.
func (l *label) group() string { return cmp.Or(l.network, l.path) }

// weights give every pair of group and property a weight of 1 in all, so that no large network speaks for the rest.
func (s *Labelled) weights() []float64 {
	counts := map[[2]string]float64{}
	for _, l := range s.labels {
		counts[[2]string{l.group(), l.property}]++
	}
	weights := make([]float64, len(s.labels))
	for i, l := range s.labels {
		weights[i] = 1 / counts[[2]string{l.group(), l.property}]
	}
	return weights
}

func (s *Labelled) groups() []string {
	groups := map[string]bool{}
	for _, l := range s.labels {
		groups[l.group()] = true
	}
	return slices.Sorted(maps.Keys(groups))
}
