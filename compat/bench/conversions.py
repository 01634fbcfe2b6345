"""Races whole conversions against DuckDB, and against pyarrow feeding the reference, and prints a table.

Ours is the command from its start to its end. The peers are timed without the start of Python.
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import vortex as vx
import vortex.io

from inputs import DATA, parquet, prepare
from sizes import COMMAND

RUNS = 3
JSON_ROWS = 500_000


def _prepare_orders() -> None:
    if not (DATA / "orders.jsonl").exists():
        generator = Path(sys.executable).with_name("tpchgen-cli")
        subprocess.run([generator, "parquet", "--scale-factor=1", "--tables=orders", f"--output-dir={DATA}"], check=True)
        orders = duckdb.read_parquet(str(parquet("orders")))
        _copy(orders, DATA / "orders.csv")
        _copy(orders.limit(JSON_ROWS), DATA / "orders.jsonl")


def _copy(rows: duckdb.DuckDBPyRelation, target: Path) -> None:
    rows.query("source", f"COPY source TO '{target}'")


def _duckdb(source: Path, target: Path) -> None:
    duckdb.sql(f"COPY (FROM '{source}') TO '{target}'")


def _reference(source: Path, target: Path) -> None:
    file = pq.ParquetFile(source)
    vx.io.write(pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches()), str(target))


def _ours(source: Path, target: Path) -> None:
    subprocess.run([COMMAND, "convert", "--force", source, target], check=True)


def _measure(once: Callable[[], None]) -> tuple[float, float]:
    """Return the seconds of the clock and of the processors."""
    clock, used = time.perf_counter(), sum(os.times()[:4])
    once()
    return time.perf_counter() - clock, sum(os.times()[:4]) - used


def main() -> None:
    """Run the race."""
    prepare()
    _prepare_orders()
    csv, lines, lineitem = DATA / "orders.csv", DATA / "orders.jsonl", parquet("lineitem")
    print("| Job | Ours, s | CPU, s | Peer | Peer, s | CPU, s |\n|---|--:|--:|---|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        at = partial(Path, folder)
        for job, ours, name, peer in (
            ("orders, from CSV", (csv, at("o.vortex")), "DuckDB, to Parquet", partial(_duckdb, csv, at("o.parquet"))),
            ("orders, to CSV", (at("o.vortex"), at("o.csv")), "DuckDB", partial(_duckdb, at("o.parquet"), at("d.csv"))),
            ("orders, from JSON Lines", (lines, at("j.vortex")), "DuckDB, to Parquet", partial(_duckdb, lines, at("j.parquet"))),
            (
                "lineitem, from Parquet",
                (lineitem, at("l.vortex")),
                "the reference",
                partial(_reference, lineitem, at("r.vortex")),
            ),
        ):
            turns = [(_measure(partial(_ours, *ours)), _measure(peer)) for _ in range(RUNS)]
            us, them = (" | ".join(f"{seconds:.2f}" for seconds in min(side)) for side in zip(*turns, strict=True))
            print(f"| {job} | {us} | {name} | {them} |", flush=True)


if __name__ == "__main__":
    main()
