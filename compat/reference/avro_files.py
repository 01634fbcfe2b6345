"""Checks that a file from fastavro converts to Vortex and comes back equal, with each codec.

It takes the command and the Avro plugin as its arguments.
"""

import datetime as dt
import random
import subprocess
import sys
import tempfile
import uuid
from decimal import Decimal
from pathlib import Path
from typing import Any

import fastavro

POINT = {"type": "record", "name": "Point", "fields": [{"name": "x", "type": "float"}, {"name": "y", "type": ["double", "null"]}]}
TYPES: dict[str, Any] = {
    "id": "long",
    "flag": ["null", "boolean"],
    "name": "string",
    "data": "bytes",
    "suit": {"type": "enum", "name": "Suit", "symbols": ["SPADES", "HEARTS"]},
    "digest": {"type": "fixed", "name": "Digest", "size": 2},
    "at": POINT,
    "path": {"type": "array", "items": ["null", "Point"]},
    "tags": {"type": "map", "values": {"type": "array", "items": "int"}},
    "either": ["null", "string", "long", "Point", {"type": "array", "items": "int"}, {"type": "map", "values": "int"}],
    "price": {"type": "bytes", "logicalType": "decimal", "precision": 30, "scale": 2},
    "fee": {"type": "fixed", "name": "Fee", "size": 8, "logicalType": "decimal", "precision": 9, "scale": 3},
    "key": {"type": "string", "logicalType": "uuid"},
    "day": {"type": "int", "logicalType": "date"},
    "clock": {"type": "long", "logicalType": "time-micros"},
    "instant": ["null", {"type": "long", "logicalType": "timestamp-millis"}],
    "local": {"type": "long", "logicalType": "local-timestamp-micros"},
    "nothing": "null",
}
SCHEMA = {"type": "record", "name": "Row", "namespace": "example", "fields": [{"name": k, "type": t} for k, t in TYPES.items()]}


def row(i: int, r: random.Random) -> dict[str, Any]:
    """Return a random row."""
    point = {"x": i / 4, "y": r.choice([None, r.random()])}
    instant = dt.datetime(1969, 12, 31, tzinfo=dt.UTC) + dt.timedelta(milliseconds=r.randrange(10**12))
    return {
        "id": r.randrange(-(2**63), 2**63),
        "flag": r.choice([None, True, False]),
        "name": r.choice(["", "Zoë", "東京" * 20]),
        "data": r.randbytes(i % 5),
        "suit": r.choice(["SPADES", "HEARTS"]),
        "digest": r.randbytes(2),
        "at": point,
        "path": [point, None][: i % 3],
        "tags": {key: [i] * (i % 3) for key in r.sample("zyxabc", i % 4)},
        "either": r.choice([None, "", 7, point, [1], {"k": 2}]),
        "price": Decimal(r.randrange(-(10**25), 10**25)).scaleb(-2),
        "fee": Decimal(r.choice([0, -128, 128, -999999999])).scaleb(-3),
        "key": uuid.UUID(int=r.getrandbits(128)),
        "day": instant.date(),
        "clock": instant.time(),
        "instant": r.choice([None, instant]),
        "local": instant.replace(tzinfo=None),
        "nothing": None,
    }


def read(path: Path) -> str:
    """Return a file's schema and rows as text, which also shows the order of each map."""
    with path.open("rb") as file:
        reader = fastavro.reader(file)
        return repr((reader.writer_schema, list(reader)))


def main() -> None:
    """Run the check."""
    command, plugin = sys.argv[1:]
    r = random.Random(1)  # noqa: S311
    for codec, count in (("null", 0), ("deflate", 20_000), ("snappy", 100)):
        with tempfile.TemporaryDirectory() as folder:
            first, middle, last = (Path(folder, name) for name in ("first.avro", "middle.vortex", "last.avro"))
            with first.open("wb") as file:
                fastavro.writer(file, SCHEMA, (row(i, r) for i in range(count)), codec=codec)
            for source, target in ((first, middle), (middle, last)):
                subprocess.run([command, "convert", source, target, "--plugin", plugin], check=True)
            if read(first) != read(last):
                sys.exit(f"{count} rows with the codec {codec} come back changed")
        print(f"ok: {count} rows of Avro with the codec {codec}")


if __name__ == "__main__":
    main()
