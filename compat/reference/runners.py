"""Runs the two implementations."""

import json
import subprocess
from pathlib import Path
from types import TracebackType
from typing import Self

import pyarrow as pa

from releases import ROOT, Release

COMMAND = ROOT / "build" / "vortex"


class OursError(Exception):
    """Our command failed."""


def ours(*args: object) -> bytes:
    """Run our command, and return its output."""
    done = subprocess.run([COMMAND, *map(str, args)], capture_output=True, check=False)
    if done.returncode != 0:
        raise OursError(done.stderr.decode().strip())
    return done.stdout


def our_rows(path: Path, *flags: str) -> pa.Table:
    """Read a file with our command."""
    return pa.ipc.open_stream(ours("cat", path, "--format", "arrow", *flags)).read_all()


class Probe:
    """A release of Rust Vortex that takes jobs."""

    def __init__(self, release: Release) -> None:
        """Start the release. It has to be installed."""
        script = Path(__file__).with_name("probe.py")
        self._process = subprocess.Popen(
            [release.python, script], stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
        )

    def __enter__(self) -> Self:
        """Return the probe."""
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None) -> None:
        """Stop the release."""
        self._process.communicate()

    def _run(self, **job: object) -> dict[str, str]:
        jobs, results = self._process.stdin, self._process.stdout
        if jobs is None or results is None:
            raise BrokenPipeError
        jobs.write(json.dumps(job, default=str) + "\n")
        jobs.flush()
        failures: dict[str, str] = json.loads(results.readline())
        return failures

    def read(self, path: Path, arrow: Path) -> dict[str, str]:
        """Read a file whole, filtered, by range and by position, and return the failures by name."""
        return self._run(read=path, arrow=arrow)

    def write(self, arrow: Path, path: Path, *, compact: bool = False) -> bool:
        """Write a file, and report whether the release wrote one that it reads back whole."""
        return not self._run(write=path, arrow=arrow, compact=compact)
