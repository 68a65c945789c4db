package sdk

import "github.com/sensegraph/sensegraph/plugins/sdk/protocol"

func encodeInfo(info Info) *protocol.Description {
	return &protocol.Description{
		Name: info.Name, Version: info.Version, Description: info.Description,
		Settings: protocol.Map(info.Settings, encodeParam), Fits: info.Fits, Compares: info.Compares,
		Actions: protocol.Map(info.Actions, func(a ActionInfo) *protocol.Action {
			return &protocol.Action{
				Name: a.Name, Description: a.Description, Params: protocol.Map(a.Params, encodeParam),
				NeedsStream: a.NeedsStream, Writes: a.Writes, Admin: a.Admin,
			}
		}),
	}
}

func encodeParam(p Param) *protocol.Param {
	return &protocol.Param{Name: p.Name, Description: p.Description, Default: p.Default}
}

func encodeFindings(f *Findings) *protocol.Findings {
	if f == nil {
		return nil
	}
	return &protocol.Findings{
		Vector: f.Vector, Model: f.Model, Report: f.Report,
		Candidates: protocol.Map(f.Candidates, func(c Candidate) *protocol.Candidate {
			return &protocol.Candidate{Property: c.Property, Confidence: c.Confidence, Unit: c.Unit, Reasons: c.Reasons}
		}),
		Triples: protocol.Map(f.Triples, func(t Triple) *protocol.Triple {
			return &protocol.Triple{Subject: t.Subject, Predicate: t.Predicate, Node: t.Object.Node, Value: t.Object.Value, Datatype: t.Object.Datatype}
		}),
		Periods: protocol.Map(f.Periods, func(p Period) *protocol.Period {
			return &protocol.Period{First: p.From, Last: p.To, Kind: p.Kind, Reason: p.Reason}
		}),
	}
}

func decodeStream(s *protocol.Stream) Stream {
	if s == nil {
		return Stream{}
	}
	return Stream{
		ID: s.Id, Revision: s.Revision, Name: s.Name, Unit: s.Unit, Description: s.Description, Station: s.Station,
		Tags: s.Tags, Label: s.Label, Property: s.Property, Siblings: s.Siblings, SiblingRevisions: s.SiblingRevisions, Upstream: s.Upstream,
	}
}

func decodeExample(e *protocol.Example) Example {
	return Example{Stream: decodeStream(e.Stream), Group: e.Group}
}

func decodeOther(o *protocol.Other) Other {
	return Other{Stream: decodeStream(o.Stream), Vector: o.Vector, Model: o.Model}
}
