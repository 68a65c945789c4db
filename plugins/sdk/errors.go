package sdk

import (
	"fmt"

	"github.com/sensegraph/sensegraph/plugins/sdk/protocol"
)

// These errors keep their identity across the process boundary. The host retries a stream after any other.
var (
	// ErrTooLittleData means that the stream may be analyzed once it has grown.
	ErrTooLittleData = protocol.ErrTooLittleData
	// ErrInvalid means that the caller gave a bad setting, parameter or input.
	ErrInvalid = protocol.ErrInvalid
	// ErrNotFound means that the host has no such stream or blob.
	ErrNotFound = protocol.ErrNotFound
)

// TooLittleData wraps [ErrTooLittleData]. The message should say how much is needed.
func TooLittleData(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrTooLittleData, fmt.Sprintf(format, args...))
}

// Invalid wraps [ErrInvalid]. The message should name the value and what is allowed.
func Invalid(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}
