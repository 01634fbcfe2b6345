"""Checks expressions, groupings, orders and partitioned folders against DuckDB, and runs the manual's recipe for it.

The arguments are the number of queries and the first seed.
"""

import math
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, time
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds

from expressions import Generator, random_table, spelled
from releases import ROOT
from runners import COMMAND, OursError, our_rows, ours
from values import write_arrow

ROWS = 2500


def _same(a: object, b: object) -> bool:
    """Compare by value, since the two sides choose their own widths."""
    if isinstance(a, float) or isinstance(b, float):
        if not isinstance(a, float) or not isinstance(b, float):
            return False
        return (math.isnan(a) and math.isnan(b)) or math.isclose(a, b, rel_tol=1e-12)
    if isinstance(b, UUID):
        return a == str(b)
    if isinstance(a, int | Decimal) or type(a) is type(b):
        return a == b
    return isinstance(a, date) and isinstance(b, date) and _instant(a) == _instant(b)


def _instant(day: date) -> datetime:
    return day if isinstance(day, datetime) else datetime.combine(day, time())


def _difference(want: pa.Table, got: pa.Table) -> str:
    if want.shape != got.shape:
        return f"DuckDB gives {want.shape} rows and columns, and we give {got.shape}"
    for name, theirs, own in zip(got.column_names, want.columns, got.columns, strict=True):
        if theirs.type == own.type and theirs.equals(own):
            continue
        for row, (a, b) in enumerate(zip(theirs.to_pylist(), own.to_pylist(), strict=True)):
            if not _same(a, b):
                return f"{name} in row {row} is {a!r} in DuckDB, and {b!r} for us"
    return ""


def _query(seed: int) -> dict[str, str]:
    """Return the clauses of a query whose rows have one order."""
    g = Generator(seed)
    where, direction = g["bool"], g.random.choice(["", " DESC", " NULLS FIRST", " DESC NULLS FIRST"])
    match seed % 4:
        case 0:
            return {"select": f"{g['any']} AS a, {g['any']} AS b, {g['bool']} AS c", "order-by": "id"}
        case 1:
            return {"select": f"id, {g['any']} AS a", "where": where, "order-by": "id"}
        case 2:
            limit = g.random.choice(["1", "20", "9000"])
            return {"select": f"id, {g['key_of_groups']} AS a", "where": where, "order-by": f"a{direction}, id", "limit": limit}
    keys = [f"k{n}" for n in range(g.random.randrange(3))]
    items = [f"{g['key_of_groups']} AS {key}" for key in keys] + [f"{g['aggregate']} AS a{n}" for n in range(3)]
    clauses = {"select": ", ".join(items), "where": g.random.choice([where, ""]), "group-by": ", ".join(keys)}
    return {name: text for name, text in (clauses | {"order-by": ", ".join(key + direction for key in keys)}).items() if text}


def check_query(database: duckdb.DuckDBPyConnection, file: Path, seed: int) -> str:
    """Return how we differ from DuckDB on the query of a seed, if we do."""
    clauses = _query(seed)
    words = [f"{name.replace('-', ' ')} {text}" + (" FROM rows" if name == "select" else "") for name, text in clauses.items()]
    sql = spelled(" ".join(words), for_duckdb=True)
    want = database.cursor().sql(sql).to_arrow_table()
    try:
        flags = [f"--{name}={spelled(text, for_duckdb=False)}" for name, text in clauses.items()]
        difference = _difference(want, our_rows(file, *flags))
    except OursError as error:
        difference = str(error)
    return difference and f"seed {seed}: {sql}: {difference}"


