package protocol

import (
	"errors"
	"strings"

	"google.golang.org/grpc/codes"
)

// The errors that keep their identity across the process boundary. Package sdk exports them to authors.
var (
	ErrTooLittleData = errors.New("too little data")
	ErrInvalid       = errors.New("invalid request")
	ErrNotFound      = errors.New("not found")
)

// maxMessage keeps an error within what gRPC carries in a trailer.
const maxMessage = 2000

var kinds = [...]struct {
	code codes.Code
	err  *error
}{
	{codes.FailedPrecondition, &ErrTooLittleData},
	{codes.InvalidArgument, &ErrInvalid},
	{codes.NotFound, &ErrNotFound},
}

// EncodeError gives the status code and message that stand for err.
func EncodeError(err error) (codes.Code, string) {
	for _, kind := range kinds {
		if errors.Is(err, *kind.err) {
			return kind.code, Clip(err.Error(), maxMessage)
		}
	}
	return codes.Unknown, Clip(err.Error(), maxMessage)
}

// DecodeError undoes [EncodeError].
func DecodeError(code codes.Code, message string) error {
	remote := &remoteError{message: Clip(message, maxMessage)}
	for _, kind := range kinds {
		if kind.code == code {
			remote.kind = *kind.err
		}
	}
	return remote
}

// Clip makes s valid UTF-8, as a protobuf string must be, of about limit bytes at most.
func Clip(s string, limit int) string {
	return strings.ToValidUTF8(s[:min(len(s), limit)], "\uFFFD")
}

type remoteError struct {
	message string
	kind    error
}

func (e *remoteError) Error() string { return e.message }
func (e *remoteError) Unwrap() error { return e.kind }
