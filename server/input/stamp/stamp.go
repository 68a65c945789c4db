// Package stamp reads dates, times of day and zones as loggers and people write them.
package stamp

import (
	"fmt"
	"strings"
	"time"
)

// Order is the order of a date's fields.
type Order uint8

// The orders.
const (
	Unknown Order = iota
	DMY
	MDY
	YMD
)

// ParseOrder reads dmy, mdy or ymd. An empty text is Unknown.
func ParseOrder(text string) (Order, error) {
	for order := Unknown; order <= YMD; order++ {
		if strings.EqualFold(text, order.String()) {
			return order, nil
		}
	}
	return Unknown, fmt.Errorf("date order %q is not dmy, mdy or ymd", text)
}

func (o Order) String() string { return [...]string{"", "dmy", "mdy", "ymd"}[o] }

// Words spells the order out.
func (o Order) Words() string {
	return [...]string{"", "day, month, year", "month, day, year", "year, month, day"}[o]
}

// The years that Unix nanoseconds can hold in full.
const (
	firstYear = 1678
	lastYear  = 2261
)

const day = int64(24 * time.Hour)

// Stamp is a time as written. It may name a day that does not exist.
type Stamp struct {
	// Date holds the fields in the order written, or as year, month and day if Order is YMD.
	Date [3]int
	// Order is Unknown for a date such as 01/02/03.
	Order Order
	// HasClock says that a time of day was written, and HasOffset an offset from UTC.
	HasClock, HasOffset bool
	// Clock is the time since midnight in nanoseconds. Hour 24 is the next midnight.
	Clock int64
	// Offset is in seconds east of UTC.
	Offset int
	// Zone is a zone's name, such as CEST, if one stood in place of an offset. It aliases the text.
	Zone []byte
}

// Wall is the time on the wall clock, in nanoseconds since 1970. The order is used if the stamp does not tell its own.
func (s *Stamp) Wall(order Order) (int64, bool) {
	y, m, d := s.Date[0], s.Date[1], s.Date[2]
	if s.Order == Unknown {
		switch order {
		case DMY:
			y, d = d, y
		case MDY:
			y, m, d = d, y, m
		case Unknown:
			return 0, false
		}
		y = FullYear(y)
	}
	if y < firstYear || y > lastYear || m < 1 || m > 12 || d < 1 || d > 28 && d > daysIn(y, m) {
		return 0, false
	}
	return daysSince1970(y, m, d)*day + s.Clock, true
}

// FullYear takes a two-digit year as one from 1969 to 2068.
func FullYear(year int) int {
	switch {
	case year < 69:
		return year + 2000
	case year < 100:
		return year + 1900
	}
	return year
}

func daysIn(year, month int) int {
	return int(daysSince1970(year+month/12, month%12+1, 1) - daysSince1970(year, month, 1))
}

// daysSince1970 counts years from March, which puts the leap day last.
func daysSince1970(year, month, dayOfMonth int) int64 {
	y, m := uint32(year), uint32(month)
	if m <= 2 {
		y, m = y-1, m+12
	}
	return int64(y*365+y/4-y/100+y/400+(153*(m-3)+2)/5) + int64(dayOfMonth) - 719469
}
