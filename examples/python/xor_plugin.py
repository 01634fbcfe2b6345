#!/usr/bin/env python3
"""The encoding example.xor as a plugin program. It reads and writes the same bytes as ../xor/xor.go."""

import os
import sys
from collections.abc import Generator, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

# grpcio-tools compiles plugin.proto as the program starts. It looks for it on sys.path.
sys.path.append(str(Path(__file__).resolve().parents[2] / "plugins" / "remote"))
pb, services = grpc.protos_and_services("plugin.proto")

ID = "example.xor"
ONE = np.uint64(1)
BITS_OF: dict[pa.DataType, np.dtype[Any]] = {pa.float32(): np.dtype("<u4"), pa.float64(): np.dtype("<u8")}

Words = NDArray[np.uint64]
Counts = NDArray[np.uint8]
Message = Any  # the classes of plugin.proto exist only at run time


class CorruptError(Exception):
    """A node is not one that this encoding writes."""


def pack(bits: Words) -> tuple[Words, Counts, Counts]:
    """Return the words, shifts and widths that hold the bits of some floats."""
    changes = bits ^ np.concatenate([np.zeros(1, np.uint64), bits[:-1]])
    shifts = np.bitwise_count((changes & -changes) - ONE) % np.uint8(64)
    kept = changes >> shifts
    filled = kept.copy()
    for step in (1, 2, 4, 8, 16, 32):
        filled |= filled >> np.uint64(step)
    widths = np.bitwise_count(filled)
    word, bit, total = positions(widths)
    words = np.zeros(total // 64 + 2, np.uint64)
    np.add.at(words, word, kept << bit)  # no bits overlap, and adding is quicker than ORing
    np.add.at(words, word + 1, kept >> (64 - bit))
    return words[: (total + 63) // 64], shifts, widths


def unpack(words: Words, shifts: Counts, widths: Counts, size: int) -> Words:
    """Undo pack, for floats of size bytes."""
    word, bit, total = positions(widths)
    if total > 64 * len(words) or np.any(shifts.astype(np.uint16) + widths > 8 * size):
        raise CorruptError("the bits of a row are out of bounds")
    words = np.concatenate([words, np.zeros(2, np.uint64)])
    kept = (words[word] >> bit | words[word + 1] << (64 - bit)) & ((ONE << widths) - ONE)
    bits: Words = np.bitwise_xor.accumulate(kept << shifts)
    return bits


def positions(widths: Counts) -> tuple[NDArray[np.int64], Counts, int]:
    """Return the word and the bit at which each row starts, and the number of bits in all."""
    starts = np.cumsum(widths, dtype=np.int64) - widths
    return starts >> 6, (starts & 63).astype(np.uint8), int(widths.sum(dtype=np.int64))


def to_ipc(field: pa.Field, *batches: pa.Array) -> bytes:
    """Return values as the protocol carries them. With no batches, that is a type."""
    sink, schema = pa.BufferOutputStream(), pa.schema([field])
    with pa.ipc.new_stream(sink, schema) as stream:
        for values in batches:
            stream.write_batch(pa.record_batch([values], schema=schema))
    return bytes(sink.getvalue())


def from_ipc(stream: bytes) -> pa.Array:
    """Return the values that the host sent."""
    return pa.ipc.open_stream(stream).read_next_batch().column(0)


def plain(arrow_type: pa.DataType) -> pa.Field:
    """Return the field of values that cannot be null."""
    return pa.field("value", arrow_type, nullable=False)


def child(requests: Iterator[Message], index: int, arrow_type: pa.DataType, length: int) -> Generator[Message, None, pa.Array]:
    """Ask the host for the values of a child."""
    yield pb.DecodeReply(need=pb.Need(index=index, type=to_ipc(plain(arrow_type)), length=length))
    answer = next(requests, None)
    if answer is None:
        raise CorruptError("the host gave up on a child")
    return from_ipc(answer.child)


def decode(requests: Iterator[Message]) -> Iterator[Message]:
    """Yield the replies to one call of Decode."""
    stored = next(requests).stored
    field, buffers = pa.ipc.open_stream(stored.type).schema.field(0), [b.data for b in stored.node.buffers]
    if field.type not in BITS_OF or stored.children not in {2, 3} or len(buffers) != 1 or len(buffers[0]) % 8:
        raise CorruptError("the dtype, children or buffers are not those of " + ID)
    shifts = yield from child(requests, 0, pa.uint8(), stored.length)
    widths = yield from child(requests, 1, pa.uint8(), stored.length)
    validity = None
    if stored.children > len((shifts, widths)):
        valid = yield from child(requests, 2, pa.bool_(), stored.length)
        if valid.false_count and not field.nullable:
            raise CorruptError("nulls in a dtype that has none")
        validity = valid.buffers()[1]
    bits_type = BITS_OF[field.type]
    bits = unpack(np.frombuffer(buffers[0], np.uint64), shifts.to_numpy(), widths.to_numpy(), bits_type.itemsize)
    values = pa.Array.from_buffers(field.type, stored.length, [validity, pa.py_buffer(bits.astype(bits_type))])
    yield pb.DecodeReply(values=to_ipc(field, values))


class Xor:
    """The service vortex.plugin.v1.Encoding."""

    def Describe(self, _request: Message, _context: grpc.ServicerContext) -> Message:  # noqa: N802
        """Say what the plugin reads and writes."""
        return pb.Description(
            name="xor",
            reads=[ID],
            writes=[ID],
            schemes=[pb.Scheme(name=ID, needs=[ID], dtypes=["f32", "f64"])],
            editions=[pb.Edition(name="xor2026.12.0", ids=[ID])],
        )

    def Estimate(self, _request: Message, _context: grpc.ServicerContext) -> Message:  # noqa: N802
        """Leave it to the host to encode a sample."""
        return pb.EstimateReply()

    def Encode(self, request: Message, _context: grpc.ServicerContext) -> Message:  # noqa: N802
        """Turn floats into a node. They are handled as bits, which keeps the payloads of NaNs."""
        values = from_ipc(request.values)
        bits = np.frombuffer(values.buffers()[1], BITS_OF[values.type], count=len(values))
        words, shifts, widths = pack(bits.astype(np.uint64))
        children = [pa.array(shifts), pa.array(widths)] + ([values.is_valid()] if values.null_count else [])
        return pb.EncodeReply(
            node=pb.Node(id=ID, buffers=[pb.Buffer(align=8, data=words.tobytes())]),
            children=[pb.Child(values=to_ipc(plain(c.type), c)) for c in children],
        )

    def Decode(self, requests: Iterator[Message], context: grpc.ServicerContext) -> Iterator[Message]:  # noqa: N802
        """Turn a node into floats, or say that it is damaged."""
        try:
            yield from decode(requests)
        except CorruptError as error:
            context.abort(grpc.StatusCode.DATA_LOSS, str(error))


def main() -> None:
    """Serve until the host closes standard input."""
    if os.environ.get("VORTEX_PLUGIN") != "encoding":
        sys.exit(f"this is a Vortex plugin, to be started by a host: try vortex plugins --plugin {sys.argv[0]}")
    # A call of Decode keeps its thread while the host decodes children, perhaps by calling again.
    server = grpc.server(ThreadPoolExecutor(max_workers=1024), options=[("grpc.max_receive_message_length", -1)])
    services.add_EncodingServicer_to_server(Xor(), server)
    socket = Path(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "socket")
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    print(f"1|1|unix|{socket}|grpc", flush=True)
    sys.stdin.read()
    server.stop(grace=None)


if __name__ == "__main__":
    main()
