"""Checks that files go both ways between us and a release of Rust Vortex."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from releases import NEWEST, Release
from runners import OursError, Probe, our_rows, ours
from values import Values, read_arrow


@dataclass(frozen=True)
class Result:
    """How one check ended: passed, failed, or beyond the release or its edition."""

    group: str
    name: str
    failure: str = ""
    excuse: str = ""


def check_release(release: Release, tables: list[Path], narrow: list[tuple[Path, Path]], scratch: Path) -> list[Result]:
    """Check each Arrow table in both directions, and copy each narrow decimal file, with its Arrow values."""
    scratch.mkdir()
    with Probe(release) as probe:
        results = [result for table in tables for result in _check_table(release, probe, table, scratch)]
        for source, arrow in narrow:
            results.append(_check_ours(release, probe, source, arrow, "--no-compress", scratch))
    return results


def _check_table(release: Release, probe: Probe, arrow: Path, scratch: Path) -> Iterator[Result]:
    yield _check_ours(release, probe, arrow, arrow, "", scratch)
    if release.edition != "core2025.05.0":
        yield _check_ours(release, probe, arrow, arrow, "--compact", scratch)
    if release is NEWEST:
        yield _check_ours(release, probe, arrow, arrow, "--edition=preview", scratch)
    group, theirs = f"we read {release.version}", _own_file(probe, arrow, scratch)
    if theirs is None:
        yield Result(group, arrow.stem, excuse="the release cannot hold it")
        return
    try:
        yield Result(group, arrow.stem, Values(read_arrow(arrow)).difference(our_rows(theirs)))
    except OursError as error:
        yield Result(group, arrow.stem, str(error))


@cache
def _own_file(probe: Probe, arrow: Path, scratch: Path) -> Path | None:
    path = scratch / f"theirs-{arrow.parent.parent.name}-{arrow.stem}.vortex"
    return path if probe.write(arrow, path) else None


def _check_ours(release: Release, probe: Probe, source: Path, arrow: Path, flag: str, scratch: Path) -> Result:  # noqa: PLR0913
    group, name, path = f"{release.version} reads ours", f"{source.stem} {flag}".strip(), scratch / "ours.vortex"
    try:
        ours("convert", source, path, "--force", "--edition", release.edition, *flag.split())
    except OursError as error:
        if "needs edition" in str(error) and release is not NEWEST:
            return Result(group, name, excuse="the edition cannot hold it")
        return Result(group, name, str(error))
    failures = probe.read(path, arrow)
    if not failures:
        return Result(group, name)
    # What an old release can do neither with its own file of the table nor with the plain values is no fault of ours.
    if release is not NEWEST:
        theirs = _own_file(probe, arrow, scratch)
        ours("convert", arrow, path, "--force", "--edition", release.edition, "--no-compress")
        beyond = probe.read(path, arrow).keys() & (failures if theirs is None else probe.read(theirs, arrow)).keys()
        failures = {check: failure for check, failure in failures.items() if check not in beyond}
        if not failures:
            return Result(group, name, excuse=f"the release cannot do this with any file: {', '.join(sorted(beyond))}")
    return Result(group, name, "; ".join(f"{check}: {failure}" for check, failure in list(failures.items())[:3]))
