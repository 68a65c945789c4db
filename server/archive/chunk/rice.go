package chunk

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// Codes are written in groups, low bit first. A group starts with the change in its width: 0 if all its codes are
// zero, else one more than the number k of low bits written plainly. A code is its high part as that many zeros and
// a one, then k bits. A high part of escape or more is escape zeros, the code's length in 6 bits, and the code.
const (
	groupLen = 16
	escape   = 12
)

type bitWriter struct {
	out  []byte
	used uint // in bits; the bytes of out past it are free to overwrite
	last uint64
}

// put writes up to 56 bits.
func (w *bitWriter) put(v uint64, n uint) {
	partial := w.used & 7
	word := w.last | v<<partial
	binary.LittleEndian.PutUint64(w.out[w.used>>3:], word)
	w.last = word >> ((partial + n) & 56)
	w.used += n
}

func (w *bitWriter) code(code uint64, k uint) {
	if high := code >> k; high < escape {
		w.put(1<<high, uint(high)+1)
	} else {
		k = uint(bits.Len64(code))
		w.put(uint64(k-1)<<escape, escape+6)
	}
	low := code & (1<<k - 1)
	w.put(uint64(uint32(low)), min(k, 32))
	w.put(low>>32, k-min(k, 32))
}

func appendRice(dst []byte, codes []uint64) []byte {
	const mostPerGroup = (groupLen+1)*(escape+6+64)/8 + 16
	w := bitWriter{out: dst, used: uint(len(dst)) * 8}
	previous := 0
	for group := range slices.Chunk(codes, groupLen) {
		w.out = slices.Grow(w.out[:w.used>>3], mostPerGroup)
		w.out = w.out[:cap(w.out)]
		width := groupWidth(group)
		w.code(zigzag(int64(width-previous)), 0)
		if previous = width; width == 0 {
			continue
		}
		k := uint(width-1) & 63
		for _, code := range group {
			if high := uint(code >> k); high < escape && k <= 56-escape {
				w.put((code&(1<<k-1)<<1|1)<<(high&63), high+1+k)
			} else {
				w.code(code, k)
			}
		}
	}
	return w.out[:(w.used+7)>>3]
}

// groupWidth follows the mean of the codes, held down by the mean of their lengths so that one outlier is escaped.
func groupWidth(group []uint64) int {
	var sum, lengths uint64
	for _, code := range group {
		sum += min(code, 1<<59)
		lengths += uint64(bits.Len64(code))
	}
	if sum == 0 {
		return 0
	}
	n := uint64(len(group))
	return max(1, min(bits.Len64(sum/n), int(lengths/n)+2, 64))
}

// reader reads a chunk. Past the end it gives zeros and notes the failure.
type reader struct {
	data   []byte
	at     uint // in bits
	failed bool
}

func (r *reader) end() error {
	if r.failed || r.at != uint(len(r.data))*8 {
		return ErrDamaged
	}
	return nil
}

// peek returns at least the next 57 bits.
func (r *reader) peek() uint64 {
	i := r.at >> 3
	if i+8 <= uint(len(r.data)) {
		return binary.LittleEndian.Uint64(r.data[i:]) >> (r.at & 7)
	}
	var last [8]byte
	copy(last[:], r.rest())
	return binary.LittleEndian.Uint64(last[:]) >> (r.at & 7)
}

func (r *reader) rest() []byte { return r.data[min(r.at>>3, uint(len(r.data))):] }

func (r *reader) take(n uint) uint64 {
	v := r.peek() & (1<<n - 1)
	r.at += n
	return v
}

func (r *reader) byte() byte { return byte(r.take(8)) }

func (r *reader) uvarint() uint64 {
	v, n := binary.Uvarint(r.rest())
	r.failed = r.failed || n <= 0
	r.at += uint(max(n, 0)) * 8
	return v
}

func (r *reader) varint() int64 { return unzigzag(r.uvarint()) }

func (r *reader) count() int {
	n := r.uvarint()
	if n < 1 || n > MaxLen {
		r.failed = true
		return 1
	}
	return int(n)
}

func (r *reader) code(k uint) uint64 {
	high := uint(bits.TrailingZeros64(r.peek()))
	if high < escape {
		r.at += high + 1
	} else {
		r.at += escape
		high, k = 0, uint(r.take(6))+1
	}
	low := r.take(min(k, 32))
	return uint64(high)<<k | r.take(k-min(k, 32))<<32 | low
}

func (r *reader) rice(codes []uint64) {
	width := int64(0)
	for group := range slices.Chunk(codes, groupLen) {
		if width += unzigzag(r.code(0)); width <= 0 || width > 64 {
			r.failed = r.failed || width != 0
			clear(group)
			continue
		}
		k := uint(width-1) & 63
		var word uint64
		var left uint // the bits of word that are known to be the chunk's
		for i := range group {
			if left < escape+k {
				word, left = r.peek(), 57
			}
			high := uint(bits.TrailingZeros64(word))
			n := high + 1 + k
			if high >= escape || n > left {
				group[i], left = r.code(k), 0
				continue
			}
			group[i] = uint64(high)<<k | word>>((high+1)&63)&(1<<k-1)
			word >>= n & 63
			left -= n
			r.at += n
		}
	}
	r.at = (r.at + 7) &^ 7
}
