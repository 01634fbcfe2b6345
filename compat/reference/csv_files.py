"""Checks that the CSV files of nycflights13 convert, with no flags, to the values that pyarrow reads from them."""

import sys
import tempfile
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pyarrow.csv
import vortex

from runners import OursError, our_rows, ours
from values import Values

TABLES = ("airlines", "airports", "flights", "planes", "weather")


def find_csv(table: str, scratch: Path) -> Path:
    """Return the file of a table, unpacked if it has to be."""
    # Importing the package would load every table through pandas.
    path = Path(str(distribution("nycflights13").locate_file(f"nycflights13/data/{table}.csv")))
    if path.exists():
        return path
    with zipfile.ZipFile(f"{path}.zip") as archive:
        return Path(archive.extract(path.name, scratch))


def check(csv: Path, converted: Path) -> str:
    """Return how the converted file differs, as we or Rust Vortex read it, or nothing."""
    try:
        ours("convert", csv, converted)
        by_us = our_rows(converted)
    except OursError as error:
        return str(error)
    want = Values(pyarrow.csv.read_csv(csv))
    return want.difference(by_us) or want.difference(vortex.open(str(converted)).to_arrow().read_all())


def main() -> int:
    """Return the exit status."""
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for table in TABLES:
            failure = check(find_csv(table, Path(scratch)), Path(scratch, f"{table}.vortex"))
            print(f"{table + '.csv':16}{'FAILED: ' + failure if failure else 'passed'}")
            failed = failed or bool(failure)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
