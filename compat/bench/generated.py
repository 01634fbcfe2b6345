"""Seeded tables in the shapes that public data sets lack: logs, metrics, repeated text and embeddings."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.random import Generator
from numpy.typing import NDArray

START = 1_772_409_600_000_000  # 2026-03-02, in microseconds
SYLLABLES = [a + b + c for a in ("", *"bcdfghklmnprstvw", "st", "pr", "ch") for b in "aeiou" for c in ("", "n", "r", "s", "l")]


def words(rng: Generator, count: int) -> list[str]:
    """Return made-up words."""
    return ["".join(SYLLABLES[i] for i in rng.integers(len(SYLLABLES), size=rng.integers(1, 4))) for _ in range(count)]


def skewed(rng: Generator, choices: int, rows: int) -> NDArray[np.int64]:
    """Return numbers below choices, of which each is as frequent as the inverse of its rank."""
    weights = 1 / np.arange(1, choices + 1)
    return rng.choice(choices, size=rows, p=weights / weights.sum())


def _pick(rng: Generator, values: list[str], rows: int) -> pa.Array:
    return pa.array(values).take(skewed(rng, len(values), rows))


def _join(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*(part if isinstance(part, str) else part.cast(pa.string()) for part in parts), "")


def _offsets(sizes: NDArray[np.int64]) -> pa.Array:
    return pa.array(np.concatenate([[0], np.cumsum(sizes)]), pa.int32())


def _times(rng: Generator, rows: int) -> pa.Array:
    return pa.array(START + np.cumsum(rng.integers(1, 170_000, rows)), pa.timestamp("us", "UTC"))


def _fixed_bytes(rng: Generator, width: int, rows: int) -> pa.Array:
    return pa.FixedSizeBinaryArray.from_buffers(pa.binary(width), rows, [None, pa.py_buffer(rng.bytes(width * rows))])


def _uuids(rng: Generator, rows: int) -> pa.Array:
    return pa.ExtensionArray.from_storage(pa.uuid(), _fixed_bytes(rng, 16, rows))


def phrases(rng: Generator, count: int) -> list[str]:
    """Return distinct phrases of a few words."""
    vocabulary = words(rng, 5000)
    found: dict[str, None] = {}
    while len(found) < count:
        for picks in skewed(rng, len(vocabulary), 8 * count).reshape(count, 8):
            found[" ".join(vocabulary[i] for i in picks[: 3 + picks.sum() % 6])] = None
    return list(found)[:count]


def _messages(rng: Generator, rows: int) -> pa.Array:
    def number(below: int) -> pa.Array:
        return pa.array(rng.integers(below, size=rows))

    opening, path = _pick(rng, phrases(rng, 200), rows), _pick(rng, words(rng, 2000), rows)
    return _join(opening, " user=", number(100_000), " path=/api/", path, "/", number(10_000), " took ", number(3000), "ms")


def events(rng: Generator) -> pa.Table:
    """Return log events, with a UUID, a map, a struct and a list."""
    rows = 1_000_000
    pairs, tags = rng.integers(1, 5, rows), rng.integers(0, 4, rows)
    place = np.arange(pairs.sum()) - np.repeat(np.cumsum(pairs) - pairs, pairs)
    keys = pa.array(["region", "pod", "version", "tenant"]).take(place)
    values = _join(keys, "-", pa.array(skewed(rng, 300, len(keys))))
    http = {
        "method": _pick(rng, ["GET", "POST", "PUT", "DELETE"], rows),
        "status": pa.array(np.array([200, 204, 404, 500, 503], np.int32)[skewed(rng, 5, rows)]),
        "bytes": pa.array(rng.lognormal(7, 1.5, rows).astype(np.int64)),
    }
    return pa.table(
        {
            "ts": _times(rng, rows),
            "trace_id": _uuids(rng, rows),
            "level": _pick(rng, ["info", "debug", "warn", "error"], rows),
            "service": _pick(rng, words(rng, 40), rows),
            "message": _messages(rng, rows),
            "attrs": pa.MapArray.from_arrays(_offsets(pairs), keys, values),
            "http": pa.StructArray.from_arrays(list(http.values()), list(http)),
            "tags": pa.ListArray.from_arrays(_offsets(tags), _pick(rng, words(rng, 50), int(tags.sum()))),
        }
    )


def metrics(rng: Generator) -> pa.Table:
    """Return samples of many series, one series after another."""
    series, samples = 2000, 2000
    of = np.repeat(np.arange(series), samples)
    steps = rng.normal(0, 1, (series, samples))
    return pa.table(
        {
            "name": pa.array(words(rng, 50)).take(of // 40),
            "host": _join("host-", pa.array(of % 40)),
            "ts": pa.array(np.tile(START // 1000 + 15_000 * np.arange(samples), series), pa.timestamp("ms", "UTC")),
            "gauge": np.round(100 + np.cumsum(steps, axis=1), 2).ravel(),
            "counter": np.cumsum(rng.poisson(40, (series, samples)), axis=1).ravel(),
            "ratio": rng.random(series * samples),
        }
    )


def repeated_text(rng: Generator, distinct: int = 30_000) -> pa.Table:
    """Return text that is drawn evenly from a set of phrases."""
    rows = 1_000_000
    return pa.table({"id": np.arange(rows), "text": pa.array(phrases(rng, distinct)).take(rng.integers(distinct, size=rows))})


def log_lines(rng: Generator) -> pa.Table:
    """Return the lines of 16 programs in turn, each with words of its own."""
    rows = 40_000
    lines = [_join(_times(rng, rows).cast(pa.int64()), f" {name}: ", _messages(rng, rows)) for name in words(rng, 16)]
    return pa.table({"line": pa.concat_arrays(lines)})


def embeddings(rng: Generator) -> pa.Table:
    """Return vectors of 384 floats, each with a blob of 1 kB."""
    rows, size = 60_000, 384
    vectors = pa.FixedSizeListArray.from_arrays(pa.array(rng.normal(0, 0.05, rows * size).astype(np.float32)), size)
    return pa.table({"id": np.arange(rows), "vector": vectors, "blob": _fixed_bytes(rng, 1000, rows).cast(pa.binary())})


def wide(rng: Generator) -> pa.Table:
    """Return a thousand columns of features."""
    rows, labels = 20_000, words(rng, 30)
    makers: list[Callable[[], object]] = [
        lambda: rng.integers(1000, size=rows),
        lambda: np.round(rng.normal(0, 10, rows), 2),
        lambda: pa.array(rng.random(rows).astype(np.float32), mask=rng.random(rows) < 0.3),  # noqa: PLR2004
        lambda: _pick(rng, labels, rows),
    ]
    return pa.table({f"f{i}": makers[i % len(makers)]() for i in range(1000)})


def keys(rng: Generator) -> pa.Table:
    """Return ten million rows under random keys of 16 bytes."""
    rows = 10_000_000
    return pa.table({"key": _uuids(rng, rows), "ts": _times(rng, rows), "amount": rng.integers(100_000, size=rows)})


GENERATED: dict[str, Callable[[Generator], pa.Table]] = {
    "events": events,
    "metrics": metrics,
    "phrases": repeated_text,
    "lines": log_lines,
    "embeddings": embeddings,
    "wide": wide,
}
