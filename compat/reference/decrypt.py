"""Decrypts the test vector of docs/encryption.md, following only that page."""

import re
import struct
import zlib
from collections.abc import Iterator

from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from releases import ROOT


def read_vector() -> dict[str, bytes]:
    """Return the hexadecimal values of the page's test vector, by name."""
    block = (ROOT / "docs" / "encryption.md").read_text().split("```vector\n")[1].split("```")[0]
    return {name: bytes.fromhex(digits) for name, digits in re.findall(r"(?m)^(\w+) +((?:[0-9a-f]+\s+)+)", block)}


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value, shift = 0, 0
    while data[at] & 0x80:
        value, shift, at = value | (data[at] & 0x7F) << shift, shift + 7, at + 1
    return value | data[at] << shift, at + 1


def byte_fields(message: bytes) -> dict[int, bytes]:
    """Return the length-delimited fields of a protobuf message whose others are varints."""
    fields, at = {}, 0
    while at < len(message):
        tag, at = _varint(message, at)
        value, at = _varint(message, at)
        if tag & 7:
            fields[tag >> 3], at = message[at : at + value], at + value
    return fields


def _count(n: int) -> bytes:
    return struct.pack("<Q", n)


def _bytes(data: bytes) -> bytes:
    return _count(len(data)) + data


def check_test_vector() -> Iterator[str]:
    """Yield a failure unless the vector holds the numbers that the page gives."""
    v = read_vector()
    message, checksum = v["header"][:-4], v["header"][-4:]
    if struct.pack("<I", zlib.crc32(message)) != checksum:
        yield "the header of the test vector has another checksum"
    header = byte_fields(message)
    data_key = AESGCM(AESGCM(v["key"]).decrypt(header[3][:12], header[3][12:], b"vortexgo.encrypted" + header[2]))
    handle, _ = _varint(header[4], 0)

    rows = 3
    flat = _bytes(b"vortex.flat") + _count(rows) + _bytes(b"") + _count(1) + _count(0)
    binding = (
        _bytes(b"example") + _count(1) + _bytes(b"pin") + _bytes(v["dtype"]) + _count(rows) + _count(1) + flat + _count(handle)
    )
    data_key.decrypt(struct.pack("<III", 1, 0, 0), header[5], binding)

    plain = data_key.decrypt(struct.pack("<III", 0, handle, 0), v["segment"], b"\x01")
    if struct.unpack_from("<3i", plain) != (1234, 5678, 9012):
        yield "the test vector holds other numbers"
