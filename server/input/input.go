// Package input reads the files and payloads that people bring, and hands their readings to a Sink.
package input

import "time"

// Options say what a file cannot. The zero value works everything out.
type Options struct {
	// Name is the file's name or path, for messages.
	Name string
	// Timezone is an IANA name or an offset, for times that state none.
	Timezone string
	// DateOrder is dmy, mdy or ymd.
	DateOrder string
	// TimeColumn names the column that holds the time.
	TimeColumn string
	// Missing lists further cell texts that mean "no reading".
	Missing []string

	// Received, if set, marks a message from a live feed and says when it came. Readings with no time get that one.
	// One message is too little to judge missing codes by, so its values are taken as sent.
	Received time.Time
	// LineProtocol says that the input is InfluxDB line protocol, and Precision is the unit of its timestamps.
	// Without a Precision they are nanoseconds, unless their size shows another unit.
	LineProtocol bool
	Precision    time.Duration
}

// Sink takes readings as they are read, in file order.
type Sink interface {
	// Append adds readings to the column at that index of the final Summary.Columns. Times are Unix nanoseconds,
	// values are finite, and lines say where each stood. The slices are valid only during the call.
	Append(column int, times []int64, values []float64, lines []int64) error
}

// The values of Summary.Format.
const (
	Table        = "table"
	Workbook     = "xlsx"
	JSON         = "JSON"
	SenML        = "SenML"
	ThingSpeak   = "ThingSpeak"
	LineProtocol = "line protocol"
)

// Summary is what a whole file said of itself, and what was assumed in reading it.
type Summary struct {
	Format   string    `json:"format"`
	Stations []Station `json:"stations"`
	Columns  []Column  `json:"columns"`
	// Assumptions are plain sentences, such as "no time zone is stated, so UTC is used".
	Assumptions []string `json:"assumptions"`
	// Refused counts the readings that could not be taken; Problems describes the first few.
	Refused  int64     `json:"refused"`
	Problems []Problem `json:"problems,omitempty"`
	// Untimed says that some readings had no time of their own, and were timed from Options.Received.
	Untimed bool `json:"-"`
}

// Station is a site that a file describes.
type Station struct {
	// ID is the identifier that the file states, exactly as written, or empty.
	ID        string   `json:"id,omitempty"`
	Name      string   `json:"name,omitempty"`
	Latitude  *float64 `json:"latitude,omitempty"`
	Longitude *float64 `json:"longitude,omitempty"`
	Elevation *float64 `json:"elevation,omitempty"`
}

// Column is one stream of a file. Its Name is unique within its station.
type Column struct {
	// Station indexes Summary.Stations.
	Station     int    `json:"station"`
	Name        string `json:"name"`
	Unit        string `json:"unit,omitempty"`
	Description string `json:"description,omitempty"`
	// Position marks a coordinate, which is a stream only if it changes.
	Position bool `json:"-"`
	// Suspect lists values that are probably missing codes. They were passed to the sink, to be kept masked.
	Suspect []float64 `json:"suspect,omitempty"`
	// Skip, if set, says why the column turned out to be no sensor. Its readings are to be dropped.
	Skip string `json:"skip,omitempty"`
	// Unheld is set only by Load.
	Unheld Unheld `json:"-"`
}

// Problem names a line and what is wrong with it.
type Problem struct {
	Line    int64  `json:"line"`
	Message string `json:"message"`
}
