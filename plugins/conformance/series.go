package conformance

import (
	"math"
	"math/rand/v2"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

const longSeries = 2_000_000

// sample is a stream that real archives hold, with what usually goes wrong on it.
type sample struct {
	name, advice string
	series       sdk.Series
}

// weather is like an air temperature: a daily cycle on a slow wander.
func weather(n int, step time.Duration, seed uint64) sdk.Series {
	r := rand.New(rand.NewPCG(seed, 0))
	var wander float64
	return sdktest.Series(n, step, func(i int) float64 {
		wander = 0.995*wander + 0.2*r.NormFloat64()
		return math.Round(100*(12+wander-5*math.Cos(2*math.Pi*float64(i)*step.Hours()/24))) / 100
	})
}

func ordinary(seed uint64) sdk.Series { return weather(60*48, 30*time.Minute, seed) }

// shortSamples starts with an ordinary stream.
func shortSamples() []sample {
	const tooShort = "Check the number of readings before indexing or dividing, and return sdk.TooLittleData (FAILED_PRECONDITION)."
	gappy, ancient := ordinary(2), ordinary(3)
	var delay time.Duration
	for i := range gappy.Times {
		if i%97 == 96 {
			delay += time.Duration(i) * time.Hour
		}
		gappy.Times[i] += int64(delay + time.Duration(i*i%1000)*time.Second)
	}
	ancient.Times[0] = time.Date(1700, 1, 1, 0, 0, 0, 0, time.UTC).UnixNano()
	hourly := func(value func(int) float64) sdk.Series { return sdktest.Series(1000, time.Hour, value) }
	return []sample{
		{"ordinary series", "This is 60 days of half-hourly air temperature.", ordinary(1)},
		{"empty series", tooShort, sdk.Series{}},
		{"one point", tooShort, weather(1, time.Hour, 1)},
		{"two points", tooShort, weather(2, time.Hour, 1)},
		{"constant series", "Its range and deviation are zero, and dividing by them gives NaN.", hourly(func(int) float64 { return 7 })},
		{"gappy series", "Readings are not evenly spaced, and gaps last for months.", gappy},
		{"stray time", "One reading is dated 1700. Its time is negative, the span overflows an int64, and a dense grid would not fit in memory.", ancient},
		{"huge values", "Some readings are the largest 32-bit float, as loggers write for a fault. Their squares overflow a vector's elements.",
			hourly(func(i int) float64 { return []float64{1, 2, math.MaxFloat32, 3, -math.MaxFloat32, 0, 1e-40}[i%7] })},
	}
}

func longSample() sample {
	return sample{"very long series", "It has two million readings. Avoid quadratic work, and cap the triples and periods.", weather(longSeries, time.Minute, 4)}
}
