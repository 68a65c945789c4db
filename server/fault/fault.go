// Package fault marks the errors that are the caller's to mend, so that each interface can report them its own way.
package fault

import (
	"errors"
	"fmt"
)

// Kind says what the caller got wrong. The zero Kind is a failure of ours.
type Kind int

// The kinds of fault.
const (
	Invalid Kind = iota + 1
	NotFound
	Conflict
	TooLarge
	Busy
	Unauthorized
	Forbidden
	// Unavailable is a part, such as an analyzer, that is not working now.
	Unavailable
)

type marked struct {
	error
	kind Kind
}

func (m marked) Unwrap() error { return m.error }

// Errorf makes an error of this kind.
func (k Kind) Errorf(format string, args ...any) error {
	return marked{fmt.Errorf(format, args...), k}
}

// Wrap gives err this kind, unless it is nil or has one.
func (k Kind) Wrap(err error) error {
	if err == nil || KindOf(err) != 0 {
		return err
	}
	return marked{err, k}
}

// KindOf finds the kind of err.
func KindOf(err error) Kind {
	var m marked
	errors.As(err, &m)
	return m.kind
}
