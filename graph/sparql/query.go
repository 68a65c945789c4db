// Package sparql answers SPARQL 1.1 queries from a snapshot of the graph store.
//
// Parse turns text into patterns over numbered variables. Run orders the joins by the store's statistics and compiles
// them to a chain of closures, each of which binds IDs in one shared row and calls the next.
package sparql

import (
	"cmp"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/sensegraph/sensegraph/graph/internal/syntax"
	"github.com/sensegraph/sensegraph/graph/rdf"
	"github.com/sensegraph/sensegraph/graph/store"
)

// Limits on the text of a query. Nesting is limited as in the RDF formats.
const (
	MaxQueryBytes = 8 << 20
	maxVariables  = 1024    // with blank nodes, path steps and aggregates
	maxParts      = 100_000 // patterns and expressions
	maxGroupParts = 2000    // patterns in one pair of braces
)

// SyntaxError is a fault in a query, with its Line, Column and Message.
type SyntaxError = syntax.Error

// Form is the kind of a query.
type Form uint8

// The forms.
const (
	Select Form = iota
	Ask
	Construct
	Describe
)

// Query is a parsed query. It is safe for concurrent use.
type Query struct {
	Form Form
	// Dataset is what FROM and FROM NAMED state. A caller may replace it. If it is nil, the default graph is the
	// union of all graphs, and GRAPH sees every named one.
	Dataset *Dataset

	base      string
	prefixes  [2]rdf.Prefixes // predeclared and declared
	names     []string        // by variable: ?name, or empty for one that the parser made
	body      *selection
	template  [][3]node // of CONSTRUCT
	described []node
}

// Dataset picks stored graphs by name. The empty term names the store's own default graph.
type Dataset struct{ Default, Named []rdf.Term }

// Limits bounds one run of a query. A zero field has its default.
type Limits struct {
	Time   time.Duration // 30 seconds
	Memory int           // bytes held for sorting, grouping, computed terms and the result: 512 MiB
	Rows   int           // solutions or triples in the result: a million
	// Shared, if set, counts the memory of all the runs that are given it. Together they may hold twice Memory.
	Shared *atomic.Int64
}

// LimitError says which limit stopped a query.
type LimitError struct{ Limit string }

func (e *LimitError) Error() string { return "the query was stopped at the limit of " + e.Limit }

// Run evaluates the query. It ends early with a *LimitError, or with ctx's error.
func (q *Query) Run(ctx context.Context, snapshot *store.Snapshot, limits Limits) (result *Result, err error) {
	limits = Limits{cmp.Or(limits.Time, 30*time.Second), cmp.Or(limits.Memory, 512<<20), cmp.Or(limits.Rows, 1_000_000), limits.Shared}
	defer syntax.Catch(&err)
	e := newEvaluation(ctx, q, snapshot, limits)
	defer e.close()
	if e.check(); q.Dataset != nil {
		e.defaults, e.named = e.graphSet(q.Dataset.Default), e.graphSet(q.Dataset.Named)
	}
	result = &Result{Form: q.Form, query: q, terms: &e.terms}
	switch q.Form {
	case Construct:
		result.table = e.construct()
	case Describe:
		result.table = e.describe()
	default:
		for _, v := range q.body.projected {
			result.Variables = append(result.Variables, q.names[v][1:])
		}
		result.table = e.solve(q.body, scope{}, limits.Rows)
	}
	return result, nil
}

func exceeded(format string, args ...any) { syntax.Abort(&LimitError{fmt.Sprintf(format, args...)}) }
