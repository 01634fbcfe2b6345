"""Races grouping and sorting against DuckDB on lineitem's Parquet file, and prints that table of docs/performance.md.

Arguments keep only the cases whose names hold one of them.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import duckdb

from inputs import parquet, prepare, vortex_file
from sizes import COMMAND, convert

AGGREGATES = "count(*), sum(l_quantity), avg(l_extendedprice)"
GROUPINGS = ("l_returnflag, l_linestatus", "l_partkey")
SORT = "sort by l_partkey"


def _median(once: Callable[[], object], runs: int) -> float:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        once()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds)


def race_grouping(ours: Path, keys: str) -> tuple[float, float]:
    """Return DuckDB's seconds and ours, each from opening the file to having Arrow."""
    sql = f"SELECT {keys}, {AGGREGATES} FROM '{parquet('lineitem')}' GROUP BY {keys}"  # noqa: S608 - The text is our own.
    rows = duckdb.sql(sql).to_arrow_table().num_rows
    flags = [f"--select={keys}, {AGGREGATES}", f"--group-by={keys}", "--runs=7"]
    result = json.loads(subprocess.check_output([COMMAND, "bench", "scan", ours, *flags]))
    if result["rows"] != rows:
        sys.exit(f"by {keys}: DuckDB gives {rows} groups, and we give {result['rows']}")
    return _median(lambda: duckdb.sql(sql).to_arrow_table(), 7), result["seconds"]


def race_sorting(ours: Path, folder: Path) -> tuple[float, float, int]:
    """Return DuckDB's seconds, with all the memory that it wants, then ours within 256 MiB, and our resident MiB."""
    peaks = []

    def convert_sorted() -> None:
        flags = ["--order-by=l_partkey", "--memory=256MiB", "--force"]
        with subprocess.Popen([COMMAND, "convert", ours, folder / "sorted.vortex", *flags]) as process:
            _, status, usage = os.wait4(process.pid, 0)
        if status != 0:
            sys.exit("our sort failed")
        peaks.append(usage.ru_maxrss // 1024)

    # A child starts with the peak of its parent, so ours goes first.
    seconds = _median(convert_sorted, 3)
    sql = f"COPY (FROM '{parquet('lineitem')}' ORDER BY l_partkey) TO '{folder}/sorted.parquet'"
    return _median(lambda: duckdb.execute(sql), 3), seconds, max(peaks)


def main() -> None:
    """Run the race."""
    prepare(("lineitem",))
    ours = vortex_file("lineitem", "ours")
    convert(parquet("lineitem"), ours, compact=False)
    print("| Case | DuckDB, s | Ours, s | Times faster |\n|---|--:|--:|--:|")
    for name in (SORT, *(f"group by {keys}" for keys in GROUPINGS)):
        if sys.argv[1:] and not any(part in name for part in sys.argv[1:]):
            continue
        if name == SORT:
            with tempfile.TemporaryDirectory() as folder:
                theirs, seconds, peak = race_sorting(ours, Path(folder))
            label = f"{name}, in {peak} MiB"
        else:
            label, (theirs, seconds) = name, race_grouping(ours, name.removeprefix("group by "))
        print(f"| {label} | {theirs:.3f} | {seconds:.3f} | {theirs / seconds:.2f} |", flush=True)


if __name__ == "__main__":
    main()
