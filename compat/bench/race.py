"""Races our command against the reference, and prints the tables of docs/performance.md.

Arguments keep only the cases whose names hold one of them. With none, it also compares sizes and draws the chart.
"""

import json
import os
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from cases import CASES, Scan, Write
from chart import draw
from inputs import ROOT, TABLES, parquet, prepare, vortex_file
from peer import ALLOCATOR
from sizes import COMMAND, convert, print_sizes

PUREGO = COMMAND.with_name("vortex-purego")
# The sides take turns so that a slow spell of the machine falls on both, and each keeps its best median.
TURNS = 2


@dataclass
class Times:
    """The seconds of one case."""

    reference: float = float("inf")
    ours: float = float("inf")
    our_file: float = float("inf")
    unverified: float = float("inf")
    purego: float = float("inf")


def _measure(command: list[object], environment: dict[str, str] | None = None) -> tuple[float, int]:
    done = subprocess.run(list(map(str, command)), stdout=subprocess.PIPE, check=True, env=os.environ | (environment or {}))
    result = json.loads(done.stdout)
    return result["seconds"], result["rows"]


def _our_commands(case: Scan | Write) -> list[tuple[str, list[object]]]:
    if isinstance(case, Write):
        return [
            (column, [program, "bench", "write", parquet(case.table)])
            for column, program in (("ours", COMMAND), ("purego", PUREGO))
        ]
    theirs, ours = (vortex_file(case.table, writer, compact=case.compact) for writer in ("theirs", "ours"))
    ways: dict[str, list[object]] = {
        "ours": [COMMAND, "bench", "scan", theirs],
        "our_file": [COMMAND, "bench", "scan", ours],
        "unverified": [COMMAND, "bench", "scan", ours, "--no-verify"],
        "purego": [PUREGO, "bench", "scan", theirs],
    }
    return [(column, [*command, *case.flags, *mapping]) for column, command in ways.items() for mapping in ([], ["--mmap"])]


def race(case: Scan | Write) -> Times:
    """Time one case on both sides."""
    times, runs = Times(), 3 if isinstance(case, Write) else 15
    for _ in range(TURNS):
        seconds, rows = _measure([sys.executable, Path(__file__).with_name("peer.py"), case.name, runs], ALLOCATOR)
        times.reference = min(times.reference, seconds)
        for column, command in _our_commands(case):
            seconds, our_rows = _measure([*command, f"--runs={runs}"])
            if our_rows != rows:
                sys.exit(f"{case.name}: the reference gives {rows} rows, and we give {our_rows}")
            setattr(times, column, min(getattr(times, column), seconds))
    return times


def _milliseconds(seconds: float) -> str:
    return "" if seconds == float("inf") else f"{seconds * 1000:,.{2 if seconds < 0.01 else 1 if seconds < 0.1 else 0}f}"  # noqa: PLR2004


def main() -> None:
    """Run the race."""
    prepare()
    for table in TABLES:
        for compact in (False, True):
            convert(parquet(table), vortex_file(table, "ours", compact=compact), compact=compact)
    print("| Case | Reference, ms | Ours, ms | Times faster | Our file | Our file, unverified | `purego` |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    speedups = {}
    for case in CASES:
        if sys.argv[1:] and not any(part in case.name for part in sys.argv[1:]):
            continue
        t = race(case)
        speedups[case.name] = t.reference / t.ours
        cells = [_milliseconds(seconds) for seconds in (t.reference, t.ours, t.our_file, t.unverified, t.purego)]
        print("|", " | ".join([case.name, *cells[:2], f"{speedups[case.name]:.2f}", *cells[2:]]), "|", flush=True)
    print(f"| geometric mean | | | **{statistics.geometric_mean(speedups.values()):.2f}** | | | |\n")
    if not sys.argv[1:]:
        draw(speedups, ROOT / "docs" / "race.svg")
        print_sizes()


if __name__ == "__main__":
    main()
