package slope

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const modelFormat = 1

// method is one way to turn a series into symbols.
type method struct {
	name, title string
	values      func(*outline) []float64
	alphabet    func(training []float64, size int) alphabet
}

var methods = [...]method{
	{"slope", "slopes", (*outline).slopes, equalShares},
	{"sax", "SAX symbols", (*outline).standardLevels, gaussian},
	{"sax-raw", "levels", (*outline).levels, equalShares},
}

// model holds the histograms of labelled streams, and none of their readings.
type model struct {
	Format int     `json:"format"`
	PerDay float64 `json:"segments_per_day"`
	// Labels index Properties, one for each stream. The last Own of them are the user's, the rest the reference's.
	Properties []string `json:"properties"`
	Labels     []int    `json:"labels"`
	Own        int      `json:"own"`
	// Tables has one table for each method, so that any can be chosen without training again.
	Tables [len(methods)]table `json:"tables"`
}

type table struct {
	Edges alphabet `json:"edges"`
	// Roots holds the histograms one after another, each share as 255 times its square root.
	Roots []byte `json:"roots"`
}

func decodeModel(data []byte) (*model, error) {
	m := new(model)
	if err := json.Unmarshal(data, m); err != nil {
		return nil, err
	}
	if m.Format != modelFormat {
		return nil, fmt.Errorf("format %d is not %d; train the model again", m.Format, modelFormat)
	}
	if m.PerDay < minPerDay || m.PerDay > maxPerDay ||
		slices.ContainsFunc(m.Labels, func(label int) bool { return label < 0 || label >= len(m.Properties) }) ||
		slices.ContainsFunc(m.Tables[:], func(t table) bool { return len(t.Roots) != len(m.Labels)*(len(t.Edges)+1) }) {
		return nil, errors.New("the model is damaged")
	}
	return m, nil
}

// Fit learns sectors and histograms from the examples. Given a reference model, it adds the examples to that instead,
// so that a user's first few labels do not become the answer for every stream.
func (a *analyzer) Fit(ctx context.Context, req *sdk.FitRequest) ([]byte, error) {
	set, reference, err := a.prepare(ctx, req.Env)
	if err != nil {
		return nil, err
	}
	m := model{Format: modelFormat, PerDay: set.perDay}
	if reference != nil {
		m = *reference
		// The reference is shared, and appending must not write to it.
		m.Properties, m.Labels = slices.Clip(m.Properties), slices.Clip(m.Labels)
	}
	var values [len(methods)][][]float64
	for _, example := range req.Examples {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		readings, err := req.Host.Readings(ctx, example.Stream.ID)
		if err != nil {
			return nil, err
		}
		o, err := trace(readings, set.perDay, analyzedPoints)
		if err != nil || example.Stream.Label == "" {
			continue // it has nothing to teach
		}
		if !slices.Contains(m.Properties, example.Stream.Label) {
			m.Properties = append(m.Properties, example.Stream.Label)
		}
		m.Labels = append(m.Labels, slices.Index(m.Properties, example.Stream.Label))
		for i, method := range methods {
			values[i] = append(values[i], method.values(o))
		}
	}
	if len(m.Labels) == 0 {
		return nil, sdk.TooLittleData("no labelled stream is long enough for %d segments", minSegments)
	}
	if reference != nil {
		m.Own += len(values[0])
	}
	for i, method := range methods {
		if reference == nil {
			m.Tables[i].Edges = method.alphabet(slices.Concat(values[i]...), set.sectors)
		}
		m.Tables[i].add(values[i])
	}
	return json.Marshal(m)
}

func (t *table) add(streams [][]float64) {
	t.Roots = slices.Clip(t.Roots)
	for _, values := range streams {
		for _, share := range t.Edges.histogram(values) {
			t.Roots = append(t.Roots, byte(math.Round(255*math.Sqrt(share))))
		}
	}
}
