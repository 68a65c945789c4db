package markov

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"errors"
	"math"
	"slices"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

const (
	// vectorUnit is the step in which a library holds vectors.
	vectorUnit = 1.0 / 64
	// voters is how many of the nearest examples name a stream's candidates.
	voters = 12
)

// library is the fitted model: the vectors of labelled streams.
type library struct {
	Properties []string
	// Labels index Properties. Groups tell networks apart, and are -1 for the user's own streams.
	Labels, Groups []int
	// Vectors lie end to end.
	Vectors []int8
}

// Fit adds the examples to the reference library, or makes one of them.
func (a *analyzer) Fit(ctx context.Context, req *sdk.FitRequest) ([]byte, error) {
	base, err := a.libraries.Get(ctx, req.Env, decodeLibrary)
	if err != nil {
		return nil, err
	}
	l := library{slices.Clone(base.Properties), slices.Clone(base.Labels), slices.Clone(base.Groups), slices.Clone(base.Vectors)}
	var groups []string
	for _, example := range req.Examples {
		s, err := req.Host.Readings(ctx, example.Stream.ID)
		if err != nil {
			return nil, err
		}
		p, err := newProfile(s, commonStep(s))
		if errors.Is(err, sdk.ErrTooLittleData) {
			continue
		}
		group := -1
		if req.Model == "" {
			group = intern(&groups, example.Group)
		}
		l.Labels, l.Groups = append(l.Labels, intern(&l.Properties, example.Stream.Label)), append(l.Groups, group)
		l.Vectors = append(l.Vectors, quantize(p.vector())...)
	}
	var data bytes.Buffer
	err = gob.NewEncoder(&data).Encode(l)
	return data.Bytes(), err
}

func intern(list *[]string, s string) int {
	if i := slices.Index(*list, s); i >= 0 {
		return i
	}
	*list = append(*list, s)
	return len(*list) - 1
}

func quantize(vector []float32) []int8 {
	out := make([]int8, len(vector))
	for i, v := range vector {
		out[i] = int8(min(max(math.Round(float64(v)/vectorUnit), -127), 127))
	}
	return out
}

func decodeLibrary(data []byte) (l library, err error) {
	err = gob.NewDecoder(bytes.NewReader(data)).Decode(&l)
	if err != nil || len(l.Groups) != len(l.Labels) || len(l.Vectors) != len(l.Labels)*vectorLength ||
		slices.ContainsFunc(l.Labels, func(i int) bool { return i < 0 || i >= len(l.Properties) }) {
		return l, errors.New("it is damaged or of another version: train it again")
	}
	return l, nil
}

// candidates lets the nearest examples vote. Far ones leave most of the vote to "none of these".
func (l *library) candidates(vector []float32) []sdk.Candidate {
	type neighbour struct{ example, squares int }
	query := quantize(vector)
	nearest := make([]neighbour, 0, voters+1)
	for example := range l.Labels {
		squares := 0
		for i, v := range l.Vectors[example*vectorLength:][:len(query)] {
			d := int(v) - int(query[i])
			squares += d * d
		}
		if len(nearest) == voters && squares >= nearest[voters-1].squares {
			continue
		}
		at, _ := slices.BinarySearchFunc(nearest, squares, func(n neighbour, s int) int { return n.squares - s })
		nearest = slices.Insert(nearest, at, neighbour{example, squares})
		nearest = nearest[:min(len(nearest), voters)]
	}
	votes, total := make([]float64, len(l.Properties)), 0.05
	for rank, n := range nearest {
		vote := math.Pow(closeness(math.Sqrt(float64(n.squares))*vectorUnit), 4)
		if l.Groups[n.example] < 0 {
			vote *= 4 // The user's own streams share this one's habits.
		}
		// A network's twentieth thermometer says little that its first did not.
		alike := 1.0
		for _, closer := range nearest[:rank] {
			if l.Groups[closer.example] == l.Groups[n.example] && l.Labels[closer.example] == l.Labels[n.example] {
				alike++
			}
		}
		votes[l.Labels[n.example]] += vote / alike
		total += vote / alike
	}
	var found []sdk.Candidate
	for label, vote := range votes {
		if vote > 0 {
			found = append(found, sdk.Candidate{Property: l.Properties[label], Confidence: vote / total})
		}
	}
	slices.SortStableFunc(found, func(a, b sdk.Candidate) int { return cmp.Compare(b.Confidence, a.Confidence) })
	return found
}
