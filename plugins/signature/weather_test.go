package signature

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/sdktest"
)

// wander is a first-order random process of unit variance, which forgets in about so many hours.
func wander(random *rand.Rand, hours float64) func() float64 {
	keep, v := math.Exp(-1/hours), random.NormFloat64()
	return func() float64 {
		v = keep*v + math.Sqrt(1-keep*keep)*random.NormFloat64()
		return v
	}
}

func hourly(days int, value func(hour int) float64) sdk.Series {
	return sdktest.Series(days*24, time.Hour, value)
}

func mapped(s sdk.Series, f func(float64) float64) sdk.Series {
	return sdktest.Series(s.Len(), time.Hour, func(i int) float64 { return f(s.Values[i]) })
}

// weather simulates a station in metric units, by property.
func weather(seed uint64, days int) map[string]sdk.Series {
	random := rand.New(rand.NewPCG(seed, 1))
	tenths := func(v float64) float64 { return math.Round(10*v) / 10 }
	wave := func(hour int, peak float64) float64 { return math.Cos(2 * math.Pi * (float64(hour) - peak) / 24) }
	airMass, cloud, breeze, front := wander(random, 90), wander(random, 12), wander(random, 14), wander(random, 12)
	air := hourly(days, func(h int) float64 { return tenths(14 + 3*airMass() + 4.5*wave(h, 15) + 0.6*wave(2*h, 26)) })
	dew := hourly(days, func(h int) float64 {
		return tenths(air.Values[h] - max(0, 4.5+4*wave(h, 15)+0.6*wave(2*h, 26)+1.5*cloud()))
	})
	magnus := func(c float64) float64 { return 17.62 * c / (243.12 + c) }
	wind := hourly(days, func(h int) float64 {
		return tenths(math.Abs(3.6+1.5*breeze()+0.7*wave(h, 14)) * (1 + 0.12*random.NormFloat64()))
	})
	bearing, wet, tendency, anomaly := 200.0, false, 0.0, 0.0
	return map[string]sdk.Series{
		airTemperature: air, dewPoint: dew, windSpeed: wind,
		humidity: hourly(days, func(h int) float64 { return math.Round(100 * math.Exp(magnus(dew.Values[h])-magnus(air.Values[h]))) }),
		gust:     mapped(wind, func(v float64) float64 { return tenths(v * (1.5 + 0.4*random.Float64())) }),
		windDirection: hourly(days, func(int) float64 {
			bearing = math.Mod(bearing+25*random.NormFloat64()+360, 360)
			return math.Round(bearing)
		}),
		pressure: hourly(days, func(int) float64 {
			tendency = 0.35 * front()
			anomaly = 0.99*anomaly + tendency
			return tenths(1012 + anomaly)
		}),
		sunlight: hourly(days, func(h int) float64 { return math.Round(max(0, 900*wave(h, 12)) * (0.55 + 0.45*random.Float64())) }),
		rain: hourly(days, func(int) float64 {
			if wet = random.Float64() < 0.02+0.6*one(wet); !wet {
				return 0
			}
			return 0.2 * math.Ceil(5*random.ExpFloat64())
		}),
	}
}

// addStation stores the series as one station's streams, each named by its key.
func addStation(r *sdktest.Runner, station string, columns map[string]sdk.Series) map[string]sdk.Stream {
	streams := map[string]sdk.Stream{}
	for name, series := range columns {
		s := sdk.Stream{ID: station + "/" + name, Name: name, Revision: "1"}
		for other := range columns {
			if other != name {
				s.Siblings = append(s.Siblings, station+"/"+other)
			}
		}
		streams[name] = r.Add(s, series)
	}
	return streams
}

// best analyzes a stored stream and returns its best candidate, which is empty if there is none.
func best(t *testing.T, r *sdktest.Runner, stream sdk.Stream) sdk.Candidate {
	t.Helper()
	series, err := r.Readings(t.Context(), stream.ID)
	if err != nil {
		t.Fatal(err)
	}
	f, err := r.Analyze(t.Context(), stream, series)
	if err != nil {
		t.Fatal(err)
	}
	return append(f.Candidates, sdk.Candidate{})[0]
}

// strangers simulates things that are no weather. Their sizes are those of temperatures, humidities and pressures.
func strangers(seed uint64, days int) map[string]sdk.Series {
	random := rand.New(rand.NewPCG(seed, 2))
	size := []float64{1, 8, 20, 60, 100, 400, 1000}[seed%7]
	count, price, on, busy := 0.0, size, false, wander(random, 3)
	return map[string]sdk.Series{
		"alarm":    hourly(days, func(h int) float64 { return float64(h % 97 / 93) }),
		"constant": hourly(days, func(int) float64 { return size }),
		"index":    hourly(days, func(h int) float64 { return float64(h) }),
		"counter":  hourly(days, func(int) float64 { count += size * random.Float64(); return count }),
		"uptime":   hourly(days, func(h int) float64 { return float64(h % 100) }),
		"noise":    hourly(days, func(int) float64 { return size * (1 + 0.2*random.NormFloat64()) }),
		"uniform":  hourly(days, func(int) float64 { return size * random.Float64() }),
		"price":    hourly(days, func(int) float64 { price *= 1 + 0.003*random.NormFloat64(); return price }),
		"switch":   hourly(days, func(int) float64 { on = on != (random.Float64() < 0.1); return one(on) }),
		"CPU load": hourly(days, func(int) float64 {
			return min(100, 5+8*math.Exp(0.6*busy())*random.Float64()+70*one(random.Float64() < 0.04)*random.Float64())
		}),
	}
}
