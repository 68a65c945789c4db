package chunk

import (
	"encoding/binary"
	"math/bits"
)

// How each step between integers is predicted. The misses are stored.
const (
	steady   = iota // every step is the same, and nothing more is stored
	typical         // a step is near one that is stored once: a clock, or a noisy level
	momentum        // a step is near half the one before
	smooth          // a step is near the one before
)

// appendInts writes the first integer, the steps' common divisor, a predictor and its misses.
func (s *scratch) appendInts(dst []byte, ints []int64) []byte {
	dst = binary.AppendVarint(dst, ints[0])
	if len(ints) == 1 {
		return dst
	}
	steps := s.steps[:len(ints)-1]
	first, varies := ints[1]-ints[0], int64(0)
	for i := range steps {
		steps[i] = ints[i+1] - ints[i]
		varies |= steps[i] ^ first
	}
	if varies == 0 {
		return binary.AppendVarint(append(dst, steady), first)
	}
	divisor := divide(steps)
	predictor, usual := choosePredictor(steps)
	dst = binary.AppendVarint(binary.AppendVarint(append(dst, predictor), divisor), usual)
	codes, guess := s.codes[:len(steps)], usual
	for i, step := range steps {
		codes[i] = zigzag(step - guess)
		guess = predict(predictor, usual, step)
	}
	return appendRice(dst, codes)
}

func predict(predictor byte, usual, previous int64) int64 {
	switch predictor {
	case momentum:
		return previous / 2
	case smooth:
		return previous
	}
	return usual
}

func (s *scratch) readInts(r *reader, ints []int64) {
	value := r.varint()
	ints[0], ints = value, ints[1:]
	if len(ints) == 0 {
		return
	}
	predictor, unit := r.byte(), r.varint()
	if predictor == steady {
		for i := range ints {
			value += unit
			ints[i] = value
		}
		return
	}
	r.failed = r.failed || predictor > smooth
	usual, codes := r.varint(), s.codes[:len(ints)]
	r.rice(codes)
	guess := usual
	for i, code := range codes {
		step := guess + unzigzag(code)
		guess = predict(predictor, usual, step)
		value += step * unit
		ints[i] = value
	}
}

// appendSparse writes integers that are mostly, and usually all, zero.
func (s *scratch) appendSparse(dst []byte, ints []int64) []byte {
	codes, some := s.codes[:len(ints)], int64(0)
	for i, v := range ints {
		codes[i] = zigzag(v)
		some |= v
	}
	if some == 0 {
		return append(dst, 0)
	}
	return appendRice(append(dst, 1), codes)
}

// divide divides steps, which are not all zero, by their greatest common divisor, and returns it.
func divide(steps []int64) int64 {
	var divisor, previous int64
	for _, step := range steps {
		if step == previous {
			continue
		}
		previous = step
		for divisor != 0 && step%divisor != 0 {
			step, divisor = divisor, step%divisor
		}
		if divisor == 0 {
			divisor = step
		}
		if divisor == 1 || divisor == -1 {
			return 1
		}
	}
	divisor = max(divisor, -divisor)
	previous = 0
	var quotient int64
	for i, step := range steps {
		if step != previous {
			previous, quotient = step, step/divisor
		}
		steps[i] = quotient
	}
	return divisor
}

// choosePredictor compares the predictors on a sample.
func choosePredictor(steps []int64) (predictor byte, usual int64) {
	a, b, c := steps[len(steps)/4], steps[len(steps)/2], steps[len(steps)*3/4]
	median := max(min(a, b), min(max(a, b), c))
	var still, even, half, whole int
	for i, stride := 1, len(steps)/128|1; i < len(steps); i += stride {
		step, previous := steps[i], steps[i-1]
		still += bits.Len64(zigzag(step))
		even += bits.Len64(zigzag(step - median))
		half += bits.Len64(zigzag(step - previous/2))
		whole += bits.Len64(zigzag(step - previous))
	}
	switch min(still, even, half, whole) {
	case still:
		return typical, 0
	case even:
		return typical, median
	case half:
		return momentum, 0
	}
	return smooth, steps[0]
}

func zigzag(v int64) uint64   { return uint64(v<<1 ^ v>>63) }
func unzigzag(u uint64) int64 { return int64(u>>1) ^ -int64(u&1) }
