"""Checks that every release reads files with what we add to them, and that Python decrypts an encrypted column."""

import json
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import vortex as vx

from decrypt import check_test_vector
from releases import NEWEST, RELEASES, Release
from runners import Probe, ours
from values import write_arrow


def make_table() -> pa.Table:
    """Return rows with a dictionary of over 65,536 entries, and segments long enough for block checksums."""
    rng, rows = np.random.default_rng(1), 250_000
    urls = pa.array([f"https://example.com/{n:x}" for n in rng.integers(2**40, size=70_000)])
    return pa.table(
        {"id": np.arange(rows), "key": rng.integers(2**62, size=rows), "url": urls.take(rng.integers(len(urls), size=rows))}
    )


def check_release(release: Release, scratch: Path) -> Iterator[str]:
    """Yield the failures of one release."""
    whole, halves = scratch / "whole.arrow", [scratch / "first.vortex", scratch / "second.vortex"]
    indexed, joined, edition = scratch / "indexed.vortex", scratch / "joined.vortex", f"--edition={release.edition}"
    ours("convert", whole, indexed, "--force", edition, "--index=key=bloom", "--index=url=ngram")
    for half, rows in zip(halves, (":100001", "100001:"), strict=True):
        ours("convert", whole, half, "--force", edition, "--rows", rows, "--index=key=bloom")
    ours("convert", *halves, joined, "--force", "--no-compress")
    with Probe(release) as probe:
        for path in (indexed, joined):
            yield from (f"{release.version} {path.stem}: {name}: {why[:300]}" for name, why in probe.read(path, whole).items())


def check_other_columns(table: pa.Table, scratch: Path) -> Iterator[str]:
    """Yield a failure unless the newest release reads the columns beside an encrypted one."""
    keys, sealed = scratch / "keys.json", scratch / "sealed.vortex"
    keys.write_text(json.dumps({"k": "00" * 32}))
    ours("convert", scratch / "whole.arrow", sealed, "--keys", keys, "--encrypt=url=k", "--index=url=bloom")
    if not vx.open(str(sealed)).to_arrow(["id", "key"]).read_all().cast(table.drop("url").schema).equals(table.drop("url")):
        yield f"{NEWEST.version} misreads the columns beside an encrypted one"


def main() -> int:
    """Return the exit status."""
    with tempfile.TemporaryDirectory() as folder:
        scratch, table = Path(folder), make_table()
        write_arrow(table, scratch / "whole.arrow")
        failures = [failure for release in RELEASES for failure in check_release(release, scratch)]
        failures += [*check_other_columns(table, scratch), *check_test_vector()]
    print(*failures, sep="\n")
    print(f"indexed, joined and encrypted files: {len(failures)} failures")
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
