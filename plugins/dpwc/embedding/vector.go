package embedding

import "math"

// Dimensions is the length of a word's vector.
const Dimensions = 256

// Vector places a word among others. Methods that change it also return it.
type Vector []float32

// NewVector returns a zero vector.
func NewVector() Vector { return make(Vector, Dimensions) }

// Add adds by times other.
func (v Vector) Add(by float64, other Vector) Vector {
	addScaled(v, float32(by), other)
	return v
}

// Dot is the inner product, which for unit vectors is their cosine.
func (v Vector) Dot(other Vector) float64 {
	var sum float32
	for i, x := range v {
		sum += x * other[i]
	}
	return float64(sum)
}

// Normalize scales to unit length. A zero vector stays so.
func (v Vector) Normalize() Vector {
	if square := v.Dot(v); square > 0 {
		v.scale(1 / math.Sqrt(square))
	}
	return v
}

func (v Vector) scale(by float64) Vector {
	for i := range v {
		v[i] *= float32(by)
	}
	return v
}

// A stored vector has four bits a dimension: sixteen even steps about zero.
const (
	packedSize = Dimensions / 2
	middle     = 7.5
	// step is best for a normal distribution at 0.335 deviations, and a unit vector's deviation is 1/16.
	step = .335 / 16
)

func (v Vector) pack(to []byte) {
	for i, x := range v {
		level := byte(min(max(math.Round(float64(x)/step+middle), 0), 15))
		to[i/2] |= level << (i % 2 * 4)
	}
}

func unpack(packed string) Vector {
	v := NewVector()
	for i := range packedSize {
		v[2*i], v[2*i+1] = float32(packed[i]&15)-middle, float32(packed[i]>>4)-middle
	}
	return v.Normalize()
}
