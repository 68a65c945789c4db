package sdk

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Limits on one stream's [Findings].
const (
	MaxCandidates = 1000
	MaxVector     = 4096
	MaxTriples    = 10_000
	MaxPeriods    = 10_000
	MaxModel      = 1 << 20
	MaxReport     = 1 << 20
	// MaxFindings bounds the encoded size of all of them together.
	MaxFindings = 4 << 20
)

const (
	maxDeclared = 100
	maxWord     = 200
	maxPhrase   = 1000
	maxReasons  = 32
	maxIRI      = 2048
	maxLiteral  = 64 << 10

	lower   = "abcdefghijklmnopqrstuvwxyz"
	letters = lower + "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits  = "0123456789"
	sosa    = "http://www.w3.org/ns/sosa/"
)

// Validate reports why the host would refuse these findings.
func (f *Findings) Validate() error {
	for _, size := range []struct {
		what     string
		n, limit int
	}{
		{"candidates", len(f.Candidates), MaxCandidates}, {"vector elements", len(f.Vector), MaxVector},
		{"triples", len(f.Triples), MaxTriples}, {"periods", len(f.Periods), MaxPeriods},
		{"bytes of model", len(f.Model), MaxModel}, {"bytes of report", len(f.Report), MaxReport},
	} {
		if size.n > size.limit {
			return fmt.Errorf("%d %s; the limit is %d", size.n, size.what, size.limit)
		}
	}
	if err := validateCandidates(f.Candidates); err != nil {
		return err
	}
	for i, v := range f.Vector {
		if !finite(float64(v)) {
			return fmt.Errorf("vector element %d is %v", i, v)
		}
	}
	for i, t := range f.Triples {
		if err := t.validate(); err != nil {
			return fmt.Errorf("triple %d: %w", i, err)
		}
	}
	for i, p := range f.Periods {
		switch {
		case p.From > p.To:
			return fmt.Errorf("period %d ends before it starts", i)
		case !isWord(p.Kind, letters, letters+digits+"-_"):
			return fmt.Errorf("period %d: kind %.80q must be one word", i, p.Kind)
		case !isPhrase(p.Reason):
			return fmt.Errorf("period %d: the reason must be one line of at most %d bytes", i, maxPhrase)
		}
	}
	if len(f.Report) > 0 && (!validJSON(f.Report) || bytes.TrimSpace(f.Report)[0] != '{') {
		return errors.New("the report is not a JSON object")
	}
	return nil
}

// Validate reports why the host would refuse this result.
func (r *ActionResult) Validate() error {
	if len(r.Report) > 0 && !validJSON(r.Report) {
		return errors.New("the report is not JSON")
	}
	return r.Series.Validate()
}

// Validate reports the first reading that is out of order or not finite.
func (s Series) Validate() error {
	if len(s.Times) != len(s.Values) {
		return fmt.Errorf("the series has %d times but %d values", len(s.Times), len(s.Values))
	}
	for i, v := range s.Values {
		if !finite(v) {
			return fmt.Errorf("reading %d is %v", i, v)
		}
		if i > 0 && s.Times[i] <= s.Times[i-1] {
			return fmt.Errorf("reading %d is not later than the one before it", i)
		}
	}
	return nil
}

// ValidateWeights reports why the host would refuse weights as the answer to req.
func (req *CompareRequest) ValidateWeights(weights []float64) error {
	if len(weights) != len(req.Others) {
		return fmt.Errorf("%d weights for %d streams", len(weights), len(req.Others))
	}
	for i, w := range weights {
		if !isShare(w) {
			return fmt.Errorf("weight %d is %v, not from 0 to 1", i, w)
		}
	}
	return nil
}

