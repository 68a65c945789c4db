// Package archive keeps stations, streams and their readings.
package archive

import (
	"time"

	"github.com/sensegraph/sensegraph/server/input"
)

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

// Source says where staged readings came from, and how to store them.
type Source struct {
	// File is the file as the user named it, and Path its full path. Path is empty for an upload or a feed.
	File, Path string
	// Station names the station, whatever the file states.
	Station string
	// StationID, if set, is the existing station that takes the readings, however it came to be known.
	StationID string
	// Live marks readings from a feed.
	Live bool
	// Replace lets readings overwrite stored ones that they contradict.
	Replace bool
	// DryRun makes the report and stores nothing.
	DryRun bool
}

// Report says what became of readings. Each is counted once, as added, repeated or conflicting.
type Report struct {
	Added       int64 `json:"added"`
	Repeated    int64 `json:"repeated"`
	Conflicting int64 `json:"conflicting"`
	// Masked counts the added readings that a mask hides.
	Masked int64 `json:"masked"`
	// Problems describes the first few conflicts.
	Problems []input.Problem `json:"problems,omitempty"`
	// Notes are plain sentences on what the archive decided.
	Notes   []string       `json:"notes,omitempty"`
	Streams []StreamReport `json:"streams"`
}

// StreamReport is one stream's part of a Report.
type StreamReport struct {
	ID string `json:"id"`
	// Station is the ID of the stream's station.
	Station     string `json:"station"`
	Column      string `json:"column"`
	New         bool   `json:"new"`
	Added       int64  `json:"added"`
	Repeated    int64  `json:"repeated"`
	Conflicting int64  `json:"conflicting"`
}
