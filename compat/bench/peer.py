"""Times the reference in each of its settings, and keeps the best.

It runs as a process of its own, because the allocator reads its settings at the start. Each line of its input is the
position of a case, and it answers with a line of JSON.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import vortex as vx

from cases import Scan, Write, all_cases
from inputs import parquet, vortex_file, write_theirs

# With these the allocator keeps its memory between batches, which halves the time of a scan.
ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": "4000000000", "MALLOC_MMAP_THRESHOLD_": "4000000000", "MALLOC_TOP_PAD_": "268435456"}
MEMORY_FOLDER = Path("/dev/shm") if Path("/dev/shm").is_dir() else None


def runs_for(seconds: float) -> int:
    """Return how often to repeat something that takes so long."""
    return max(2, min(51, int(0.25 / seconds)))


def scans(case: Scan) -> Iterator[Callable[[], int]]:
    """Yield the scan in each way of opening the file. Its expression and its positions are built beforehand."""
    path, columns = str(vortex_file(case.table, "theirs")), list(case.columns) or None
    condition = case.condition() if case.condition else None
    indices = vx.array(pa.array(case.take, pa.uint64())) if case.take else None

    def scan(*, mapped: bool) -> int:
        file = vx.open(path, without_segment_cache=True, memory_map=mapped)
        return sum(batch.num_rows for batch in file.to_arrow(columns, expr=condition, indices=indices))

    return (partial(scan, mapped=mapped) for mapped in (False, True))


def _writes(case: Write) -> Iterator[Callable[[], int]]:
    rows = pq.read_table(parquet(case.table))
    with tempfile.TemporaryDirectory(dir=MEMORY_FOLDER) as folder:

        def write() -> int:
            write_theirs(rows, Path(folder, "out.vortex"))
            return int(rows.num_rows)

        yield write


def median(once: Callable[[], int]) -> tuple[float, int]:
    """Return the seconds and the result of something, after one run that does not count."""
    start = time.perf_counter()
    rows, seconds = once(), []
    for _ in range(runs_for(time.perf_counter() - start)):
        start = time.perf_counter()
        once()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), rows


def best(case: Scan | Write) -> tuple[float, int]:
    """Return the seconds and the rows of a case in its best setting."""
    results = []
    for once in scans(case) if isinstance(case, Scan) else _writes(case):
        for threads in (1, 2):
            vx.set_worker_threads(threads)
            results.append(median(once))
    return min(results)


def main() -> None:
    """Serve cases until the input ends."""
    cases = all_cases()
    for line in sys.stdin:
        seconds, rows = best(cases[int(line)])
        print(json.dumps({"seconds": seconds, "rows": rows}), flush=True)


if __name__ == "__main__":
    main()
