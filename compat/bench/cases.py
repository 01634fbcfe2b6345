"""The cases of the race, as each side spells them."""

import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache

import pyarrow as pa
import pyarrow.parquet as pq
import vortex as vx
import vortex.expr as ve

from inputs import TABLES, parquet


@dataclass(frozen=True)
class Scan:
    """A scan by each side of its own file."""

    table: str
    name: str
    columns: tuple[str, ...] = ()
    where: str = ""
    condition: Callable[[], ve.Expr] | None = None
    take: tuple[int, ...] = ()

    @property
    def flags(self) -> list[str]:
        """The selection, as flags of our command."""
        values = {"columns": ",".join(self.columns), "where": self.where, "take": ",".join(map(str, self.take))}
        return [f"--{flag}={value}" for flag, value in values.items() if value]


@dataclass(frozen=True)
class Write:
    """A write of one table."""

    table: str
    name: str = "write"


@cache
def value(table: str, column: str) -> pa.Scalar:
    """Return the value in the middle of a column."""
    values = pq.read_table(parquet(table), columns=[column])[column]
    return values[len(values) // 2]


def hundred_rows(table: str) -> tuple[int, ...]:
    """Return the same 100 random positions each time."""
    return tuple(sorted(random.Random(1).sample(range(pq.read_metadata(parquet(table)).num_rows), 100)))  # noqa: S311


def _q6() -> ve.Expr:
    def money(text: str) -> ve.Expr:
        return ve.literal(vx.decimal(precision=15, scale=2), Decimal(text))

    shipped, discount = ve.column("l_shipdate"), ve.column("l_discount")
    in_1994 = (shipped >= date(1994, 1, 1)) & (shipped < date(1995, 1, 1))
    return in_1994 & (discount >= money("0.05")) & (discount <= money("0.07")) & (ve.column("l_quantity") < money("24.00"))


def _equals(table: str, column: str, wanted: str | int) -> Scan:
    return Scan(table, f"{column} =", where=f"{column} = {wanted!r}", condition=lambda: ve.eq(ve.column(column), wanted))


def _like(table: str, column: str, pattern: str, output: str) -> Scan:
    where = f"{column} LIKE '{pattern}'"
    return Scan(table, f"{column} LIKE", (output,), where, lambda: ve.like(ve.column(column), pattern))


def _above(table: str, column: str, bound: float, *outputs: str) -> Scan:
    return Scan(table, f"{column} >", outputs, f"{column} > {bound}", lambda: ve.column(column) > bound)


def _filters() -> Iterator[Scan]:
    q6 = "l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01'"
    q6 += " AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24"
    yield Scan("lineitem", "TPC-H Q6", ("l_extendedprice", "l_discount"), q6, _q6)
    yield _equals("lineitem", "l_orderkey", 3000001)
    yield _like("lineitem", "l_comment", "%special%", "l_orderkey")
    yield _equals("flights", "tailnum", "N14228")
    yield _above("cities", "population", 1_000_000)
    trace = value("events", "trace_id").as_py()
    yield Scan("events", "trace_id =", where=f"trace_id = UUID '{trace}'", condition=lambda: ve.column("trace_id") == trace)
    yield _like("events", "message", "%took 2999ms%", "ts")
    yield _equals("metrics", "host", "host-7")
    yield _equals("phrases", "text", value("phrases", "text").as_py())
    yield _like("lines", "line", "%user=4242 %", "line")
    yield _above("wide", "f500", 990, "f1", "f2", "f3")
    yield _equals("orders", "o_clerk", "Clerk#000000042")
    yield _equals("military", "branch", "navy")
    yield _above("movies", "rating", 9.0)


def all_cases() -> list[Scan | Write]:
    """Return the cases, table by table."""
    cases: list[Scan | Write] = []
    filters = list(_filters())
    for table in TABLES:
        rows = pq.read_metadata(parquet(table)).num_rows
        takes = Scan(table, "take 1", take=(rows // 2,)), Scan(table, "take 100", take=hundred_rows(table))
        cases += [Write(table), Scan(table, "scan"), *takes]
        cases += [case for case in filters if case.table == table]
    return cases
