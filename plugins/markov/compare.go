package markov

import (
	"context"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/series"
)

// subject is a stream that is scored against models.
type subject struct {
	readings sdk.Series
	vector   []float32
	// byStep holds its profile at each model's step, or nil where it has too few readings for that step.
	byStep map[int64]*profile
}

func newSubject(s sdk.Series) (*subject, error) {
	p, err := newProfile(s, commonStep(s))
	if err != nil {
		return nil, err
	}
	return &subject{s, p.vector(), map[int64]*profile{p.scaled.Step: p}}, nil
}

// weight is about the chance that the subject measures the same as the stream with this vector and chain.
func (s *subject) weight(vector []float32, model *chain, step int64) float64 {
	p, known := s.byStep[step]
	if !known {
		p, _ = newProfile(s.readings, step)
		s.byStep[step] = p
	}
	excess := 2.0 // About what an unrelated model scores.
	if p != nil {
		excess = max(model.surprise(&p.chain)-p.chain.surprise(&p.chain), 0)
	}
	return closeness(distance(s.vector, vector) + 0.1*excess)
}

// closeness follows the share of pairs of labelled streams at a distance that have the same property.
func closeness(distance float64) float64 {
	x := distance / 0.55
	return 1 / (1 + x*x*x)
}

// Compare scores the stream against each other stream's model.
func (*analyzer) Compare(_ context.Context, req *sdk.CompareRequest) ([]float64, error) {
	settings := req.Settings.Read()
	paper := isPaper(settings)
	if settings.Err() != nil {
		return nil, settings.Err()
	}
	s, err := newSubject(req.Series)
	if err != nil {
		return nil, err
	}
	weights, byStep := make([]float64, len(req.Others)), map[int64]series.Grid{}
	for i, other := range req.Others {
		m, err := decodeStored(other.Model)
		if err != nil || len(other.Vector) != vectorLength {
			continue // It was analyzed by another version, and will be compared when its turn comes.
		}
		if !paper {
			weights[i] = s.weight(other.Vector, m.chain(), m.Step)
			continue
		}
		if _, known := byStep[m.Step]; !known {
			byStep[m.Step] = regular(req.Series, m.Step)
		}
		weights[i] = m.grid().similarity(byStep[m.Step])
	}
	return weights, nil
}
