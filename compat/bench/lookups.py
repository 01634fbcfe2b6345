"""Measures what takes, indexes, encryption and copying cost, and prints those figures of docs/performance.md.

Arguments choose among takes, keys, logs, encryption and copying.
"""

import json
import secrets
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable
from pathlib import Path

import lance
import pyarrow as pa
import pyarrow.parquet as pq
import vortex as vx
import vortex.expr as ve

from cases import Scan, hundred_rows, value
from inputs import DATA, parquet, prepare
from peer import best, median
from race import time_ours
from sizes import COMMAND


def run(*arguments: object) -> str:
    """Run our command, and return its standard error."""
    return subprocess.run(
        [COMMAND, *map(str, arguments)], check=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ).stderr


def converted(source: Path, target: Path, *flags: object) -> Path:
    """Write a table with our command."""
    run("convert", source, target, *flags)
    return target


def bytes_read(path: Path, *flags: object) -> int:
    """Return the bytes that a query reads, with those of opening the file."""
    return int(json.loads(run("cat", path, "--format=jsonl", "--stats", *flags).splitlines()[-1])["bytes_read"])


def size(path: Path) -> int:
    """Return the bytes in a file or a folder."""
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())


def takes(folder: Path) -> None:
    """Print the bytes that taking rows reads."""
    for table in ("lineitem", "events", "embeddings"):
        path, rows = converted(parquet(table), folder / f"{table}.vortex"), hundred_rows(table)
        one, hundred = (bytes_read(path, "--take", ",".join(map(str, chosen))) for chosen in (rows[50:51], rows))
        print(f"{table}, {size(path):,} bytes: one row reads {one:,}, and 100 rows {hundred:,}")


def _lance(folder: Path, key: uuid.UUID) -> str:
    table = pq.read_table(parquet("keys"))
    dataset = lance.write_dataset(table.set_column(0, "key", table["key"].cast(pa.binary(16))), folder / "keys.lance")
    dataset.create_scalar_index("key", "BTREE")
    where = f"key = X'{key.hex}'"
    if "ScalarIndexQuery" not in dataset.scanner(filter=where).explain_plan():
        sys.exit("Lance does not use its index")
    seconds, rows = median(lambda: lance.dataset(folder / "keys.lance").to_table(filter=where).num_rows)
    index = size(folder / "keys.lance" / "_indices") / table.num_rows
    return f"Lance {lance.__version__} with BTREE finds {rows} in {seconds * 1000:.2f} ms, for {index:.1f} bytes a row"


def keys(folder: Path) -> None:
    """Race the lookup of one random key among ten million. Each side opens its file each time."""
    key, count = value("keys", "key").as_py(), pq.read_metadata(parquet("keys")).num_rows
    plain = converted(parquet("keys"), folder / "plain.vortex")
    indexed = converted(parquet("keys"), folder / "indexed.vortex", "--index=key=bloom")
    present, absent = (f"--where=key = UUID '{wanted}'" for wanted in (key, uuid.UUID(int=key.int ^ 1)))
    print(f"bloom takes {(size(indexed) - size(plain)) / count:.2f} bytes a row")
    print(f"a key reads {bytes_read(indexed, present):,} bytes, and an absent one {bytes_read(indexed, absent):,}")
    for name, (seconds, rows) in {
        "with bloom": time_ours("scan", indexed, present, "--runs=21", "--no-recycle"),
        "with no index": time_ours("scan", plain, present, "--no-recycle"),
        f"the reference, {vx.__version__}": best(Scan("keys", "", condition=lambda: ve.column("key") == key)),
    }.items():
        print(f"{name} finds {rows} in {seconds * 1000:.2f} ms")
    print(_lance(folder, key))


def logs(folder: Path) -> None:
    """Print what a bloom index adds to writing log events, and what an ngram index saves for a word in five messages."""
    turns = [[time_ours("write", parquet("events"), *flags)[0] for flags in ([], ["--index=trace_id=bloom"])] for _ in range(2)]
    without, with_bloom = map(min, zip(*turns, strict=True))
    print(f"a bloom index on trace_id makes writing take {with_bloom / without:.2f} times as long")
    messages = pq.read_table(parquet("events"), columns=["message"])["message"].to_pylist()
    for row in range(100_000, len(messages), 200_000):
        messages[row] += " segfault"
    pq.write_table(pa.table({"message": messages}), source := folder / "messages.parquet")
    column = size(converted(source, folder / "plain.vortex"))
    indexed = converted(source, folder / "indexed.vortex", "--index=message=ngram")
    read = bytes_read(indexed, "--where=message LIKE '%segfault%'")
    print(f"ngram adds {size(indexed) / column - 1:.1%} to the column, and the word reads {read / column:.1%} of it")


def encryption(folder: Path) -> None:
    """Compare lineitem with every column encrypted to the plain file."""
    (folder / "keys.json").write_text(json.dumps({"all": secrets.token_hex(32)}))
    key_flag = f"--keys={folder / 'keys.json'}"
    columns = [f"--encrypt={name}=all" for name in pq.read_schema(parquet("lineitem")).names]
    plain = converted(parquet("lineitem"), folder / "plain.vortex")
    sealed = converted(parquet("lineitem"), folder / "sealed.vortex", key_flag, *columns)
    for name, flags in {"by default": ["--no-recycle"], "with Recycle": []}.items():
        # The files take turns, so that a slow spell of the machine falls on both.
        turns = [[time_ours("scan", path, key_flag, "--runs=7", *flags)[0] for path in (sealed, plain)] for _ in range(4)]
        slower, faster = map(min, zip(*turns, strict=True))
        print(f"encryption multiplies a scan's time by {slower / faster:.4f} {name}")
    measures: dict[str, Callable[[Path], float]] = {
        "the bytes that one row reads": lambda path: bytes_read(path, key_flag, "--take=3000000"),
        "the size": size,
    }
    for name, measure in measures.items():
        print(f"encryption multiplies {name} by {measure(sealed) / measure(plain):.4f}")


def copying(folder: Path) -> None:
    """Compare joining four files without compressing to copying them and syncing."""
    files = [converted(parquet("lineitem"), folder / "part.vortex")] * 4

    def copy() -> None:
        for i, file in enumerate(files):
            subprocess.run(["cp", "--reflink=never", file, folder / f"out{i}"], check=True)
        subprocess.run(["sync", *folder.glob("out*")], check=True)

    def seconds(once: Callable[[], object]) -> float:
        start = time.perf_counter()
        once()
        elapsed = time.perf_counter() - start
        for output in folder.glob("out*"):
            output.unlink()
        return elapsed

    ways = {"cp and sync": copy, "convert --no-compress": lambda: run("convert", *files, folder / "out.vortex", "--no-compress")}
    for name, once in ways.items():
        print(f"{name}: {min(seconds(once) for _ in range(3)):.2f} s for {4 * size(files[0]):,} bytes")


def main() -> None:
    """Run the chosen parts, or all."""
    prepare(("lineitem", "events", "embeddings", "keys"))
    for part in (takes, keys, logs, encryption, copying):
        if part.__name__ in (sys.argv[1:] or [part.__name__]):
            with tempfile.TemporaryDirectory(dir=DATA) as folder:
                part(Path(folder))


if __name__ == "__main__":
    main()
