"""Uses the parts of the Python helper that the example does not."""

import json

import analyzer_pb2 as pb
from sensegraph_plugin import Call, Payload, serve


def analyze(call: Call) -> pb.Findings:
    return pb.Findings(model=call.blob(call.request.model) if call.request.model else b"")


def fit(call: Call) -> bytes:
    return " ".join(call.stream(example.stream.id).name for example in call.request.fit.examples).encode()


def keep(call: Call) -> Payload:
    call.progress("keeping")
    call.put_blob("new", call.input)
    call.put_blob("old", None)
    return Payload(data=json.dumps(call.blobs()).encode())


serve(
    pb.Description(name="learner", version="1", actions=[pb.Action(name="keep", writes=True)]),
    analyze,
    actions={"keep": keep},
    fit=fit,
    compare=lambda call: [1 / (1 + len(other.model)) for other in call.request.compare.others],
)
