"""Runs under one release of Rust Vortex, and does the jobs on standard input: one JSON object a line, in and out.

A job reads a file and compares it with an Arrow file, or writes one from an Arrow file. Each runs in a process of its
own, since the release may abort.
"""

import json
import multiprocessing
import operator
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.types as is_
import vortex as vx
import vortex.expr
import vortex.io

from values import Values, is_text, read_arrow

Check = Callable[[], str]
MAX_FILTERED_COLUMNS = 24


def write(table: pa.Table, target: str, *, compact: bool) -> str:
    """Write the table as a Vortex file, and return how that reads back wrong."""
    if compact:
        options = vx.io.VortexWriteOptions.compact()
        getattr(options, "write" if hasattr(options, "write") else "write_path")(vx.array(table), target)
    else:
        vx.io.write(vx.array(table), target)
    return Values(table).difference(_as_table(vx.open(target).scan()))


def _literal_type(kind: pa.DataType) -> Any:  # noqa: ANN401 - The class differs between releases.
    if is_text(kind):
        return vx.utf8(nullable=True)
    if is_.is_integer(kind):
        return (vx.int_ if is_.is_signed_integer(kind) else vx.uint)(kind.bit_width, nullable=True)
    return vx.float_(64, nullable=True) if is_.is_float64(kind) else None


def _has_odd(values: pa.Array) -> bool:
    # The reference orders NaN and -0.0 in its own way, and has no literal for an integer beyond i64.
    if is_.is_float64(values.type):
        negative_zero = pc.equal(values.view(pa.int64()), -(2**63))
        return bool(pc.any(pc.or_(pc.is_nan(values), negative_zero)).as_py())
    return bool(is_.is_uint64(values.type) and pc.max(values).as_py() >= 2**63)


def _as_table(arrays: Any) -> pa.Table:  # noqa: ANN401 - The class differs between releases.
    return arrays.to_arrow().read_all()


def checks(path: str, table: pa.Table, want: Values) -> Iterator[tuple[str, Check]]:
    """Yield each way of reading the file, by name."""

    def scan(rows: list[int] | None, names: list[str] | None = None, **options: Any) -> str:  # noqa: ANN401
        return want.difference(_as_table(vx.open(path).scan(names, **options)), rows, names)

    def scan_range(start: int, end: int) -> str:
        return want.difference(_as_table(vx.open(path).to_repeated_scan().execute(row_range=(start, end))), range(start, end))

    yield "whole", partial(scan, None)
    if table.num_rows == 0:
        return
    some = list(range(table.num_rows // 7, table.num_rows, max(1, table.num_rows // 50)))
    yield "take", partial(scan, some, indices=vx.array(pa.array(some, pa.uint64())))
    if hasattr(vx, "RepeatedScan"):
        yield "range", partial(scan_range, table.num_rows // 3, table.num_rows - table.num_rows // 20)
    filtered = [field for field in table.schema if _literal_type(field.type) is not None][:MAX_FILTERED_COLUMNS]
    for field in filtered:
        values = table[field.name].cast(pa.large_string() if is_text(field.type) else field.type).combine_chunks()
        present = values.drop_null().sort()
        if len(present) == 0 or _has_odd(present):
            continue
        for compare, select, at in (operator.eq, pc.equal, 1 / 3), (operator.ge, pc.greater_equal, 0.9):
            pivot = present[int(len(present) * at)]
            rows = pc.indices_nonzero(select(values, pivot)).to_numpy().tolist()
            condition = compare(vx.expr.column(field.name), vx.expr.literal(_literal_type(field.type), pivot.as_py()))
            # One filter for each table brings every column through a selection.
            names = None if field is filtered[0] else [field.name]
            yield f"{field.name} {compare.__name__}", partial(scan, rows, names, expr=condition)


def attempt(check: Check) -> str:
    """Return what went wrong, or nothing."""
    try:
        return check()
    except BaseException as error:  # noqa: BLE001 - A panic in the release is no Exception.
        return f"{type(error).__name__}: {str(error).strip().splitlines()[:1]}"


def run(job: dict[str, Any]) -> dict[str, str]:
    """Return the failures of one job, by the name of the check."""
    table = read_arrow(job["arrow"])
    if "write" in job:
        results = {"write": attempt(partial(write, table, job["write"], compact=job["compact"]))}
    else:
        results = {name: attempt(check) for name, check in checks(job["read"], table, Values(table))}
    return {name: failure for name, failure in results.items() if failure}


def main() -> None:
    """Serve jobs until standard input ends."""
    for line in sys.stdin:
        with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
            try:
                failures = pool.submit(run, json.loads(line)).result()
            except BrokenProcessPool:
                failures = {"whole": "the process died"}
        sys.stdout.write(json.dumps(failures) + "\n")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