func validateCandidates(candidates []Candidate) error {
	const rounding = 1e-4
	var sum float64
	for i, c := range candidates {
		switch {
		case !isWord(c.Property, letters+digits, letters+digits+"_-."):
			return fmt.Errorf("candidate %d: property %.80q must be a name such as air_temperature", i, c.Property)
		case !isShare(c.Confidence):
			return fmt.Errorf("candidate %s: confidence is %v, not from 0 to 1", c.Property, c.Confidence)
		case len(c.Reasons) > maxReasons:
			return fmt.Errorf("candidate %s: %d reasons; the limit is %d", c.Property, len(c.Reasons), maxReasons)
		}
		for _, text := range append([]string{c.Unit}, c.Reasons...) {
			if !isPhrase(text) {
				return fmt.Errorf("candidate %s: a unit or reason must be one line of at most %d bytes", c.Property, maxPhrase)
			}
		}
		sum += c.Confidence
	}
	if sum > 1+rounding {
		return fmt.Errorf("the candidates' confidences sum to %.4g, more than 1", sum)
	}
	return nil
}

func (t Triple) validate() error {
	switch {
	case t.Subject != "" && !isNode(t.Subject):
		return fmt.Errorf("subject %.80q is neither an absolute IRI nor _:name", t.Subject)
	case !isIRI(t.Predicate):
		return fmt.Errorf("predicate %.80q is not an absolute IRI", t.Predicate)
	case t.Predicate == sosa+"observedProperty" || t.Predicate == sosa+"observes" || t.Predicate == sosa+"isObservedBy":
		return fmt.Errorf("only the host may state %s; offer a candidate instead", t.Predicate)
	case t.Object.Node == "":
		return t.Object.validateLiteral()
	case !isNode(t.Object.Node):
		return fmt.Errorf("object %.80q is neither an absolute IRI nor _:name", t.Object.Node)
	case t.Object.Value != "" || t.Object.Datatype != "":
		return errors.New("the object is both a node and a literal")
	}
	return nil
}

func (o Object) validateLiteral() error {
	if len(o.Value) > maxLiteral || !utf8.ValidString(o.Value) {
		return fmt.Errorf("a literal must be UTF-8 of at most %d bytes", maxLiteral)
	}
	if o.Datatype != "" && !isIRI(o.Datatype) {
		return fmt.Errorf("datatype %.80q is not an absolute IRI", o.Datatype)
	}
	ok := true
	switch o.Datatype {
	case xsd + "double", xsd + "float", xsd + "decimal":
		v, err := strconv.ParseFloat(o.Value, 64)
		ok = err == nil && finite(v) && !strings.ContainsAny(o.Value, "xX_")
	case xsd + "integer":
		ok = isWord(o.Value, digits+"+-", digits) && strings.ContainsAny(o.Value, digits)
	case xsd + "boolean":
		ok = o.Value == "true" || o.Value == "false" || o.Value == "1" || o.Value == "0"
	case xsd + "dateTime":
		_, zoned := time.Parse(time.RFC3339Nano, o.Value)
		_, local := time.Parse(time.RFC3339Nano, o.Value+"Z")
		ok = zoned == nil || local == nil
	}
	if !ok {
		return fmt.Errorf("%.80q is not a valid, finite xsd:%s", o.Value, strings.TrimPrefix(o.Datatype, xsd))
	}
	return nil
}

func finite(v float64) bool  { return !math.IsNaN(v) && !math.IsInf(v, 0) }
func isShare(v float64) bool { return v >= 0 && v <= 1 }

func validJSON(data []byte) bool { return utf8.Valid(data) && json.Valid(data) }

// isWord reports whether s is a character of first followed by characters of rest.
func isWord(s, first, rest string) bool {
	return s != "" && len(s) <= maxWord && strings.Contains(first, s[:1]) && strings.Trim(s[1:], rest) == ""
}

// isPhrase keeps control characters, which a terminal would obey, out of what people are shown.
func isPhrase(s string) bool {
	return len(s) <= maxPhrase && utf8.ValidString(s) && !strings.ContainsFunc(s, unicode.IsControl)
}

func isNode(s string) bool {
	if label, ok := strings.CutPrefix(s, "_:"); ok {
		return isWord(label, letters+digits+"_", letters+digits+"_-")
	}
	return isIRI(s)
}

func isIRI(s string) bool {
	scheme, rest, _ := strings.Cut(s, ":")
	return isWord(scheme, letters, letters+digits+"+-.") && rest != "" && len(s) <= maxIRI && utf8.ValidString(rest) &&
		!strings.ContainsAny(rest, " <>\"{}|\\^`") && !strings.ContainsFunc(rest, unicode.IsControl)
}
