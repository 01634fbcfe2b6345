"""Times the reference on one case, in each of its settings, and prints the best as JSON.

It runs as a process of its own because the allocator reads its settings at the start.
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

from cases import CASES, Scan, Write
from inputs import parquet, vortex_file, write_theirs

# With these the allocator keeps its memory between batches, which halves the time of a scan.
ALLOCATOR = {"MALLOC_TRIM_THRESHOLD_": "4000000000", "MALLOC_MMAP_THRESHOLD_": "4000000000", "MALLOC_TOP_PAD_": "268435456"}
MEMORY_FOLDER = Path("/dev/shm") if Path("/dev/shm").is_dir() else None


def _scan(case: Scan, *, mapped: bool) -> int:
    file = vx.open(str(vortex_file(case.table, "theirs", compact=case.compact)), without_segment_cache=True, memory_map=mapped)
    batches = file.to_arrow(
        list(case.columns) or None,
        expr=case.condition() if case.condition else None,
        indices=vx.array(pa.array(case.take, pa.uint64())) if case.take else None,
    )
    return sum(batch.num_rows for batch in batches)


def _settings(case: Scan | Write) -> Iterator[Callable[[], int]]:
    if isinstance(case, Scan):
        yield from (partial(_scan, case, mapped=mapped) for mapped in (False, True))
        return
    rows = pq.read_table(parquet(case.table))
    with tempfile.TemporaryDirectory(dir=MEMORY_FOLDER) as folder:

        def write() -> int:
            write_theirs(rows, Path(folder, "out.vortex"))
            return int(rows.num_rows)

        yield write


def _median(once: Callable[[], int], runs: int) -> tuple[float, int]:
    rows, seconds = once(), []
    for _ in range(runs):
        start = time.perf_counter()
        once()
        seconds.append(time.perf_counter() - start)
    return statistics.median(seconds), rows


def main() -> None:
    """Time the case and the number of runs that the arguments name."""
    case, runs = next(case for case in CASES if case.name == sys.argv[1]), int(sys.argv[2])
    results = []
    for once in _settings(case):
        for threads in (1, 2):
            vx.set_worker_threads(threads)
            results.append(_median(once, runs))
    seconds, rows = min(results)
    print(json.dumps({"seconds": seconds, "rows": rows}))


if __name__ == "__main__":
    main()
