package api

import (
	"github.com/gin-gonic/gin"

	"github.com/sensegraph/sensegraph/server/app"
	"github.com/sensegraph/sensegraph/server/archive"
	"github.com/sensegraph/sensegraph/server/tokens"
)

// Labels is a request to label streams, and also the reply: the labels that they had, which undo it if sent back.
type Labels struct {
	Labels []app.Label `json:"labels"`
}

// Amend adds and removes tags, or upstream gauges, of some streams.
type Amend struct {
	Streams []string `json:"streams"`
	Add     []string `json:"add,omitempty"`
	Remove  []string `json:"remove,omitempty"`
}

// MergeRequest moves the readings of one stream into another or, with Stations, those of a whole station.
type MergeRequest struct {
	Into          string `json:"into"`
	From          string `json:"from"`
	Stations      bool   `json:"stations,omitempty"`
	DropConflicts bool   `json:"drop_conflicts,omitempty" doc:"Where the two differ at one time, keep the reading of into instead of refusing"`
}

// Deletion names streams to delete, and in the reply gives their IDs.
type Deletion struct {
	Streams []string `json:"streams"`
}

func (s *Server) editRoutes() []Route {
	remove := func(c *gin.Context, d Deletion) (any, error) {
		ids, err := s.App.Delete(c.Request.Context(), d.Streams)
		return Deletion{ids}, err
	}
	return []Route{{
		Method: "POST", Path: "/api/v1/labels", Scope: tokens.Write, Summary: "Say what streams measure; an empty property takes a label away",
		Body: Labels{}, Reply: Labels{}, Long: true,
		Handle: withBody(func(c *gin.Context, l Labels) (any, error) {
			before, err := s.App.Label(c.Request.Context(), l.Labels)
			return Labels{before}, err
		}),
	}, {
		Method: "POST", Path: "/api/v1/tags", Scope: tokens.Write, Summary: "Add and remove tags", Body: Amend{}, Reply: []app.Stream{}, Long: true,
		Handle: withBody(func(c *gin.Context, a Amend) (any, error) {
			return s.App.Tag(c.Request.Context(), a.Streams, a.Add, a.Remove)
		}),
	}, {
		Method: "POST", Path: "/api/v1/upstream", Scope: tokens.Write, Summary: "Link and unlink upstream gauges", Body: Amend{}, Reply: []app.Stream{},
		Handle: withBody(func(c *gin.Context, a Amend) (any, error) {
			return s.App.Link(c.Request.Context(), a.Streams, a.Add, a.Remove)
		}),
	}, {
		Method: "POST", Path: "/api/v1/streams/:stream/masks", Scope: tokens.Write, Summary: "Hide a bad period from analysis",
		Body: app.MaskRequest{}, Reply: app.Stream{},
		Handle: withBody(func(c *gin.Context, m app.MaskRequest) (any, error) {
			return s.App.Mask(c.Request.Context(), PathParam(c, "stream"), m)
		}),
	}, {
		Method: "DELETE", Path: "/api/v1/streams/:stream/masks/:mask", Scope: tokens.Write, Summary: "Undo a mask", Reply: app.Stream{},
		Handle: func(c *gin.Context) error {
			return JSON(c)(s.App.Unmask(c.Request.Context(), PathParam(c, "stream"), PathParam(c, "mask")))
		},
	}, {
		Method: "POST", Path: "/api/v1/merge", Scope: tokens.Write, Summary: "Join two streams, or two stations",
		Body: MergeRequest{}, Reply: archive.Report{}, Long: true,
		Handle: withBody(func(c *gin.Context, m MergeRequest) (any, error) {
			if m.Stations {
				return s.App.MergeStations(c.Request.Context(), m.Into, m.From, archive.OnConflict(m.DropConflicts))
			}
			return s.App.Merge(c.Request.Context(), m.Into, m.From, archive.OnConflict(m.DropConflicts))
		}),
	}, {
		Method: "POST", Path: "/api/v1/delete", Scope: tokens.Write, Summary: "Delete streams with their readings and triples",
		Body: Deletion{}, Reply: Deletion{}, Long: true, Handle: withBody(remove),
	}, {
		Method: "DELETE", Path: "/api/v1/streams/:stream", Scope: tokens.Write, Summary: "Delete a stream with its readings and triples", Reply: Deletion{},
		Handle: func(c *gin.Context) error { return JSON(c)(remove(c, Deletion{[]string{PathParam(c, "stream")}})) },
	}}
}
