package cli

import (
	"errors"
	"io"
	"net/url"

	"github.com/sensegraph/sensegraph/server/api"
	"github.com/sensegraph/sensegraph/server/params"
)

// actionRequest prepares a call of an analyzer's action on a stored stream or a file, or on neither if on is empty.
// The caller closes what it returns.
func (e *env) actionRequest(analyzer, name string, query api.ActionQuery, on ...string) (request, io.Closer, error) {
	r := request{method: "POST", path: "/api/v1/analyzers/" + url.PathEscape(analyzer) + "/actions/" + url.PathEscape(name)}
	body := io.NopCloser(nil)
	for _, arg := range on {
		if !isFile(arg) {
			query.Stream = append(query.Stream, arg)
			continue
		}
		if query.File != "" {
			body.Close()
			return r, nil, errors.New("give one file at a time, or ingest them and name the streams")
		}
		var err error
		if body, err = e.open(arg, "reading"); err != nil {
			return r, nil, err
		}
		query.File, r.body = arg, body
	}
	r.query = params.Encode(query)
	return r, body, nil
}
