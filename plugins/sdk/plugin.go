package sdk

import "context"

// Plugin describes an analyzer to the host. Name, Version and Analyzer are required.
type Plugin struct {
	// Name is lower-case letters, digits and hyphens. It names the plugin's graphs and its similarity method.
	Name string
	// Version changes whenever findings would: the host then analyzes every stream again.
	Version     string
	Description string
	// Settings are what an operator may configure. Every request carries their values.
	Settings []Param
	// Analyzer may also implement [Fitter] and [Comparer]. It is called concurrently.
	Analyzer Analyzer
	Actions  []Action
}

// Analyzer examines one stream.
type Analyzer interface {
	Analyze(ctx context.Context, req *Request) (*Findings, error)
}

// AnalyzerFunc makes an [Analyzer] of a function.
type AnalyzerFunc func(ctx context.Context, req *Request) (*Findings, error)

// Analyze calls f.
func (f AnalyzerFunc) Analyze(ctx context.Context, req *Request) (*Findings, error) {
	return f(ctx, req)
}

// Fitter learns a model from labelled streams. The host keeps it and names it in later requests.
type Fitter interface {
	Fit(ctx context.Context, req *FitRequest) (model []byte, err error)
}

// Comparer re-ranks the streams that the host found by vector.
// It returns one weight for each of req.Others, from 0 to 1; higher is closer.
type Comparer interface {
	Compare(ctx context.Context, req *CompareRequest) ([]float64, error)
}

// Action is a named operation that people run from the command line or over HTTP.
type Action struct {
	Name        string
	Description string
	Params      []Param
	// NeedsStream makes the host refuse a call that names no stream or file.
	NeedsStream bool
	// Writes marks an action that changes the plugin's blobs. It needs a token that may write.
	Writes bool
	// Admin marks an action that reads the server's files or contacts other hosts. It needs an admin token.
	Admin bool
	Run   func(ctx context.Context, req *ActionRequest) (*ActionResult, error)
}

// Param declares a setting or an action's parameter.
type Param struct {
	Name        string `json:"name"`
	Description string `json:"description"`
	// Default stands in when no value is given.
	Default string `json:"default,omitempty"`
}

// Values holds settings or parameters by name, defaults included.
type Values map[string]string
