// Package chunk compresses runs of readings without loss.
//
// Times and values each become a sequence of integers, which are differenced and Rice-coded. A value is scaled by
// the power of ten that makes most of its neighbours whole; a second sequence holds the distance, in steps of
// float64, from that decimal to the true value. It is all zeros for what loggers write, and keeps any other exact.
package chunk

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"sync"
)

// MaxLen is the most readings that a chunk holds.
const MaxLen = 4096

// ErrDamaged means that bytes are not a chunk.
var ErrDamaged = errors.New("damaged chunk")

// The byte before the values is a count of decimal places, or noDecimals for values coded by their bits.
const (
	maxPlaces  = 22 // the largest power of ten that a float64 holds exactly
	noDecimals = 0xff
)

type scratch struct {
	whole, rest, steps [MaxLen]int64
	codes              [MaxLen]uint64
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

// Encode appends a chunk of 1 to MaxLen readings to dst.
func Encode(dst []byte, times []int64, values []float64) []byte {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	n := len(times)
	dst = s.appendInts(binary.AppendUvarint(dst, uint64(n)), times)
	whole, rest := s.whole[:n], s.rest[:n]
	places := decimalPlaces(values)
	dst = append(dst, byte(places))
	if places == noDecimals {
		for i, v := range values {
			whole[i] = rank(v)
		}
		return s.appendInts(dst, whole)
	}
	scale, last := math.Pow10(places), int64(0)
	for i, v := range values {
		if scaled := math.RoundToEven(v * scale); math.Abs(scaled) < 1<<53 {
			last = int64(scaled)
		}
		whole[i], rest[i] = last, rank(v)-rank(float64(last)/scale)
	}
	return s.appendSparse(s.appendInts(dst, whole), rest)
}

// Decode appends a chunk's readings to times and values.
func Decode(times []int64, values []float64, data []byte) ([]int64, []float64, error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	r := reader{data: data}
	n := r.count()
	times = slices.Grow(times, n)[:len(times)+n]
	values = slices.Grow(values, n)[:len(values)+n]
	s.readInts(&r, times[len(times)-n:])
	whole, out := s.whole[:n], values[len(values)-n:]
	places := r.byte()
	s.readInts(&r, whole)
	switch {
	case places == noDecimals:
		for i, w := range whole {
			out[i] = unrank(w)
		}
	case places <= maxPlaces:
		scale := math.Pow10(int(places))
		for i, w := range whole {
			out[i] = float64(w) / scale
		}
		if rest := s.codes[:n]; r.byte() != 0 {
			r.rice(rest)
			for i, code := range rest {
				out[i] = unrank(rank(out[i]) + unzigzag(code))
			}
		}
	default:
		r.failed = true
	}
	return times, values, r.end()
}

// EncodeInts appends 1 to MaxLen integers to dst.
func EncodeInts(dst []byte, ints []int64) []byte {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	return s.appendInts(binary.AppendUvarint(dst, uint64(len(ints))), ints)
}

// DecodeInts appends to ints what EncodeInts wrote.
func DecodeInts(ints []int64, data []byte) ([]int64, error) {
	s := scratches.Get().(*scratch)
	defer scratches.Put(s)
	r := reader{data: data}
	n := r.count()
	ints = slices.Grow(ints, n)[:len(ints)+n]
	s.readInts(&r, ints[len(ints)-n:])
	return ints, r.end()
}

// decimalPlaces judges from a sample. Values that it misses cost more bits, but stay exact.
func decimalPlaces(values []float64) int {
	const samples = 48
	places, tried, failed := 0, 0, 0
	for i := 0; i < len(values); i += len(values)/samples | 1 {
		tried++
		p := places
		for p <= maxPlaces && !isDecimal(values[i], p) {
			p++
		}
		if p > maxPlaces {
			failed++
		} else {
			places = p
		}
	}
	if failed*2 > tried {
		return noDecimals
	}
	return places
}

// isDecimal allows for the rounding error of a sum or product, as in 0.30000000000000004.
func isDecimal(v float64, places int) bool {
	scaled := math.Abs(v * math.Pow10(places))
	return scaled < 1e13 && math.Abs(scaled-math.RoundToEven(scaled)) <= scaled*1e-15
}

// rank numbers all float64 bit patterns so that neighbouring values differ by one.
func rank(v float64) int64 {
	bits := int64(math.Float64bits(v))
	return bits ^ (bits >> 63 & math.MaxInt64)
}

func unrank(r int64) float64 { return math.Float64frombits(uint64(r ^ (r >> 63 & math.MaxInt64))) }
