"""Checks files in both directions against every release, and filters against DuckDB.

It uses the tables in fixtures/, and those of the corpus if VORTEX_CORPUS names one. It goes on after a failure, ends
with a table, and fails if any release was left out.
"""

import json
import os
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from files import Result, check_release
from filters import check_filters
from releases import NEWEST, RELEASES, ROOT

FILTERS_PER_FILE = 5
# Python has no dates that far out.
UNFILTERED = {"far_timestamps"}


def find_files() -> dict[Path, list[Path]]:
    """Return each Arrow table, with the files of past releases that hold it."""
    fixtures = ROOT / "fixtures"
    files = {arrow: sorted(fixtures.glob(f"*/{arrow.stem}.*vortex")) for arrow in sorted(fixtures.glob("expected/*.arrow"))}
    if corpus := os.environ.get("VORTEX_CORPUS"):
        for entry in json.loads(Path(corpus, "manifest.json").read_text()):
            if "expected" in entry and (entry["file"][0].isdigit() or entry["file"].startswith("crafted/decimal_p")):
                files.setdefault(Path(corpus, entry["expected"]), []).append(Path(corpus, entry["file"]))
    return files


def run(files: dict[Path, list[Path]], scratch: Path) -> list[Result]:
    """Run every check."""
    narrow = [(held[0], arrow) for arrow, held in files.items() if held and held[0].parent.name == "crafted"]
    tables = [arrow for arrow in files if arrow not in {arrow for _, arrow in narrow}]

    def filters() -> list[Result]:
        return [
            r for arrow in tables if arrow.stem not in UNFILTERED for r in check_filters(arrow, files[arrow], FILTERS_PER_FILE)
        ]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = {r.version: pool.submit(check_release, r, tables, narrow, scratch / r.version) for r in reversed(RELEASES)}
        jobs["DuckDB"] = pool.submit(filters)
    results = []
    for name, job in jobs.items():
        error = job.exception()
        results += [Result(name, "the whole run", repr(error))] if error else job.result()
    return results


def report(results: list[Result]) -> bool:
    """Print the results, and return whether all is well."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for release in RELEASES:
        counts[f"{release.version} reads ours"], counts[f"we read {release.version}"] = Counter(), Counter()
    for result in results:
        outcome = "failed" if result.failure else "excused" if result.excuse else "passed"
        counts[result.group][outcome] += 1
        if outcome != "passed":
            print(f"{outcome.upper():8}{result.group}: {result.name}: {(result.failure or result.excuse)[:600]}")
    print(f"\n{'':28}{'passed':>8}{'failed':>8}{'excused':>9}")
    for group, count in counts.items():
        print(f"{group:28}{count['passed']:8}{count['failed']:8}{count['excused']:9}")
    return all(count["passed"] > 0 and count["failed"] == 0 for count in counts.values())


def main() -> int:
    """Return the exit status."""
    if Path(sys.prefix) != NEWEST.python.parents[1]:
        sys.exit(f"run this with {NEWEST.python}, as make compat does")
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if report(run(find_files(), Path(scratch))) else 1


if __name__ == "__main__":
    sys.exit(main())
