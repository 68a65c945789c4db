package api

import (
	"cmp"
	"errors"
	"io"
	"mime/multipart"

	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/fault"
)

// Upload returns the file in a request: the body itself, or the one part of a form, whose name it then fills in.
func Upload(c *gin.Context, name *string) (io.Reader, error) {
	if c.ContentType() != "multipart/form-data" {
		*name = cmp.Or(*name, "upload")
		return c.Request.Body, nil
	}
	form, err := c.Request.MultipartReader()
	if err != nil {
		return nil, fault.Invalid.Wrap(err)
	}
	part, err := form.NextPart()
	if err != nil {
		return nil, fault.Invalid.Errorf("the form holds no file: %w", err)
	}
	if part.FileName() == "" {
		return nil, errOnePart
	}
	*name = cmp.Or(*name, part.FileName())
	return &onlyPart{form, part}, nil
}

var errOnePart = fault.Invalid.Errorf("a form must hold one file and nothing else: options go in the URL")

// onlyPart fails at the end of its part if another follows, since that one would be dropped unseen.
type onlyPart struct {
	form *multipart.Reader
	part *multipart.Part
}

func (o *onlyPart) Read(p []byte) (int, error) {
	n, err := o.part.Read(p)
	if errors.Is(err, io.EOF) && o.form != nil {
		if _, next := o.form.NextPart(); next == nil {
			return n, errOnePart
		}
		o.form = nil
	}
	return n, err
}
