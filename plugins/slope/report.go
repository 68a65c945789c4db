package slope

import (
	"cmp"
	"context"
	"encoding/json"
	"math"
	"slices"
	"time"

	"github.com/sensegraph/sensegraph/ontology"
	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// listedPoints bounds the segments action at about seven years, at the default rate.
const listedPoints = 60_000

// Report is the analyzer's report on a stream.
type Report struct {
	// Days is how much data the segments cover.
	Days     float64 `json:"days"`
	Segments int     `json:"segments"`
	// Histogram holds the share of the segments in each sector. Edges are the slopes between sectors, in units an hour.
	Histogram []float64 `json:"histogram"`
	Edges     []float64 `json:"edges"`
	// Kinds are the candidates folded into quantity kinds, best first.
	Kinds []Kind `json:"kinds,omitempty"`
}

// Kind is a quantity kind with the summed confidence of its properties.
type Kind struct {
	Kind       string  `json:"kind"`
	Confidence float64 `json:"confidence"`
}

// Segment is one item of the segments action's answer.
type Segment struct {
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	// Start and End are the line's values at those times. No fitted reading is further than Error from the line.
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	Error float64 `json:"error"`
	// Slope is in units an hour, and Angle is its arctangent in degrees.
	Slope float64 `json:"slope"`
	Angle float64 `json:"angle"`
}

func report(o *outline, shares []float64, candidates []sdk.Candidate) ([]byte, error) {
	r := Report{Days: series.Significant(o.hours/24, 3), Segments: len(o.segments), Edges: fixedSectors(), Kinds: kinds(candidates)}
	for _, share := range shares {
		r.Histogram = append(r.Histogram, series.Significant(share, 3))
	}
	return json.Marshal(r)
}

func kinds(candidates []sdk.Candidate) []Kind {
	var kinds []Kind
	for _, c := range candidates {
		property, _ := ontology.LookupProperty(c.Property)
		if i := slices.IndexFunc(kinds, func(k Kind) bool { return k.Kind == property.Kind }); i >= 0 {
			kinds[i].Confidence += c.Confidence
		} else if property.Kind != "" {
			kinds = append(kinds, Kind{property.Kind, c.Confidence})
		}
	}
	slices.SortStableFunc(kinds, func(a, b Kind) int { return cmp.Compare(b.Confidence, a.Confidence) })
	for i := range kinds {
		kinds[i].Confidence = series.Significant(kinds[i].Confidence, 3)
	}
	return kinds
}

func (a *analyzer) listSegments(ctx context.Context, req *sdk.ActionRequest) (*sdk.ActionResult, error) {
	if len(req.Streams) != 1 {
		return nil, sdk.Invalid("segments takes one stream, not %d", len(req.Streams))
	}
	params := req.Params.Read()
	var from, to int64 = math.MinInt64, math.MaxInt64
	if req.Params["from"] != "" {
		from = params.Time("from")
	}
	if req.Params["to"] != "" {
		to = params.Time("to")
	}
	if params.Err() != nil {
		return nil, params.Err()
	}
	set, _, err := a.prepare(ctx, req.Env)
	if err != nil {
		return nil, err
	}
	readings, err := req.Host.Readings(ctx, req.Streams[0].ID)
	if err != nil {
		return nil, err
	}
	o, err := trace(between(readings, from, to), set.perDay, listedPoints)
	if err != nil {
		return nil, err
	}
	const digits = 7
	segments := make([]Segment, len(o.segments))
	for i, s := range o.segments {
		segments[i] = Segment{
			From: time.Unix(0, o.times[s.first]).UTC(), To: time.Unix(0, o.times[s.last]).UTC(),
			Start: series.Significant(s.at(o.points[s.first].x), digits), End: series.Significant(s.at(o.points[s.last].x), digits),
			Error: series.Significant(max(0, s.height/2), digits),
			Slope: series.Significant(s.slope, digits), Angle: series.Significant(math.Atan(s.slope)*180/math.Pi, digits),
		}
	}
	answer, err := json.Marshal(map[string]any{"segments": segments})
	return &sdk.ActionResult{Report: answer}, err
}
