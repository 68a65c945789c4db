package sdk

import (
	"context"
	"encoding/json"
)

// Series holds readings in strictly rising time order. Values are finite, and masked readings are left out.
type Series struct {
	// Times are nanoseconds since the Unix epoch.
	Times  []int64
	Values []float64
}

// Len is the number of readings.
func (s Series) Len() int { return len(s.Times) }

// Stream says what is known of a stream besides its readings. Only ID is always set.
type Stream struct {
	ID string
	// Revision changes whenever the readings do, so ID and Revision together make a cache key.
	Revision string
	// Name, Unit and Description are as the source wrote them.
	Name        string
	Unit        string
	Description string
	Station     string
	Tags        []string
	// Label is the property that a person said the stream measures.
	Label string
	// Property is Label, or else the host's last verdict if it was sure. It is no evidence for a new verdict.
	Property string
	// Siblings are the IDs of the station's other streams.
	Siblings []string
	// SiblingRevisions holds the Revision of each of Siblings, or is empty.
	SiblingRevisions []string
	// Upstream are the IDs of the gauges that a person linked to this one.
	Upstream []string
}

// Host is what the host does for a plugin during one call.
type Host interface {
	// Stream returns another stream's description, without its readings.
	Stream(ctx context.Context, id string) (Stream, error)
	// Readings returns another stream's readings.
	Readings(ctx context.Context, id string) (Series, error)
	// Blob reads from the plugin's private store. A missing key gives [ErrNotFound].
	Blob(ctx context.Context, key string) ([]byte, error)
	// PutBlob writes durably to the plugin's private store. Nil data deletes the key.
	PutBlob(ctx context.Context, key string, data []byte) error
	// Blobs lists the keys that start with prefix, in order.
	Blobs(ctx context.Context, prefix string) ([]string, error)
}

// Env is what every call carries.
type Env struct {
	Host     Host
	Settings Values
	// Model is the blob key of what [Fitter.Fit] last returned, or empty if there is none.
	// The key changes with the content, so a decoded model can be cached under it.
	Model string
}

// Request asks for one stream to be analyzed.
type Request struct {
	Env
	Stream Stream
	Series Series
	// IdentifyOnly says that only candidates and the vector will be used, so other work may be skipped.
	IdentifyOnly bool
}

// FitRequest asks for a model. With Env.Model empty it is a reference model, trained on Examples alone.
// Otherwise Env.Model is the reference model, and Examples are all the streams that this user has labelled.
type FitRequest struct {
	Env
	Examples []Example
}

// Example is a stream with its Label set. [Host.Readings] serves its readings.
type Example struct {
	Stream Stream
	// Group names its network. Streams of one group share habits that do not carry over to others.
	Group string
}

// CompareRequest asks how close a stream is to each of a few others.
type CompareRequest struct {
	Env
	Stream Stream
	Series Series
	Others []Other
}

// Other is a stream on a shortlist, with the Vector and Model of this plugin's findings for it.
type Other struct {
	Stream Stream
	Vector []float32
	Model  []byte
}

// ActionRequest runs an [Action].
type ActionRequest struct {
	Env
	Params Values
	// Streams are the stored streams or file columns that the caller named. [Host.Readings] serves their readings.
	Streams []Stream
	// Input is the body that the caller sent, if any.
	Input []byte
	// Progress tells the caller how long work is going. It is never nil.
	Progress func(message string)
}

// ActionResult is an action's answer. Every field is optional.
type ActionResult struct {
	// Series is shown as time,value CSV. It may be long.
	Series Series
	// Report is JSON for people and programs.
	Report json.RawMessage
	// Reanalyze asks the host to run this plugin on every stream again, because what it knows has changed.
	Reanalyze bool
}
