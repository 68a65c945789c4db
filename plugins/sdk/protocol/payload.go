package protocol

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

// These keep a frame just under 1 MiB, the largest buffer that gRPC pools by size.
const (
	chunkReadings = 30_000
	chunkData     = 480_000
)

// ErrPayload means that the peer sent malformed chunks, or more than the receiver allows.
var ErrPayload = errors.New("bad payload")

// Payload is the bulk that goes with a frame's body. It may be of any size.
type Payload struct {
	Times  []int64
	Values []float64
	Data   []byte
}

// Conn is either end of a call.
type Conn interface {
	Send(*Frame) error
	Recv() (*Frame, error)
}

// Send writes the payload in chunks, the last of them in frame.
func Send(conn Conn, frame *Frame, p Payload) error {
	if len(p.Times) != len(p.Values) {
		return fmt.Errorf("%w: %d times but %d values", ErrPayload, len(p.Times), len(p.Values))
	}
	totalReadings, totalData := uint64(len(p.Times)), uint64(len(p.Data))
	// Send has marshalled a frame by the time it returns, so one buffer serves every chunk.
	packed := make([]byte, 16*min(len(p.Times), chunkReadings))
	for {
		n, size := min(len(p.Times), chunkReadings), min(len(p.Data), chunkData)
		times, values := packed[:8*n], packed[8*n:16*n]
		for i, t := range p.Times[:n] {
			binary.LittleEndian.PutUint64(times[8*i:8*i+8], uint64(t))
		}
		for i, v := range p.Values[:n] {
			binary.LittleEndian.PutUint64(values[8*i:8*i+8], math.Float64bits(v))
		}
		chunk := &Chunk{Times: times, Values: values, Data: p.Data[:size], TotalReadings: totalReadings, TotalData: totalData}
		p = Payload{p.Times[n:], p.Values[n:], p.Data[size:]}
		if len(p.Times) == 0 && len(p.Data) == 0 {
			frame.Chunk = chunk
			return conn.Send(frame)
		}
		if err := conn.Send(&Frame{Chunk: chunk}); err != nil {
			return err
		}
	}
}

// Receive reads up to the next frame that has a body. It refuses a payload of more than limit bytes.
func Receive(conn Conn, limit uint64) (*Frame, Payload, error) {
	var p Payload
	for {
		frame, err := conn.Recv()
		if err != nil {
			return nil, Payload{}, err
		}
		if frame.Chunk != nil {
			if err := p.add(frame.Chunk, limit); err != nil {
				return nil, Payload{}, err
			}
		}
		if frame.Body != nil {
			frame.Chunk = nil
			return frame, p, nil
		}
	}
}

func (p *Payload) add(c *Chunk, limit uint64) error {
	if len(c.Times) != len(c.Values) || len(c.Times)%8 != 0 {
		return fmt.Errorf("%w: a chunk has %d bytes of times and %d of values; each reading takes 8 of both",
			ErrPayload, len(c.Times), len(c.Values))
	}
	had, n := len(p.Times), len(c.Times)/8
	readings := max(c.TotalReadings, uint64(had+n))
	size := max(c.TotalData, uint64(len(p.Data)+len(c.Data)))
	if readings > limit/16 || size > limit-16*readings {
		return fmt.Errorf("%w: larger than %d MiB", ErrPayload, limit>>20)
	}
	times := slices.Grow(p.Times, int(readings)-had)[:had+n]
	values := slices.Grow(p.Values, int(readings)-had)[:had+n]
	packedTimes, packedValues := c.Times, c.Values
	for i := range n {
		times[had+i] = int64(binary.LittleEndian.Uint64(packedTimes[8*i : 8*i+8]))
		values[had+i] = math.Float64frombits(binary.LittleEndian.Uint64(packedValues[8*i : 8*i+8]))
	}
	p.Times, p.Values = times, values
	p.Data = append(slices.Grow(p.Data, int(size)-len(p.Data)), c.Data...)
	return nil
}
