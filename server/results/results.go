// Package results defines what analysis leaves in storage. Field names are the stored format.
package results

import (
	"encoding/json"
	"time"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/server/records"
)

// The tables. Runs, Details and Lists are keyed by [Key], Verdicts by stream, and States and Settled by name.
const (
	Runs     records.Kind[Run]     = "runs"
	Details  records.Kind[Detail]  = "findings"
	Verdicts records.Kind[Verdict] = "verdicts"
	Lists    records.Kind[List]    = "lists"
	States   records.Kind[State]   = "analyzers"
	// Settled holds, for each method, the digest of all its vectors when its lists were last known to be right.
	Settled records.Kind[uint64] = "settled"
)

// Combined names the similarity method that uses the verdict's vector.
const Combined = "combined"

// Key joins an analyzer or method to a stream.
func Key(name, stream string) string { return name + "/" + stream }

// Seen says which state of a stream a result was made from.
type Seen struct {
	Revision uint64
	Points   int64
	// At is when, in Unix nanoseconds.
	At int64
	// Context is a digest of everything else that the result depends on.
	Context uint64
}

// Time is At as a time.
func (s Seen) Time() time.Time { return time.Unix(0, s.At).UTC() }

// Extent is how much data an analyzer was given.
type Extent struct {
	Readings int64
	From, To int64
}

// Days is the length of the extent.
func (e Extent) Days() float64 { return float64(e.To-e.From) / float64(24*time.Hour) }

// Run is one analyzer's last attempt at one stream. A failed attempt keeps the findings of the one before.
type Run struct {
	Seen Seen
	// Found is when the findings were made, in Unix nanoseconds, or zero if no attempt has succeeded.
	Found   int64
	Version string
	Extent  Extent
	Vector  []float32 `cbor:",omitempty"`
	// Note says why there are no findings, such as too little data.
	Note string `cbor:",omitempty"`
	// Error is why the last Attempts attempts failed.
	Error    string `cbor:",omitempty"`
	Attempts int    `cbor:",omitempty"`
}

// Detail is the part of a run's findings that is not kept in memory or in the graph.
type Detail struct {
	Candidates []sdk.Candidate `cbor:",omitempty"`
	Model      []byte          `cbor:",omitempty"`
	Periods    []sdk.Period    `cbor:",omitempty"`
	Report     json.RawMessage `cbor:",omitempty"`
}

// Verdict is the host's judgement of a stream from all its runs. A person's label is kept with the stream, not here.
type Verdict struct {
	// Described is the state of the stream that the graph shows.
	Described Seen
	// Evidence is a digest of the runs that were judged, or zero before any were. At is when, in Unix nanoseconds.
	Evidence uint64
	At       int64
	Extent   Extent
	// Property, Kind and Unit are empty when unsure.
	Property, Kind, Unit string          `cbor:",omitempty"`
	Candidates           []sdk.Candidate `cbor:",omitempty"`
	Vector               []float32       `cbor:",omitempty"`
	// Terms are the plain words that analyzers found in its name and tags.
	Terms []string `cbor:",omitempty"`
}

// List stands for the similarities of one stream by one method, which are in the graph.
type List struct {
	// Digest covers the vectors that the list was made from.
	Digest uint64
	// Reach and Last are the distance and ID at the end of the shortlist.
	Reach float32
	Last  string
}

// State is what the host keeps for one analyzer.
type State struct {
	// Epoch changes when every stream is to be analyzed again.
	Epoch int64
	// Model is the blob key of what it learned from this user's labels, and Labels a digest of them.
	Model  string
	Labels uint64
}
