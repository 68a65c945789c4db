package export

import (
	"io"
	"math"
	"strconv"
	"time"
)

// WritePlain writes one series as time,value CSV in UTC. It is built for generated series of many millions.
func WritePlain(w io.Writer, times []int64, values []float64) error {
	const second, day = int64(time.Second), int64(24 * time.Hour)
	out := append(make([]byte, 0, 257<<10), "time,value\n"...)
	var (
		date     []byte
		midnight int64
	)
	for i, t := range times {
		if t < 0 || t%second != 0 {
			out = AppendTime(out, t, time.UTC)
		} else {
			if date == nil || t < midnight || t-midnight >= day {
				midnight, date = t-t%day, time.Unix(0, t).UTC().AppendFormat(date[:0], "2006-01-02T")
			}
			s := uint32((t - midnight) / second)
			out = append(append(out, date...), '0'+byte(s/36000), '0'+byte(s/3600%10), ':', '0'+byte(s/600%6), '0'+byte(s/60%10), ':', '0'+byte(s/10%6), '0'+byte(s%10), 'Z')
		}
		if out = append(appendShort(append(out, ','), values[i]), '\n'); len(out) > 256<<10 {
			if _, err := w.Write(out); err != nil {
				return err
			}
			out = out[:0]
		}
	}
	_, err := w.Write(out)
	return err
}

// appendShort is AppendValue, faster for the few decimals that sensors give.
func appendShort(out []byte, value float64) []byte {
	size := math.Abs(value)
	scaled := uint64(size*1e4 + 0.5)
	if !(size < 1e10) || float64(scaled)/1e4 != size {
		return AppendValue(out, value)
	}
	if math.Signbit(value) {
		out = append(out, '-')
	}
	out = strconv.AppendUint(out, scaled/1e4, 10)
	rest := uint32(scaled % 1e4)
	if rest == 0 {
		return out
	}
	out = append(out, '.', '0'+byte(rest/1000), '0'+byte(rest/100%10), '0'+byte(rest/10%10), '0'+byte(rest%10))
	for out[len(out)-1] == '0' {
		out = out[:len(out)-1]
	}
	return out
}
