package signature

import (
	"bytes"
	"encoding/gob"
	"errors"
	"fmt"
	"math"
)

// modelFormat changes whenever the traits do.
const modelFormat = 1

// model is what Fit learns. The catalogue works without one.
type model struct {
	Format int
	// Classes are the properties that Forest tells apart.
	Classes []string
	Forest  *forest
	// Extra are the training streams of properties that the catalogue lacks, and Local are this user's labelled streams.
	Extra, Local []exemplar
}

func (m *model) encode() ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(m)
	return b.Bytes(), err
}

func decodeModel(data []byte) (*model, error) {
	m := &model{}
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(m); err != nil {
		return nil, err
	}
	if m.Format != modelFormat {
		return nil, fmt.Errorf("it has format %d and this version reads %d: train it again", m.Format, modelFormat)
	}
	if m.Forest != nil && !m.Forest.sound(len(m.Classes)) {
		return nil, errors.New("its trees are damaged")
	}
	return m, nil
}

// The trees' votes count as evidence to this power. The floor stops them from ruling out what they have not seen.
const (
	forestWeight = 0.3
	forestFloor  = 0.02
)

// advise lets the trees move chance among the properties that they were taught. What the catalogue gives to
// other properties, and to none, stays: the trees know nothing of those.
func (m *model) advise(k *knowledge, s *member) {
	if m.Forest == nil {
		return
	}
	factors := make([]float64, len(k.properties))
	var before, after float64
	for i, share := range m.Forest.vote(newPoint(&s.digest.traits), len(m.Classes)) {
		if c := k.index(m.Classes[i]); c > 0 {
			factors[c] = math.Pow(share+forestFloor, forestWeight)
			before, after = before+s.chances[c], after+s.chances[c]*factors[c]
		}
	}
	if after == 0 {
		return
	}
	for i, c := range k.class {
		if factors[c] > 0 {
			s.alone[i] += math.Log(factors[c] * before / after)
		}
	}
	k.believe(s, append([]float64(nil), s.alone...))
}
