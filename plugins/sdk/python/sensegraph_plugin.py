"""Serves a sensegraph analyzer from Python.

Keep this file beside the analyzer, with the analyzer_pb2.py that protoc makes of analyzer.proto.
"""

import os
import sys
import threading
import traceback
from array import array
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from queue import SimpleQueue

import analyzer_pb2 as pb
import grpc

_CHUNK_BYTES = 480_000
_WORKERS = 64


class TooLittleData(Exception):
    """The stream may be analyzed once it has grown."""


class Invalid(Exception):
    """The caller gave a bad setting, parameter or input."""


class NotFound(Exception):
    """The host has no such stream or blob."""


_STATUS: dict[type[Exception], grpc.StatusCode] = {
    TooLittleData: grpc.StatusCode.FAILED_PRECONDITION,
    Invalid: grpc.StatusCode.INVALID_ARGUMENT,
    NotFound: grpc.StatusCode.NOT_FOUND,
}


@dataclass
class Payload:
    """Readings, with times in Unix nanoseconds, and bytes. numpy.asarray reads the arrays without a copy."""

    times: "array[int]" = field(default_factory=lambda: array("q"))
    values: "array[float]" = field(default_factory=lambda: array("d"))
    data: bytes = b""


def _receive(frames: Iterator[pb.Frame]) -> tuple[pb.Frame, Payload] | None:
    payload, data = Payload(), bytearray()
    for frame in frames:
        payload.times.frombytes(frame.chunk.times)
        payload.values.frombytes(frame.chunk.values)
        data += frame.chunk.data
        if frame.WhichOneof("body"):
            payload.data = bytes(data)
            return frame, payload
    return None


def _frames(last: pb.Frame, payload: Payload) -> Iterator[pb.Frame]:
    times, values, data = payload.times.tobytes(), payload.values.tobytes(), payload.data
    for at in range(0, max(len(times), len(values), len(data)), _CHUNK_BYTES):
        part = slice(at, at + _CHUNK_BYTES)
        yield pb.Frame(chunk=pb.Chunk(times=times[part], values=values[part], data=data[part]))
    yield last


class Call:
    """One request, and the host's services while it lasts."""

    def __init__(self, request: pb.Request, payload: Payload) -> None:
        self.request = request
        self.settings: Mapping[str, str] = request.settings
        self.times, self.values, self.input = payload.times, payload.values, payload.data
        self._outbox: SimpleQueue[tuple[pb.Frame, Payload] | Exception] = SimpleQueue()
        self._replies: SimpleQueue[tuple[pb.Frame, Payload] | None] = SimpleQueue()
        self._asking = threading.Lock()
        self._cancelled = False

    def cancelled(self) -> bool:
        """Tells whether the host has stopped waiting. Long loops should check."""
        return self._cancelled

    def progress(self, message: str) -> None:
        """Shows a line to the person who is waiting on an action."""
        self._outbox.put((pb.Frame(progress=message), Payload()))

    def stream(self, stream_id: str) -> pb.Stream:
        """Returns another stream's description."""
        return self._ask(pb.Ask(stream=stream_id))[0].stream

    def readings(self, stream_id: str) -> Payload:
        """Returns another stream's readings."""
        return self._ask(pb.Ask(readings=stream_id))[1]

    def blob(self, key: str) -> bytes:
        """Reads from the plugin's private store, or raises NotFound."""
        return self._ask(pb.Ask(blob=key))[1].data

    def put_blob(self, key: str, data: bytes | None) -> None:
        """Writes to the plugin's private store. None deletes the key."""
        self._ask(pb.Ask(delete_blob=key) if data is None else pb.Ask(put_blob=key), data or b"")

    def blobs(self, prefix: str = "") -> list[str]:
        """Lists the keys that start with prefix."""
        return list(self._ask(pb.Ask(blobs=prefix))[0].keys)

    def _ask(self, ask: pb.Ask, data: bytes = b"") -> tuple[pb.Reply, Payload]:
        with self._asking:
            self._outbox.put((pb.Frame(ask=ask), Payload(data=data)))
            answer = None if self._cancelled else self._replies.get()
        if answer is None:
            raise ConnectionError("the call was cancelled")
        reply = answer[0].reply
        if reply.code:
            kind = next((kind for kind, status in _STATUS.items() if status.value[0] == reply.code), RuntimeError)
            raise kind(reply.error)
        return reply, answer[1]

    def _listen(self, frames: Iterator[pb.Frame]) -> None:
        try:
            while answer := _receive(frames):
                self._replies.put(answer)
        except grpc.RpcError:
            pass  # the host has dropped the call
        self._cancelled = True
        self._replies.put(None)

    def _work(self, operate: Callable[["Call"], tuple[pb.Result, Payload]]) -> None:
        try:
            result, payload = operate(self)
            self._outbox.put((pb.Frame(result=result), payload))
        except Exception as error:  # noqa: BLE001 - any failure ends this call alone
            if not isinstance(error, tuple(_STATUS)):
                traceback.print_exc()
            self._outbox.put(error)


