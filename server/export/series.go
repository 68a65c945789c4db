// Package export writes streams' readings as tables, as they are or converted and summarized by the hour or day.
package export

import (
	"math"
	"strconv"
	"time"
)

// Visit takes readings in time order. The slices are valid only during the call.
type Visit = func(times []int64, values []float64) error

// Readings passes over a stream. It can be called more than once.
type Readings func(Visit) error

// Series is a stream on its way out.
type Series struct {
	Station, Column, Unit string
	// Note says how the values differ from those stored, such as "1h mean".
	Note     string
	Readings Readings
}

// Convert applies a change of unit.
func (r Readings) Convert(convert func(float64) float64) Readings {
	return func(visit Visit) error {
		var converted []float64
		return r(func(times []int64, values []float64) error {
			converted = converted[:0]
			for _, value := range values {
				converted = append(converted, tidy(convert(value)))
			}
			return visit(times, converted)
		})
	}
}

// tidy drops the noise that arithmetic leaves in the last digits, so that 0.1 + 0.2 is written as 0.3.
func tidy(value float64) float64 {
	var room [32]byte
	value, _ = strconv.ParseFloat(string(strconv.AppendFloat(room[:0], value, 'e', 11, 64)), 64)
	return value
}

// AppendTime writes a time in RFC 3339, with as many decimals as it needs.
func AppendTime(out []byte, nanos int64, zone *time.Location) []byte {
	return time.Unix(0, nanos).In(zone).AppendFormat(out, time.RFC3339Nano)
}

// AppendValue writes the shortest text that reads back as the same number.
func AppendValue(out []byte, value float64) []byte {
	if size := math.Abs(value); size >= 1e21 || size < 1e-9 && size > 0 {
		return strconv.AppendFloat(out, value, 'e', -1, 64)
	}
	return strconv.AppendFloat(out, value, 'f', -1, 64)
}
