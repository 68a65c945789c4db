// Package archive keeps stations, streams and their readings.
package archive

import "time"

// Station is a site with streams.
type Station struct {
	// ID is short, stable and safe in a URL.
	ID string `json:"id"`
	// Name is what people call it: the name given or stated, else the file's base name.
	Name      string   `json:"name"`
	Latitude  *float64 `json:"latitude,omitempty"`
	Longitude *float64 `json:"longitude,omitempty"`
	Elevation *float64 `json:"elevation,omitempty"`
}

// Stream describes one series of readings. The archive never changes a Stream that it has handed out.
type Stream struct {
	// ID is short, stable and safe in a URL.
	ID string
	// Station is the ID of its station.
	Station string
	// Name, Unit and Description are as the source wrote them.
	Name        string
	Unit        string
	Description string
	// File is the file that first brought it, as the user named it. It is empty for a live feed.
	File string
	Notes

	// Points, First and Last leave masked readings out.
	Points      int64
	First, Last Reading
	// Revision rises whenever the unmasked readings change.
	Revision uint64
	// Updated is when readings last arrived, and Live whether they came from a feed.
	Updated time.Time
	Live    bool
}

// Notes are what people have said of a stream.
type Notes struct {
	// Label is the property that a person said it measures.
	Label string
	Tags  []string
	// Upstream holds the IDs of gauges upstream of this one.
	Upstream []string
	Masks    []Mask
	// Merged holds the IDs of the streams that were merged into this one.
	Merged []string
}

// Reading is one value at a time in Unix nanoseconds.
type Reading struct {
	Time  int64
	Value float64
}

// Mask hides readings without altering them: those from From to To, both included, and equal to Value if it is set.
type Mask struct {
	ID       string
	From, To int64
	Value    *float64
	Reason   string
	Created  time.Time
}