def serve(
    description: pb.Description,
    analyze: Callable[[Call], pb.Findings],
    actions: Mapping[str, Callable[[Call], Payload]] | None = None,
    fit: Callable[[Call], bytes] | None = None,
    compare: Callable[[Call], list[float]] | None = None,
) -> None:
    """Answers the host until it stops or dies. An action returns readings, and a JSON report as data."""
    if os.environ.get("SENSEGRAPH_PLUGIN") != "analyzer":
        sys.exit(f"This is a sensegraph analyzer. Register it with:\n  sensegraph plugin add {sys.argv[0]}")
    description.fits, description.compares = fit is not None, compare is not None

    def operate(call: Call) -> tuple[pb.Result, Payload]:
        match call.request.WhichOneof("operation"):
            case "analyze":
                return pb.Result(findings=analyze(call)), Payload()
            case "fit" if fit:
                return pb.Result(), Payload(data=fit(call))
            case "compare" if compare:
                return pb.Result(weights=compare(call)), Payload()
            case "act" if actions and call.request.act.name in actions:
                return pb.Result(), actions[call.request.act.name](call)
        raise Invalid(f"{description.name} has no such operation")

    def handle(frames: Iterator[pb.Frame], context: grpc.ServicerContext) -> Iterator[pb.Frame]:
        if (opening := _receive(frames)) is None:
            return
        call = Call(opening[0].request, opening[1])
        threading.Thread(target=call._listen, args=(frames,), daemon=True).start()
        threading.Thread(target=call._work, args=(operate,), daemon=True).start()
        while not isinstance(item := call._outbox.get(), Exception):
            yield from _frames(*item)
            if item[0].HasField("result"):
                return
        status = next((status for kind, status in _STATUS.items() if isinstance(item, kind)), None)
        context.abort(status or grpc.StatusCode.UNKNOWN, (str(item) if status else repr(item))[:1000])

    analyzer = {
        "Describe": grpc.unary_unary_rpc_method_handler(lambda *_: description.SerializeToString()),
        "Call": grpc.stream_stream_rpc_method_handler(handle, pb.Frame.FromString, pb.Frame.SerializeToString),
    }
    # The bytes are HealthCheckResponse(status=SERVING), which spares a dependency.
    health = {"Check": grpc.unary_unary_rpc_method_handler(lambda *_: b"\x08\x01")}
    server = grpc.server(
        ThreadPoolExecutor(_WORKERS),
        handlers=[
            grpc.method_handlers_generic_handler("sensegraph.plugin.v1.Analyzer", analyzer),
            grpc.method_handlers_generic_handler("grpc.health.v1.Health", health),
        ],
        options=[("grpc.max_receive_message_length", -1)],
    )
    socket = os.path.join(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "plugin")
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    print(f"1|1|unix|{socket}|grpc", flush=True)
    sys.stdin.buffer.read()  # returns when the host ends
    os._exit(0)
