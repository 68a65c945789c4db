package embedding

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// train learns from paragraphs that each keep to one of 30 topics of 40 words.
func train(t *testing.T) []byte {
	var trainer Trainer
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 1500 {
		body := make([]string, 15)
		for j := range body {
			body[j] = fmt.Sprintf("t%dw%d", i%30, random.IntN(40))
		}
		body[0] += "s"
		trainer.Add(body[1:2], body)
	}
	data, err := trainer.Train(t.Context(), 5000)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestTrainingFindsTopicsAndRepeats(t *testing.T) {
	data := train(t)
	m, err := Decode(string(data))
	if err != nil || m.Len() > 1200 {
		t.Fatal(m.Len(), err)
	}
	for _, n := range m.Nearest(m.Vector("t7w3s"), 10) {
		if !strings.HasPrefix(n.Word, "t7w") {
			t.Error(n)
		}
	}
	if !bytes.Equal(data, train(t)) {
		t.Error("a second run gave another model")
	}
	if _, err := Decode(string(data[:len(data)-1])); err == nil {
		t.Error("accepted a cut model")
	}
}

func TestTooLittleText(t *testing.T) {
	var trainer Trainer
	trainer.Add(nil, []string{"rain", "falls"})
	if _, err := trainer.Train(t.Context(), 100); !errors.Is(err, ErrTooLittleText) {
		t.Error(err)
	}
}

func TestPackingKeepsDirection(t *testing.T) {
	random, v, packed := rand.New(rand.NewPCG(1, 1)), NewVector(), make([]byte, packedSize)
	for i := range v {
		v[i] = float32(random.NormFloat64())
	}
	v.Normalize().pack(packed)
	if cosine := v.Dot(unpack(string(packed))); cosine < .99 {
		t.Error(cosine)
	}
}

func TestBuiltin(t *testing.T) {
	m := Builtin()
	if len(builtin) > 6e6 || m.Vector("rain").Dot(m.Vector("drizzle")) < m.Vector("rain").Dot(m.Vector("voltage"))+.3 {
		t.Errorf("%d bytes; near rain: %v", len(builtin), m.Nearest(m.Vector("rain"), 5))
	}
}

func BenchmarkNearest(b *testing.B) {
	for v := Builtin().Vector("rain"); b.Loop(); {
		Builtin().Nearest(v, 25)
	}
}
