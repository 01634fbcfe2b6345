"""Makes a random table, and random expressions over it that DuckDB and we both take."""

import random
from collections.abc import Callable
from datetime import date, datetime, timedelta
from decimal import Decimal
from uuid import UUID

import pyarrow as pa

WORDS = ["", "a", "A", "ab", "Error", "error", "é", "Éa", "50%", "a_b", "it's", "a rather long line of text", "日本語", "7"]
KEYS = ["host", "zone", "user"]
# Sums of these floats are exact, so the order in which they are added cannot show.
FLOATS = [0.0, -0.0, 0.5, 1.0, -2.5, 3.25, 100.0, float("nan"), float("inf"), float("-inf")]
OUR_TYPES = {
    "<BIGINT>": "i64",
    "<DOUBLE>": "f64",
    "<VARCHAR>": "utf8",
    "<BOOLEAN>": "bool",
    "<DATE>": "date",
    "<TIMESTAMP>": "timestamp[us]",
    "<DECIMAL(18,1)>": "decimal(18,1)",
}


def spelled(text: str, *, for_duckdb: bool) -> str:
    """Return a query with the names that one side has for its types."""
    for theirs, ours in OUR_TYPES.items():
        text = text.replace(theirs, theirs[1:-1] if for_duckdb else ours)
    return text


