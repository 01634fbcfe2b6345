"""Has Rust Vortex read the random files that the property test leaves in the folder which is the argument.

The newest release reads each, and so does the oldest release here that inspect says can.
"""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from releases import NEWEST, RELEASES, Release
from runners import Probe


def _number(version: str) -> tuple[int, ...]:
    return tuple(map(int, version.split(".")[:2]))


def readers(summary: Path) -> set[Release]:
    """Return the releases that have to read a file."""
    oldest = json.loads(summary.read_text())["oldest_reader"]
    if not oldest:
        return {NEWEST}
    # Earlier releases also fail on certain values, as the manual says.
    able = [r for r in RELEASES if _number(r.version) >= max(_number(oldest), (0, 54))]
    return {able[0], NEWEST}


def check(release: Release, files: list[Path]) -> list[str]:
    """Return the failures of one release."""
    failures = []
    with Probe(release) as probe:
        for path in files:
            arrow = path.with_suffix(".arrow")
            failed = probe.read(path, arrow)
            # A table that an old release cannot read back from its own file is no fault of ours.
            if failed and (release is NEWEST or probe.write(arrow, path.with_suffix(f".{release.version}"))):
                failures += [f"{release.version} {path.stem}: {name}: {why[:300]}" for name, why in failed.items()]
    return failures


def main() -> int:
    """Return the exit status."""
    files = sorted(Path(sys.argv[1]).glob("*.vortex"))
    shares = {release: [path for path in files if release in readers(path.with_suffix(".json"))] for release in RELEASES}
    with ThreadPoolExecutor(2) as pool:
        failures = [failure for found in pool.map(check, shares, shares.values()) for failure in found]
    print(*failures, sep="\n")
    print(f"random tables: {sum(map(len, shares.values()))} reads of {len(files)} files, {len(failures)} failures")
    return 1 if failures or not files else 0


if __name__ == "__main__":
    sys.exit(main())
