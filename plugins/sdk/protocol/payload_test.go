package protocol

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"testing"

	"google.golang.org/protobuf/proto"
)

// wire is a connection that holds marshalled frames.
type wire [][]byte

func (w *wire) Send(f *Frame) error {
	data, err := proto.Marshal(f)
	*w = append(*w, data)
	return err
}

func (w *wire) Recv() (*Frame, error) {
	if len(*w) == 0 {
		return nil, io.EOF
	}
	f, data := new(Frame), (*w)[0]
	*w = (*w)[1:]
	return f, proto.Unmarshal(data, f)
}

func TestPayloadsOfAnySizeCrossInSmallFrames(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for _, readings := range []int{0, 1, chunkReadings, chunkReadings + 1, 3 * chunkReadings} {
		for _, size := range []int{0, 1, chunkData, 2*chunkData + 1} {
			var sent Payload
			for range readings {
				sent.Times, sent.Values = append(sent.Times, int64(r.Uint64())), append(sent.Values, r.NormFloat64())
			}
			for range size {
				sent.Data = append(sent.Data, byte(r.Uint32()))
			}
			var w wire
			if err := Send(&w, &Frame{Body: &Frame_Progress{Progress: "body"}}, sent); err != nil {
				t.Fatal(err)
			}
			if slices.ContainsFunc(w, func(frame []byte) bool { return len(frame) > 1<<20 }) {
				t.Fatal("a frame is over 1 MiB")
			}
			frame, got, err := Receive(&w, uint64(16*readings+size))
			if err != nil || frame.GetProgress() != "body" || len(w) > 0 ||
				!slices.Equal(got.Times, sent.Times) || !slices.Equal(got.Values, sent.Values) || !bytes.Equal(got.Data, sent.Data) {
				t.Fatalf("%d readings and %d bytes did not cross: %v", readings, size, err)
			}
		}
	}
}

func FuzzReceive(f *testing.F) {
	for _, c := range []*Chunk{{Times: make([]byte, 8), Values: make([]byte, 8)}, {Times: []byte{1}}, {TotalReadings: 1 << 62}, {TotalData: 1 << 63}} {
		chunk, _ := proto.Marshal(&Frame{Chunk: c})
		last, _ := proto.Marshal(&Frame{Chunk: c, Body: &Frame_Result{}})
		f.Add(chunk, last)
	}
	f.Fuzz(func(t *testing.T, first, second []byte) {
		const limit = 256
		_, p, err := Receive(&wire{first, second}, limit)
		if err == nil && (len(p.Times) != len(p.Values) || 16*len(p.Times)+len(p.Data) > limit) {
			t.Errorf("accepted %d times, %d values and %d bytes", len(p.Times), len(p.Values), len(p.Data))
		}
	})
}
