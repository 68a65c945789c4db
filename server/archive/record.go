package archive

import (
	"crypto/sha256"
	"encoding/base32"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"time"

	"github.com/sensegraph/sensegraph/server/storage"
)

// record is one entry of the catalog: a stream, a station, or a forwarder left where either used to be.
// Once in the mirror it never changes.
type record struct {
	Stream
	raw     []byte // as stored
	movedTo string

	site     *Station // set for a station and its forwarder
	children int64    // a station's count of streams and their forwarders

	position   int64    // a stream's place among those of its station
	aliases    []string // the forwarders that lead to this stream
	begin, end int64    // the times of its first and last readings, masked or not
	sealed     *entry   // its last chunk
	tail       []byte   // a chunk of the few readings after that
}

func (r *record) isStream() bool  { return r != nil && r.site == nil && r.movedTo == "" }
func (r *record) isStation() bool { return r != nil && r.site != nil && r.movedTo == "" }
func (r *record) isEmpty() bool   { return r.sealed == nil && len(r.tail) == 0 }

func (r *record) stored() []byte {
	if r == nil {
		return nil
	}
	return r.raw
}

// follow returns the record that id leads to, or nil.
func follow(get func(string) *record, id string) *record {
	r := get(id)
	// The stored forwarders have no loop, but a mirror that is catching up may show one.
	for hops := 0; r != nil && r.movedTo != ""; hops++ {
		if hops > 1<<12 {
			return nil
		}
		r = get(r.movedTo)
	}
	return r
}

func sameOptional(a, b *float64) bool { return a == b || a != nil && b != nil && *a == *b }

func sameSite(a, b *Station) bool {
	return a.Name == b.Name && sameOptional(a.Latitude, b.Latitude) && sameOptional(a.Longitude, b.Longitude) &&
		sameOptional(a.Elevation, b.Elevation)
}

const idLen = storage.StreamIDLen

// makeID derives an ID from what identifies a record, so that two nodes that make one record at once collide.
func makeID(parts ...string) string {
	text := make(encoder, 0, 128)
	for _, part := range parts {
		text = text.text(part)
	}
	sum := sha256.Sum256(text)
	var id [16]byte
	base32.StdEncoding.Encode(id[:], sum[:10])
	for i := range id {
		id[i] |= 'a' - 'A' // digits have this bit already
	}
	return string(id[:idLen])
}

// The first byte of a stored record.
const (
	stationKind = iota
	streamKind
	liveStreamKind
)

func (r *record) encode() ([]byte, error) {
	e := make(encoder, 0, max(len(r.raw)+16, 160))
	if s := r.site; s != nil {
		return e.int(stationKind).text(r.movedTo).text(s.Name).int(r.children).
			optional(s.Latitude).optional(s.Longitude).optional(s.Elevation), nil
	}
	kind := int64(streamKind)
	if r.Live {
		kind = liveStreamKind
	}
	var notes, sealed []byte
	if r.Label != "" || len(r.Tags)+len(r.Upstream)+len(r.Masks)+len(r.Merged)+len(r.aliases) > 0 {
		var err error
		if notes, err = json.Marshal(storedNotes{r.Notes, r.aliases}); err != nil {
			return nil, err
		}
	}
	if r.sealed != nil {
		sealed = r.sealed.encode(encoder{}.int(r.sealed.last))
	}
	return e.int(kind).text(r.movedTo).text(r.Station).text(r.Name).text(r.Unit).text(r.Description).text(r.File).
		bytes(notes).int(r.position).int(r.Points).int(int64(r.Revision)).int(r.Updated.UnixMilli()).
		int(r.begin).int(r.end).int(r.First.Time - r.begin).float(r.First.Value).int(r.Last.Time - r.end).float(r.Last.Value).
		bytes(sealed).bytes(r.tail), nil
}

type storedNotes struct {
	Notes
	Aliases []string `json:",omitempty"`
}

// decodeRecord keeps raw.
func decodeRecord(id string, raw []byte) (*record, error) {
	d := decoder{data: raw}
	kind := d.int()
	r := &record{Stream: Stream{ID: id, Live: kind == liveStreamKind}, raw: raw, movedTo: d.text()}
	if kind == stationKind {
		r.site = &Station{ID: id, Name: d.text()}
		r.children = d.int()
		r.site.Latitude, r.site.Longitude, r.site.Elevation = d.optional(), d.optional(), d.optional()
	} else {
		r.decodeStream(&d)
	}
	if d.failed {
		return nil, fmt.Errorf("the catalog's record %q is damaged", id)
	}
	return r, nil
}

func (r *record) decodeStream(d *decoder) {
	r.Station, r.Name, r.Unit, r.Description, r.File = d.text(), d.text(), d.text(), d.text(), d.text()
	if text := d.bytes(); len(text) > 0 {
		var notes storedNotes
		d.failed = json.Unmarshal(text, &notes) != nil || d.failed
		r.Notes, r.aliases = notes.Notes, notes.Aliases
	}
	r.position, r.Points, r.Revision, r.Updated = d.int(), d.int(), uint64(d.int()), time.UnixMilli(d.int()).UTC()
	r.begin, r.end = d.int(), d.int()
	r.First, r.Last = Reading{r.begin + d.int(), d.float()}, Reading{r.end + d.int(), d.float()}
	if sealed := (decoder{data: d.bytes()}); len(sealed.data) > 0 {
		r.sealed = decodeEntry(sealed.int(), &sealed)
		d.failed = d.failed || sealed.failed
	}
	r.tail = d.bytes()
}

// now is the time at the precision that records keep.
func now() time.Time { return time.UnixMilli(time.Now().UnixMilli()).UTC() }

type encoder []byte

func (e encoder) int(v int64) encoder    { return binary.AppendVarint(e, v) }
func (e encoder) text(s string) encoder  { return append(e.int(int64(len(s))), s...) }
func (e encoder) bytes(b []byte) encoder { return append(e.int(int64(len(b))), b...) }
func (e encoder) float(v float64) encoder {
	return binary.BigEndian.AppendUint64(e, math.Float64bits(v))
}

func (e encoder) optional(v *float64) encoder {
	if v == nil {
		return e.int(0)
	}
	return e.int(1).float(*v)
}

// decoder reads what an encoder wrote. Past the end it gives zeros and notes the failure.
type decoder struct {
	data   []byte
	failed bool
}

func (d *decoder) take(n int64) []byte {
	if n < 0 || n > int64(len(d.data)) {
		d.failed = true
		return nil
	}
	b := d.data[:n:n]
	d.data = d.data[n:]
	return b
}

func (d *decoder) int() int64 {
	v, n := binary.Varint(d.data)
	d.failed = d.failed || n <= 0
	d.take(int64(n))
	return v
}

func (d *decoder) bytes() []byte { return d.take(d.int()) }
func (d *decoder) text() string  { return string(d.bytes()) }

func (d *decoder) float() float64 {
	if b := d.take(8); b != nil {
		return math.Float64frombits(binary.BigEndian.Uint64(b))
	}
	return 0
}

func (d *decoder) optional() *float64 {
	if d.int() == 0 {
		return nil
	}
	return new(d.float())
}
