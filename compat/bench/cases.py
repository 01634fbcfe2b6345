"""The cases of the race, as each side spells them."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

import vortex as vx
import vortex.expr as ve

LINEITEM_ROWS = 6_001_215


@dataclass(frozen=True)
class Scan:
    """A scan of one of the reference's files."""

    name: str
    table: str
    compact: bool = False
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

    name: str
    table: str


def _q6() -> ve.Expr:
    def money(text: str) -> ve.Expr:
        return ve.literal(vx.decimal(precision=15, scale=2), Decimal(text))

    shipped, discount = ve.column("l_shipdate"), ve.column("l_discount")
    in_1994 = (shipped >= date(1994, 1, 1)) & (shipped < date(1995, 1, 1))
    return in_1994 & (discount >= money("0.05")) & (discount <= money("0.07")) & (ve.column("l_quantity") < money("24.00"))


CASES: tuple[Scan | Write, ...] = (
    Scan("scan lineitem", "lineitem"),
    Scan("scan flights", "flights"),
    Scan("scan cities", "cities"),
    Scan("scan compact flights", "flights", compact=True),
    Scan(
        "TPC-H Q6, two columns",
        "lineitem",
        columns=("l_extendedprice", "l_discount"),
        where="l_shipdate >= DATE '1994-01-01' AND l_shipdate < DATE '1995-01-01' "
        "AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24",
        condition=_q6,
    ),
    Scan(
        "l_orderkey = 3000001",
        "lineitem",
        where="l_orderkey = 3000001",
        condition=lambda: ve.eq(ve.column("l_orderkey"), 3000001),
    ),
    Scan("tailnum = 'N14228'", "flights", where="tailnum = 'N14228'", condition=lambda: ve.eq(ve.column("tailnum"), "N14228")),
    Scan(
        "l_comment LIKE '%special%'",
        "lineitem",
        columns=("l_orderkey",),
        where="l_comment LIKE '%special%'",
        condition=lambda: ve.like(ve.column("l_comment"), "%special%"),
    ),
    Scan("take 100 rows", "lineitem", take=tuple(sorted(random.Random(1).sample(range(LINEITEM_ROWS), 100)))),  # noqa: S311
    Scan("take 1 row", "lineitem", take=(LINEITEM_ROWS // 2,)),
    Write("write lineitem", "lineitem"),
    Write("write flights", "flights"),
    Write("write cities", "cities"),
)
