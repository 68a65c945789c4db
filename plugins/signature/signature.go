// Package signature is the analyzer that knows how the physical world behaves.
//
// It reduces a stream to a few traits, and tries every pair of property and unit in its catalogue as a hypothesis.
// Trees trained on labelled streams refine the result, the streams of a station then inform each other,
// and last a user's own labelled streams have their say.
package signature

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/sensegraph/sensegraph/plugins/sdk"
)

// Plugin describes the analyzer.
func Plugin() sdk.Plugin {
	return sdk.Plugin{
		Name:        "signature",
		Version:     "1",
		Description: "Tests ranges, shape, cycles and sibling columns against physics, and infers the unit",
		Analyzer:    &analyzer{caches: sync.OnceValue(newCaches)},
	}
}

type analyzer struct {
	models sdk.ModelCache[*model]
	caches func() *caches
}

type caches struct {
	digests  *lru.Cache[version, *digest]
	stations *lru.Cache[[sha256.Size]byte, *station]
	lessons  *lru.Cache[[5]string, *lesson]
}

func newCaches() *caches {
	// New fails only for a size below 1.
	digests, _ := lru.New[version, *digest](1024)
	stations, _ := lru.New[[sha256.Size]byte, *station](64)
	lessons, _ := lru.New[[5]string, *lesson](1 << 14)
	return &caches{digests, stations, lessons}
}

// version names a stream's readings.
type version struct{ id, revision string }

// station holds the streams of one station, judged together. The first call for any of them does the work.
type station struct {
	mu      sync.Mutex
	members map[string]*member
}

func (a *analyzer) model(ctx context.Context, env sdk.Env) (*model, error) {
	m, err := a.models.Get(ctx, env, decodeModel)
	return cmp.Or(m, &model{Format: modelFormat}), err
}

// Analyze proposes properties and units for a stream.
func (a *analyzer) Analyze(ctx context.Context, req *sdk.Request) (*sdk.Findings, error) {
	m, err := a.model(ctx, req.Env)
	if err != nil {
		return nil, err
	}
	d, err := a.digest(version{req.Stream.ID, req.Stream.Revision}, func() (sdk.Series, error) { return req.Series, nil })
	if err != nil {
		return nil, err
	}
	if d.constant() {
		return shapeless(d, "a constant, or values of no physical size")
	}
	if req.Stream.Unit == "" && onOff(req.Series) {
		return shapeless(d, "an on/off flag")
	}
	self, err := a.member(ctx, req, m, d)
	if err != nil {
		return nil, err
	}
	return catalogue().findings(self, req.IdentifyOnly)
}

func (a *analyzer) digest(v version, readings func() (sdk.Series, error)) (*digest, error) {
	if d, ok := a.caches().digests.Get(v); ok {
		return d, nil
	}
	s, err := readings()
	if err != nil {
		return nil, err
	}
	d, err := newDigest(s)
	if err == nil && v.revision != "" {
		a.caches().digests.Add(v, d)
	}
	return d, err
}

// member returns the request's stream as judged among its siblings.
func (a *analyzer) member(ctx context.Context, req *sdk.Request, m *model, own *digest) (*member, error) {
	versions, err := versionsOf(ctx, req)
	if err != nil {
		return nil, err
	}
	s := a.station(req.Model, versions)
	s.mu.Lock()
	defer s.mu.Unlock()
	// A name or unit may be edited while the revision stays.
	if self := s.members[req.Stream.ID]; self != nil && self.name == nameOf(req.Stream) && self.unit == req.Stream.Unit {
		return self, nil
	}

	k := catalogue()
	byID := map[string]*member{}
	var members []*member
	for _, v := range versions {
		stream, d, err := req.Stream, own, ctx.Err()
		if v.id != stream.ID && err == nil {
			if stream, err = req.Host.Stream(ctx, v.id); err == nil {
				d, err = a.digest(v, func() (sdk.Series, error) { return req.Host.Readings(ctx, v.id) })
			}
		}
		switch {
		case errors.Is(err, sdk.ErrTooLittleData), errors.Is(err, sdk.ErrNotFound):
		case err != nil:
			return nil, fmt.Errorf("sibling %s: %w", v.id, err)
		case !d.constant():
			byID[v.id] = k.newMember(nameOf(stream), stream.Unit, d)
			m.advise(k, byID[v.id])
			members = append(members, byID[v.id])
		}
	}
	k.relate(members, slices.Concat(m.Extra, m.Local)...)
	s.members = byID
	return byID[req.Stream.ID], nil
}

// station finds the entry for exactly these readings. Streams with no revision get one that is not kept.
func (a *analyzer) station(model string, versions []version) *station {
	fresh := &station{}
	text := []byte(model)
	for _, v := range versions {
		if v.revision == "" {
			return fresh
		}
		text = append(append(append(append(text, 0), v.id...), 0), v.revision...)
	}
	if s, ok, _ := a.caches().stations.PeekOrAdd(sha256.Sum256(text), fresh); ok {
		return s
	}
	return fresh
}

// versionsOf lists the request's stream and its siblings, in an order that is the same for all of them.
func versionsOf(ctx context.Context, req *sdk.Request) ([]version, error) {
	versions := []version{{req.Stream.ID, req.Stream.Revision}}
	for i, id := range req.Stream.Siblings {
		switch {
		case id == req.Stream.ID:
		case len(req.Stream.SiblingRevisions) == len(req.Stream.Siblings):
			versions = append(versions, version{id, req.Stream.SiblingRevisions[i]})
		default:
			sibling, err := req.Host.Stream(ctx, id)
			if err != nil && !errors.Is(err, sdk.ErrNotFound) {
				return nil, fmt.Errorf("sibling %s: %w", id, err)
			}
			versions = append(versions, version{id, sibling.Revision})
		}
	}
	slices.SortFunc(versions, func(a, b version) int { return cmp.Compare(a.id, b.id) })
	return versions, nil
}