def random_table(rows: int, seed: int) -> pa.Table:
    """Return columns with nulls, NaN, runs and nesting."""
    r = random.Random(seed)  # noqa: S311 - The table has to be reproducible.

    def maybe(value: object) -> object:
        return None if r.randrange(8) == 0 else value

    def column(kind: pa.DataType, value: Callable[[int], object]) -> pa.Array:
        return pa.array([maybe(value(row)) for row in range(rows)], kind)

    def item() -> dict[str, object]:
        return {"n": maybe(r.randrange(5)), "w": maybe(r.choice(WORDS))}

    start, pair = datetime(2023, 12, 25), pa.struct({"n": pa.int32(), "w": pa.string()})
    return pa.table(
        {
            "id": pa.array(range(rows), pa.int64()),
            "run": pa.array([row // 97 % 11 for row in range(rows)], pa.int32()),
            "small": column(pa.int8(), lambda _: r.randint(-9, 9)),
            "count": column(pa.uint16(), lambda _: r.randrange(300)),
            "big": column(pa.int64(), lambda _: r.randint(-(10**6), 10**6)),
            "x": column(pa.float64(), lambda _: r.choice(FLOATS)),
            "y": column(pa.float32(), lambda _: r.choice(FLOATS[:-3])),
            "price": column(pa.decimal128(9, 2), lambda _: Decimal(r.randint(-999, 9999)).scaleb(-2)),
            "wide": column(pa.decimal128(24, 3), lambda _: Decimal(r.randint(-(10**20), 10**20)).scaleb(-3)),
            "word": column(pa.string(), lambda _: r.choice(WORDS)),
            "line": column(pa.string(), lambda row: f"{r.choice(WORDS)} {row}"),
            "ok": column(pa.bool_(), lambda _: r.choice([True, False])),
            "ts": column(pa.timestamp("us"), lambda row: start + timedelta(hours=3 * row, microseconds=r.randrange(10**10))),
            "day": column(pa.date32(), lambda _: date(1969, 6, 1) + timedelta(days=r.randrange(21000))),
            "trace": column(pa.binary(16), lambda _: UUID(int=r.randrange(6) << 125).bytes).cast(pa.uuid()),
            "tags": column(pa.list_(pa.string()), lambda _: [maybe(r.choice(WORDS)) for _ in range(r.randrange(4))]),
            "attrs": column(
                pa.map_(pa.string(), pa.string()), lambda _: [(k, maybe(r.choice(WORDS))) for k in r.sample(KEYS, r.randrange(4))]
            ),
            "s": column(pair, lambda _: item()),
            "items": column(pa.list_(pair), lambda _: [maybe(item()) for _ in range(r.randrange(3))]),
        }
    )


# Each kind of value has its leaves, and then its forms, in which {kind} stands for another expression.
LEAVES = {
    "int": ["id", "run", "small", "count", "big", "s.n", "{digit}", "items[{index}].n", "len(tags)"],
    "decimal": ["price", "1.5", "-0.25", "price"],
    "float": ["x", "y", "x", "2.5e0"],
    "text": ["word", "line", "s.w", "{word}", "tags[{index}]", "attrs[{key}]", "items[{index}].w", "map_keys(attrs)[1]"],
    "time": ["ts", "day", "ts"],
    "bool": ["ok", "trace = {uuid}", "trace > {uuid}", "wide > big", "tags IS NULL", "s IS NOT NULL", "ts > {moment}"],
}
FORMS = {
    "int": [
        "(CAST({int} AS <BIGINT>) {sign} {int})",
        "({int} % {divisor})",
        "(CAST({int} AS <BIGINT>) * {digit})",
        "abs({int})",
        "coalesce({int}, {int})",
        "length({text})",
        "{part}({time})",
        "CAST({decimal} AS <BIGINT>)",
        "CAST(y AS <BIGINT>)",
        "CAST({bool} AS <BIGINT>)",
        "(day - DATE '2000-01-01')",
    ],
    "decimal": [
        "({decimal} {sign} {decimal})",
        "({decimal} {sign} {int})",
        "(price * {decimal})",
        "(- {decimal})",
        "abs({decimal})",
        "{rounding}({decimal})",
        "round({decimal}, 1)",
        "coalesce({decimal}, {decimal})",
        "CAST({decimal} AS <DECIMAL(18,1)>)",
        "({decimal} % 0.7)",
    ],
    "float": [
        "({float} {sign} {float})",
        "({float} * {digit})",
        "(CAST({int} AS <DOUBLE>) / 4)",
        "({float} / 2)",
        "(small / 0)",
        "abs({float})",
        "{rounding}({float})",
        "round({float}, 2)",
        "coalesce({float}, {float})",
        "(x % 2)",
    ],
    "text": [
        "lower({text})",
        "upper({text})",
        "trim({text})",
        "substr({text}, 2)",
        "substr({text}, 1, 3)",
        "coalesce({text}, {text})",
        "({text} || {text})",
        "CAST({int} AS <VARCHAR>)",
    ],
    "time": [
        "date_trunc({period}, {time})",
        "CAST({time} AS <DATE>)",
        "CAST({time} AS <TIMESTAMP>)",
        "(day + {digit})",
        "(ts - INTERVAL '90m')",
        "coalesce({time}, {time})",
    ],
    "bool": [
        "({exact} {order} {exact})",
        "({float} {order} {number})",
        "({text} {order} {text})",
        "({time} {order} {time})",
        "(date_trunc({period}, ts) {order} {moment})",
        "(year(ts) {order} 2024)",
        "({bool} {logic} {bool})",
        "(NOT {bool})",
        "({any} IS {not}NULL)",
        "(({bool}) IS {not}{truth})",
        "({int} IS {not}DISTINCT FROM {int})",
        "({text} IS {not}DISTINCT FROM {text})",
        "({int} {not}BETWEEN {int} AND {int})",
        "({int} {not}IN ({digit}, {int}, {nothing}))",
        "({text} {not}IN ({word}, {word}))",
        "({text} {not}{like} {pattern})",
        "({text} {like} '%!%' ESCAPE '!')",
        "{search}({text}, {text})",
        "regexp_matches({text}, {regexp})",
        "list_contains(tags, {text})",
        "list_contains(map_values(attrs), {word})",
        "isnan({float})",
        "CAST({int} AS <BOOLEAN>)",
    ],
    "aggregate": [
        "count(*)",
        "count({any})",
        "count(DISTINCT {any})",
        "sum({number})",
        "sum(wide)",
        "avg({number})",
        "min({any})",
        "max({any})",
        "max(tags)",
        "count(DISTINCT s)",
        "sum({int}) + count(*)",
    ],
}
CHOICES = {
    "number": ["{int}", "{decimal}", "{float}"],
    "exact": ["{int}", "{decimal}"],
    "any": ["{int}", "{decimal}", "{float}", "{text}", "{time}", "({bool})"],
    "key_of_groups": ["word", "run", "small", "ok", "trace", "tags", "s", "x", "{any}", "{any}", "{any}"],
    "digit": list("0123457"),
    "divisor": ["2", "7", "-3"],
    "index": ["1", "1", "2", "-1", "0", "small"],
    "word": ["'" + word.replace("'", "''") + "'" for word in WORDS],
    "key": [f"'{key}'" for key in [*KEYS, "none"]],
    "uuid": [f"'{UUID(int=n << 125)}'" for n in range(7)],
    "moment": ["'2024-01-01'", "'2024-03-02 10:30:00'", "TIMESTAMP '2024-06-30 23:59:59.5'", "DATE '2024-02-29'"],
    "sign": ["+", "-"],
    "order": ["=", "!=", "<", "<=", ">", ">="],
    "logic": ["AND", "OR"],
    "not": ["", "NOT "],
    "truth": ["TRUE", "FALSE"],
    "nothing": ["NULL", "1", "1"],
    "part": ["year", "month", "day", "hour", "minute"],
    "period": [f"'{period}'" for period in ["second", "minute", "hour", "day", "week", "month", "quarter", "year"]],
    "like": ["LIKE", "ILIKE"],
    "pattern": ["'a%'", "'%R%'", "'_'", "'%é_'", "'%r_o%'", "word"],
    "search": ["contains", "starts_with", "ends_with"],
    "rounding": ["round", "floor", "ceil"],
    "regexp": ["'^[aA]'", "'r+o'", r"'\d\d$'"],
}


class Generator:
    """Makes expressions."""

    def __init__(self, seed: int) -> None:
        """Start the sequence of the seed."""
        self.random = random.Random(seed)  # noqa: S311 - The expressions have to be reproducible.
        self._depth = 0

    def __getitem__(self, kind: str) -> str:
        """Return an expression of a kind."""
        if kind in CHOICES:
            return self.random.choice(CHOICES[kind]).format_map(self)
        deep = kind in LEAVES and self.random.randrange(3) < self._depth
        self._depth += 1
        text = self.random.choice(LEAVES[kind] if deep else FORMS[kind]).format_map(self)
        self._depth -= 1
        return text
