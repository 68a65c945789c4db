package sdk

import "encoding/json"

// Findings are what an analyzer learned from one stream. Every field is optional.
// They replace the plugin's earlier findings for that stream.
type Findings struct {
	// Candidates are the properties that the stream may measure, best first.
	// Confidences sum to at most 1; the rest is the chance that it is none of them.
	Candidates []Candidate
	// Vector places the stream among others: the host finds similar streams by Euclidean distance.
	// It has the same length for every stream.
	Vector []float32
	// Model is the plugin's own summary of this stream, handed back in [Other]. Keep it to a few kilobytes.
	Model []byte
	// Triples go into the plugin's named graph for this stream.
	Triples []Triple
	// Periods are spans that deserve a person's attention.
	Periods []Period
	// Report is a small JSON object of figures for people and programs.
	Report json.RawMessage
}

// Candidate is a property that a stream may measure.
type Candidate struct {
	// Property is a CF standard name, or one of sensegraph's own such as battery_voltage.
	Property   string  `json:"property"`
	Confidence float64 `json:"confidence"`
	// Unit is the unit that the values would then be in, if the analyzer can tell.
	Unit string `json:"unit,omitempty"`
	// Reasons are short plain phrases, such as "0 to 360, wraps around".
	Reasons []string `json:"reasons,omitempty"`
}

// Period is a span of a stream, both ends included, in Unix nanoseconds.
type Period struct {
	From int64 `json:"from"`
	To   int64 `json:"to"`
	// Kind is one word, such as stuck, gap or spike.
	Kind   string `json:"kind"`
	Reason string `json:"reason,omitempty"`
}

// Triple is one statement. An empty Subject is the stream itself.
// A node is an absolute IRI, or "_:name" for one that exists only within these findings.
type Triple struct {
	Subject   string
	Predicate string
	Object    Object
}

// Object is a node or a literal.
type Object struct {
	// Node is set for a node. Otherwise the object is the literal Value, whose Datatype is an IRI or empty for text.
	Node     string
	Value    string
	Datatype string
}
