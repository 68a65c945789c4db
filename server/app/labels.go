package app

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/fault"
)

// Label is a person's word on what a stream measures.
type Label struct {
	// Stream names it. Otherwise Column and File do, where File is the end of the path that it was ingested from.
	Stream string `json:"stream,omitempty"`
	File   string `json:"file,omitempty"`
	Column string `json:"column,omitempty"`
	// An empty Property takes the label away or, with Confirm, takes the best candidate.
	Property string `json:"property,omitempty"`
	Confirm  bool   `json:"confirm,omitempty"`
	// Place says where the label was read, for errors.
	Place string `json:"place,omitempty"`
}

// Label checks all the labels and then sets them. It returns what they replaced, which undoes them if sent back.
// The other streams are then pending, to be judged again.
func (a *App) Label(ctx context.Context, labels []Label) ([]Label, error) {
	byFile := map[[2]string][]*archive.Stream{}
	if slices.ContainsFunc(labels, func(l Label) bool { return l.Stream == "" }) {
		for _, e := range a.entries() {
			key := [2]string{filepath.Base(e.stream.File), e.stream.Name}
			byFile[key] = append(byFile[key], e.stream)
		}
	}
	wanted, before := map[string]string{}, []Label{}
	var ids []string
	for _, l := range labels {
		st, property, err := a.checkLabel(l, byFile[[2]string{path.Base(l.File), l.Column}])
		if err == nil {
			if earlier, twice := wanted[st.ID]; !twice {
				wanted[st.ID], ids, before = property, append(ids, st.ID), append(before, Label{Stream: st.ID, Property: st.Label})
			} else if earlier != property {
				err = fault.Invalid.Errorf("stream %s is labelled both %q and %q", st.ID, earlier, property)
			}
		}
		if err != nil && l.Place != "" {
			err = fmt.Errorf("%s: %w", l.Place, err)
		}
		if err != nil {
			return nil, err
		}
	}
	_, err := a.edit(ctx, ids, func(id string, notes *archive.Notes) error {
		notes.Label = wanted[id]
		return nil
	})
	return before, err
}

func (a *App) checkLabel(l Label, sameName []*archive.Stream) (st *archive.Stream, property string, err error) {
	if l.Stream == "" {
		found := slices.DeleteFunc(slices.Clone(sameName), func(st *archive.Stream) bool {
			stored, given := "/"+path.Clean(filepath.ToSlash(st.File)), "/"+path.Clean(l.File)
			return !strings.HasSuffix(stored, given) && !strings.HasSuffix(given, stored)
		})
		if len(found) != 1 {
			return nil, "", fault.Invalid.Errorf("%d streams came from column %q of %s: name one by its id", len(found), l.Column, l.File)
		}
		l.Stream = found[0].ID
	}
	if st, err = a.Resolve(l.Stream); err != nil {
		return nil, "", err
	}
	if l.Property != "" {
		property, err = PropertyName(l.Property)
	} else if l.Confirm {
		if property = a.View(st).Best(); property == "" {
			err = fault.Invalid.Errorf("%s has no likely candidate to confirm: name its property", l.Stream)
		}
	}
	return st, property, err
}