def check_queries(scratch: Path, count: int, first: int) -> list[str]:
    """Run queries on a file and on a folder of the same rows."""
    table, database = random_table(ROWS, first), duckdb.connect()
    write_arrow(table, scratch / "rows.arrow")
    ours("convert", scratch / "rows.arrow", scratch / "rows.vortex")
    ours("convert", scratch / "rows.arrow", f"{scratch}/rows/", "--file-size", "30kB")
    database.register("source", table.set_column(table.column_names.index("trace"), "trace", _texts(table["trace"])))
    database.execute("CREATE TABLE rows AS SELECT * REPLACE (trace::UUID AS trace) FROM source")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        seeds = range(first, first + count)
        return list(pool.map(lambda seed: check_query(database, scratch / ("rows.vortex" if seed % 3 else "rows"), seed), seeds))


def _texts(column: pa.ChunkedArray) -> pa.Array:
    return pa.array([value and str(value) for value in column.to_pylist()], pa.string())


def check_partitions(scratch: Path) -> list[str]:
    """Have DuckDB and pyarrow read the folders that we write, and read theirs."""
    keys = ["007", None, "", "a/b", "../up", "a=b", "50%", "%41", "a b+c", "é日", "it's", "NULL", "a\\b", "x:y*?", "end."]
    table = pa.table({"n": range(len(keys)), "key": keys})
    write_arrow(table, scratch / "keys.arrow")
    ours("convert", scratch / "keys.arrow", f"{scratch}/ours/", "--to", "parquet", "--partition-by", "key")
    hive = ds.partitioning(pa.schema({"key": pa.string()}), flavor="hive")
    ds.write_dataset(table, scratch / "pyarrow", format="parquet", partitioning=hive)
    duckdb.execute(
        f"COPY (FROM \"table\" WHERE key IS DISTINCT FROM 'NULL') TO '{scratch}/duckdb' (FORMAT parquet, PARTITION_BY key)"
    )
    flags = "--from", "parquet", "--partitions", "--order-by", "n"
    read = {
        "DuckDB reads ours": duckdb.sql(f"FROM '{scratch}/ours/*/*.parquet' ORDER BY n").to_arrow_table(),
        "pyarrow reads ours": ds.dataset(scratch / "ours", partitioning=hive).to_table().sort_by("n"),
        "we read ours": our_rows(scratch / "ours", *flags),
        # The others write the text NULL as it is, which DuckDB and we take for a null.
        "we read pyarrow's": our_rows(scratch / "pyarrow", *flags, "--where", f"n != {keys.index('NULL')}"),
        "we read DuckDB's": our_rows(scratch / "duckdb", *flags),
    }
    plain = table.filter(pa.array([key != "NULL" for key in keys]))
    differences = {name: _difference(table if "ours" in name else plain, got) for name, got in read.items()}
    return [difference and f"{name}: {difference}" for name, difference in differences.items()]


def check_recipe(scratch: Path) -> list[str]:
    """Run the Python of docs/queries.md."""
    (recipe,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "queries.md").read_text(), re.DOTALL)
    flights = ROOT / "fixtures" / "demo" / "flights.csv"
    ours("convert", flights, scratch / "flights.vortex")
    path = {"PATH": f"{COMMAND.parent}{os.pathsep}{os.environ['PATH']}"}
    printed = subprocess.check_output([sys.executable, "-c", recipe], cwd=scratch, env=os.environ | path, text=True).strip()
    late = duckdb.read_csv(flights, na_values="NA").filter("dep_delay > 60 AND origin IN ('JFK', 'LGA')")
    want = str(late.aggregate("if(origin = 'JFK', 'Kennedy', 'LaGuardia') AS name, count(*)").order("name").fetchall())
    return ["" if printed == want else f"the recipe prints {printed}, not {want}"]


def main() -> int:
    """Return the exit status."""
    count, first = (int(argument) for argument in sys.argv[1:] or ["1000", "0"])
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for name, results in {
            "queries": check_queries(Path(scratch), count, first),
            "partitions": check_partitions(Path(scratch)),
            "recipe": check_recipe(Path(scratch)),
        }.items():
            failures = [result for result in results if result]
            print(*failures, f"{name}, against DuckDB: {len(results) - len(failures)} passed, {len(failures)} failed", sep="\n")
            failed += len(failures)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
