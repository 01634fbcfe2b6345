#!/usr/bin/env python3
"""The extension type example.semver as a plugin program: versions such as 1.2.3, stored as u64."""

import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import grpc
import pyarrow as pa

# grpcio-tools compiles plugin.proto as the program starts. It looks for it on sys.path.
sys.path.append(str(Path(__file__).resolve().parents[2] / "plugins" / "remote"))
pb, services = grpc.protos_and_services("plugin.proto")

ID = "example.semver"
NAME = "semver"
Message = Any  # the classes of plugin.proto exist only at run time


def show(word: int) -> str:
    """Return the text of a version: 32 bits of major, and 16 each of minor and patch."""
    return f"{word >> 32}.{word >> 16 & 0xFFFF}.{word & 0xFFFF}"


def parse(text: str) -> int:
    """Undo show."""
    if match := re.fullmatch(r"([0-9]{1,10})\.([0-9]{1,5})\.([0-9]{1,5})", text):
        major, minor, patch = map(int, match.groups())
        if major < 1 << 32 and max(minor, patch) < 1 << 16:
            return major << 32 | minor << 16 | patch
    raise ValueError(f"{text[:60]!r} is not a version such as 1.2.3")


def to_ipc(arrow_type: pa.DataType, *batches: list[Any]) -> bytes:
    """Return values as the protocol carries them. With no batches, that is a type."""
    sink, schema = pa.BufferOutputStream(), pa.schema([("value", arrow_type)])
    with pa.ipc.new_stream(sink, schema) as stream:
        for values in batches:
            stream.write_batch(pa.record_batch([pa.array(values, arrow_type)], schema=schema))
    return bytes(sink.getvalue())


def from_ipc(stream: bytes) -> list[Any]:
    """Return the values that the host sent."""
    return list(pa.ipc.open_stream(stream).read_next_batch().column(0).to_pylist())


class Semver:
    """The services vortex.plugin.v1.Encoding, of which a type needs only Describe, and Types."""

    def Describe(self, _request: Message, _context: grpc.ServicerContext) -> Message:  # noqa: N802
        """Say what the plugin offers."""
        edition = pb.Edition(name="semver2026.12.0", types=[ID])
        return pb.Description(name=NAME, version="1.0", types=[ID], editions=[edition], plain_strings=True)

    def Declare(self, request: Message, context: grpc.ServicerContext) -> Message:  # noqa: N802
        """Give the type that a file stores, or that a user has spelled."""
        if request.spelled not in {"", NAME, ID}:
            return pb.Declaration()
        if request.metadata:
            context.abort(grpc.StatusCode.INVALID_ARGUMENT, "the type has no metadata")
        return pb.Declaration(name=NAME, storage=to_ipc(pa.uint64()), order=True, has_text=True)

    def Print(self, request: Message, _context: grpc.ServicerContext) -> Message:  # noqa: N802
        """Turn storage into text."""
        return pb.Values(values=to_ipc(pa.string(), [None if v is None else show(v) for v in from_ipc(request.values)]))

    def Parse(self, request: Message, context: grpc.ServicerContext) -> Message:  # noqa: N802
        """Turn text into storage."""
        try:
            return pb.Values(values=to_ipc(pa.uint64(), [None if v is None else parse(v) for v in from_ipc(request.values)]))
        except ValueError as error:
            return context.abort(grpc.StatusCode.INVALID_ARGUMENT, str(error))

    # The generated code looks for every method of a service. The host calls only what was described.
    Estimate = Encode = Decode = Check = None


def main() -> None:
    """Serve until the host closes standard input."""
    if os.environ.get("VORTEX_PLUGIN") != "encoding":
        sys.exit(f"this is a Vortex plugin, to be started by a host: try vortex plugins --plugin {sys.argv[0]}")
    server = grpc.server(ThreadPoolExecutor(), options=[("grpc.max_receive_message_length", -1)])
    services.add_EncodingServicer_to_server(Semver(), server)
    services.add_TypesServicer_to_server(Semver(), server)
    socket = Path(os.environ["PLUGIN_UNIX_SOCKET_DIR"], "socket")
    server.add_insecure_port(f"unix:{socket}")
    server.start()
    print(f"1|1|unix|{socket}|grpc", flush=True)
    sys.stdin.read()
    server.stop(grace=None)


if __name__ == "__main__":
    main()
