package host

import (
	"strings"

	"github.com/sensegraph/sensegraph/plugins/sdk"
	"github.com/sensegraph/sensegraph/plugins/sdk/protocol"
)

const maxDescription = 1000

func encodeSeries(s sdk.Series) protocol.Payload {
	return protocol.Payload{Times: s.Times, Values: s.Values}
}

func encodeStream(s sdk.Stream) *protocol.Stream {
	// Text from a file may be in any encoding, and protobuf refuses all but UTF-8.
	text := func(s string) string { return strings.ToValidUTF8(s, "\uFFFD") }
	return &protocol.Stream{
		Id: s.ID, Revision: s.Revision, Name: text(s.Name), Unit: text(s.Unit), Description: text(s.Description), Station: text(s.Station),
		Tags: protocol.Map(s.Tags, text), Label: s.Label, Property: s.Property, Siblings: s.Siblings, SiblingRevisions: s.SiblingRevisions, Upstream: s.Upstream,
	}
}

func encodeExample(e sdk.Example) *protocol.Example {
	return &protocol.Example{Stream: encodeStream(e.Stream), Group: e.Group}
}

func encodeOther(o sdk.Other) *protocol.Other {
	return &protocol.Other{Stream: encodeStream(o.Stream), Vector: o.Vector, Model: o.Model}
}

func decodeInfo(d *protocol.Description) Info {
	return Info{
		Name: d.Name, Version: d.Version, Description: printable(d.Description, maxDescription),
		Settings: protocol.Map(d.Settings, decodeParam), Fits: d.Fits, Compares: d.Compares,
		Actions: protocol.Map(d.Actions, func(a *protocol.Action) sdk.ActionInfo {
			return sdk.ActionInfo{
				Name: a.Name, Description: printable(a.Description, maxDescription), Params: protocol.Map(a.Params, decodeParam),
				NeedsStream: a.NeedsStream, Writes: a.Writes, Admin: a.Admin,
			}
		}),
	}
}

func decodeParam(p *protocol.Param) sdk.Param {
	return sdk.Param{Name: p.Name, Description: printable(p.Description, maxDescription), Default: p.Default}
}

func decodeFindings(f *protocol.Findings) *sdk.Findings {
	return &sdk.Findings{
		Vector: f.GetVector(), Model: f.GetModel(), Report: f.GetReport(),
		Candidates: protocol.Map(f.GetCandidates(), func(c *protocol.Candidate) sdk.Candidate {
			return sdk.Candidate{Property: c.Property, Confidence: c.Confidence, Unit: c.Unit, Reasons: c.Reasons}
		}),
		Triples: protocol.Map(f.GetTriples(), func(t *protocol.Triple) sdk.Triple {
			return sdk.Triple{Subject: t.Subject, Predicate: t.Predicate, Object: sdk.Object{Node: t.Node, Value: t.Value, Datatype: t.Datatype}}
		}),
		Periods: protocol.Map(f.GetPeriods(), func(p *protocol.Period) sdk.Period {
			return sdk.Period{From: p.First, To: p.Last, Kind: p.Kind, Reason: p.Reason}
		}),
	}
}
