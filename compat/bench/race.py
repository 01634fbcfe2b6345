"""Races our command against the reference, and prints the tables of docs/performance.md.

Arguments keep only the cases whose table or name holds one of them. With none, it also compares sizes and draws the chart.
"""

import json
import os
import statistics
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import pyarrow.parquet as pq

from cases import Scan, Write, all_cases
from chart import draw
from inputs import ROOT, parquet, prepare, vortex_file, write_theirs
from peer import ALLOCATOR, runs_for
from sizes import COMMAND, convert, print_sizes

# The sides take turns so that a slow spell of the machine falls on both, and each keeps its best median.
TURNS = int(os.environ.get("TURNS", "4"))


@dataclass
class Times:
    """The seconds of one case."""

    reference: float = float("inf")
    recycled: float = float("inf")
    default: float = float("inf")


def time_ours(*arguments: object) -> tuple[float, int]:
    """Return the seconds and the rows of `vortex bench`."""
    result = json.loads(subprocess.check_output([COMMAND, "bench", *map(str, arguments)]))
    return result["seconds"], result["rows"]


def race(case: Scan | Write, position: int, requests: IO[str], answers: IO[str]) -> Times:
    """Time one case on both sides."""
    times = Times()
    for _ in range(TURNS):
        print(position, file=requests, flush=True)
        theirs = json.loads(answers.readline())
        runs = f"--runs={runs_for(theirs['seconds'] / 2)}"
        if isinstance(case, Write):
            recycled = default = time_ours("write", parquet(case.table), runs)
        else:
            scan = ("scan", vortex_file(case.table, "ours"), *case.flags, runs)
            recycled, default = time_ours(*scan), time_ours(*scan, "--no-recycle")
        if {recycled[1], default[1]} != {theirs["rows"]}:
            sys.exit(f"{case.table} {case.name}: the reference gives {theirs['rows']} rows, and we give {recycled[1]}")
        times = Times(min(times.reference, theirs["seconds"]), min(times.recycled, recycled[0]), min(times.default, default[0]))
    return times


def milliseconds(seconds: float) -> str:
    """Return a time with about three digits."""
    return f"{seconds * 1000:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f}"  # noqa: PLR2004


def main() -> None:
    """Run the race."""
    prepare()
    wanted = sys.argv[1:] or [""]
    cases = {i: case for i, case in enumerate(all_cases()) if any(part in f"{case.table} {case.name}" for part in wanted)}
    # Both files are written anew, since the page cache serves a new file twice as fast as one that it has read from disk.
    for table in {case.table for case in cases.values()}:
        write_theirs(pq.read_table(parquet(table)), vortex_file(table, "theirs"))
        convert(parquet(table), vortex_file(table, "ours"), compact=False)
    print("| Table | Case | Reference, ms | Ours, ms | Times faster | With `Recycle`, ms | Times faster |")
    print("|---|---|--:|--:|--:|--:|--:|")
    default, recycled = defaultdict(list), defaultdict(list)
    peer = [sys.executable, str(Path(__file__).with_name("peer.py"))]
    with subprocess.Popen(peer, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, env=os.environ | ALLOCATOR) as process:
        if process.stdin is None or process.stdout is None:
            raise BrokenPipeError
        for position, case in cases.items():
            t = race(case, position, process.stdin, process.stdout)
            default[case.table].append(t.reference / t.default)
            recycled[case.table].append(t.reference / t.recycled)
            ours = [cell for s in (t.default, t.recycled) for cell in (milliseconds(s), f"{t.reference / s:.2f}")]
            print("|", " | ".join([case.table, case.name, milliseconds(t.reference), *ours]), "|", flush=True)
    means = [statistics.geometric_mean(ratio for ratios in side.values() for ratio in ratios) for side in (default, recycled)]
    print(f"| all | geometric mean | | | **{means[0]:.2f}** | | **{means[1]:.2f}** |\n")
    if not sys.argv[1:]:
        draw({table: statistics.geometric_mean(ratios) for table, ratios in default.items()}, ROOT / "docs" / "race.svg")
        print_sizes()


if __name__ == "__main__":
    main()
