package chunk

import (
	"compress/gzip"
	"encoding/binary"
	"encoding/csv"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/internal/shareddata"
)

func roundTrip(t testing.TB, times []int64, values []float64) int {
	t.Helper()
	data := Encode([]byte("x"), times, values)[1:]
	gotTimes, gotValues, err := Decode([]int64{7}, []float64{7}, data)
	sameBits := func(a, b float64) bool { return math.Float64bits(a) == math.Float64bits(b) }
	if err != nil || !slices.Equal(gotTimes[1:], times) || !slices.EqualFunc(gotValues[1:], values, sameBits) {
		t.Fatalf("%v\n%v\n%v\ncame back as\n%v\n%v", err, times, values, gotTimes[1:], gotValues[1:])
	}
	if ints, err := DecodeInts(nil, EncodeInts(nil, times)); err != nil || !slices.Equal(ints, times) {
		t.Fatalf("%v came back as %v, %v", times, ints, err)
	}
	if _, _, err := Decode(nil, nil, data[:len(data)-1]); err == nil {
		t.Fatal("a cut chunk was accepted")
	}
	return len(data)
}

func TestAnyReadingsSurvive(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	odd := []float64{0, math.Copysign(0, -1), math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, 5e-324, 1 << 53, -9999, 1e-22}
	valueKinds := []func() float64{
		func() float64 { return float64(rng.IntN(400)-200) / 10 },
		func() float64 { return float64(rng.IntN(400)) * 0.1 },
		func() float64 { return float64(float32(rng.NormFloat64())) },
		func() float64 { return math.Float64frombits(rng.Uint64()) },
		func() float64 { return odd[rng.IntN(len(odd))] },
		func() float64 { return 0 },
	}
	stepKinds := []func() int64{
		func() int64 { return 60e9 },
		func() int64 { return 60e9 + rng.Int64N(1000)*1e6 },
		func() int64 { return int64(rng.Uint64()) >> rng.IntN(64) },
		func() int64 { return []int64{math.MinInt64, math.MaxInt64, 0, -1}[rng.IntN(4)] },
		func() int64 { return math.MinInt64 * rng.Int64N(2) },
	}
	for range 3000 {
		n := 1 + rng.IntN(1<<rng.IntN(13))
		times, values := make([]int64, n), make([]float64, n)
		usual, rare, at := rng.IntN(30), rng.IntN(30), int64(rng.Uint64())
		for i := range n {
			kind := usual
			if rng.IntN(20) == 0 {
				kind = rare
			}
			at += stepKinds[kind%5]()
			times[i], values[i] = at, valueKinds[kind%6]()
		}
		roundTrip(t, times, values)
	}
}

func walk(n int) (times []int64, values []float64) {
	rng, level := rand.New(rand.NewPCG(2, 2)), 150
	for i := range n {
		level += int(rng.NormFloat64() * 4)
		times, values = append(times, 1.7e18+int64(i)*600e9), append(values, float64(level)/10)
	}
	return times, values
}

func TestShortDecimalsTakeUnderFiveBits(t *testing.T) {
	times, values := walk(MaxLen)
	if size := roundTrip(t, times, values); size*8 > 5*MaxLen {
		t.Errorf("%d bytes", size)
	}
}

func TestRealReadingsTakeUnderTenBits(t *testing.T) {
	files, _ := filepath.Glob(filepath.Join(shareddata.Path(t, "streams"), "*", "*.csv.gz"))
	var size, count int
	for i := 0; i < len(files); i += 5 {
		rows := readCSV(t, files[i])
		for column := 1; column < len(rows[0]); column++ {
			var times []int64
			var values []float64
			for _, row := range rows[1:] {
				if v, err := strconv.ParseFloat(row[column], 64); err == nil {
					at, err := time.Parse(time.RFC3339, row[0])
					if err != nil {
						t.Fatal(err)
					}
					times, values = append(times, at.UnixNano()), append(values, v)
				}
			}
			for from := 0; from < len(times); from += MaxLen {
				to := min(from+MaxLen, len(times))
				size += roundTrip(t, times[from:to], values[from:to])
			}
			count += len(times)
		}
	}
	t.Logf("%.3f bytes for each of %d readings", float64(size)/float64(count), count)
	if size*8 >= count*10 {
		t.Fail()
	}
}

func readCSV(t *testing.T, path string) [][]string {
	f, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	z, err := gzip.NewReader(f)
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(z).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

// FuzzChunk takes its input both as a chunk, which must not panic, and as readings, which must survive.
func FuzzChunk(f *testing.F) {
	times, values := walk(40)
	f.Add(Encode(nil, times, values))
	f.Fuzz(func(t *testing.T, data []byte) {
		if times, values, err := Decode(nil, nil, data); err == nil {
			roundTrip(t, times, values)
		}
		var times []int64
		var values []float64
		for ; len(data) >= 16 && len(times) < MaxLen; data = data[16:] {
			times = append(times, int64(binary.BigEndian.Uint64(data)))
			values = append(values, math.Float64frombits(binary.BigEndian.Uint64(data[8:])))
		}
		if len(times) > 0 {
			roundTrip(t, times, values)
		}
	})
}

func BenchmarkEncode(b *testing.B) {
	times, values := walk(MaxLen)
	var data []byte
	for b.Loop() {
		data = Encode(data[:0], times, values)
	}
}

func BenchmarkDecode(b *testing.B) {
	times, values := walk(MaxLen)
	data := Encode(nil, times, values)
	for b.Loop() {
		times, values, _ = Decode(times[:0], values[:0], data)
	}
}
