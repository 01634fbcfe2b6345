"""Checks our filters against DuckDB, over the values that each file is known to hold."""

import math
import random
from collections.abc import Iterator
from datetime import UTC, date, datetime
from decimal import Decimal
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.types as is_

from files import Result
from runners import OursError, our_rows
from values import Values, is_text, read_arrow


def _filterable(kind: pa.DataType) -> bool:
    exact = is_.is_integer(kind) or (is_.is_decimal128(kind) and kind.precision < 30 and kind.scale >= 0)  # noqa: PLR2004
    temporal = is_.is_date32(kind) or (is_.is_timestamp(kind) and kind.unit != "ns")
    return bool(exact or temporal or is_.is_float32(kind) or is_.is_float64(kind) or is_text(kind) or is_.is_boolean(kind))


def _quote(text: str, mark: str = "'") -> str:
    return mark + text.replace(mark, mark * 2) + mark


class Generator:
    """Makes random filters on the columns of a table, with literals near their values."""

    def __init__(self, table: pa.Table, seed: str) -> None:
        """Prepare for a table whose columns can all be filtered."""
        self._table, self._random = table, random.Random(seed)  # noqa: S311 - The filters have to be reproducible.
        self.used: list[str] = []

    def _value(self, name: str) -> object:
        return self._table[name][self._random.randrange(self._table.num_rows)].as_py()

    def _literal(self, name: str) -> str:
        match value := self._value(name):
            case None | bool():
                return "NULL" if value is None else str(value).upper()
            case str():
                return _quote(value[: self._random.choice([3, len(value), len(value)])])
            case float():
                return f"{value:.17e}" if math.isfinite(value) else _quote(str(value))
            case int() | Decimal():
                return f"{value + Decimal(self._random.choice(['0', '0', '1', '-0.5', '300'])):f}"
            case datetime():
                return f"TIMESTAMP '{(value.astimezone(UTC) if value.tzinfo else value).replace(tzinfo=None).isoformat(' ')}'"
            case date():
                return f"DATE '{value.isoformat()}'"
        raise TypeError(value)

    def _test(self) -> str:
        name = self._random.choice(self._table.column_names)
        self.used.append(name)
        column, negation = _quote(name, '"'), self._random.choice(["", "NOT "])
        tests = [
            f"{column} {self._random.choice(['=', '!=', '<>', '<', '<=', '>', '>='])} {self._literal(name)}" for _ in range(4)
        ] + [
            f"{column} IS {negation}NULL",
            f"{column} {negation}BETWEEN {self._literal(name)} AND {self._literal(name)}",
            f"{column} {negation}IN ({', '.join(self._literal(name) for _ in range(3))})",
        ]
        if isinstance(text := self._value(name), str) and "\\" not in text:
            patterns = [text[:3] + "%", f"%{text[1:5]}%", "%" + text[-2:], "_" + text[1:]]
            tests += [f"{column} {negation}LIKE {_quote(pattern)}" for pattern in patterns]
        return self._random.choice(tests)

    def condition(self, depth: int = 2) -> str:
        """Return a filter, and add its columns to those that are used."""
        match self._random.randrange(5) if depth else 0:
            case 0 | 1:
                return self._test()
            case 2:
                return f"NOT ({self.condition(depth - 1)})"
            case choice:
                return f"({self.condition(depth - 1)}) {'AND' if choice % 2 else 'OR'} ({self.condition(depth - 1)})"


def check_filters(arrow: Path, files: list[Path], count: int) -> Iterator[Result]:
    """Check some filters on each of the files that hold the Arrow table."""
    table = read_arrow(arrow)
    table = table.select([field.name for field in table.schema if field.name and _filterable(field.type)][:30])
    if table.num_columns == 0 or table.num_rows == 0:
        return
    want, database = Values(table), duckdb.connect()
    # A table of DuckDB's own is filtered by DuckDB's rules, where an Arrow one would be by Arrow's.
    database.register("source", table.append_column("row number", pa.array(range(table.num_rows))))
    database.execute("SET TimeZone = 'UTC'; CREATE TABLE rows AS FROM source")
    for file in files:
        name = f"{file.parent.name}/{file.name}"
        generator = Generator(table, name)
        for _ in range(count):
            generator.used = table.column_names[:1]
            condition, names = generator.condition(), list(dict.fromkeys(generator.used))
            query = f'SELECT "row number" FROM rows WHERE {condition} ORDER BY 1'  # noqa: S608 - Names and text are quoted.
            rows = database.execute(query).fetchnumpy()["row number"].tolist()
            try:
                failure = want.difference(our_rows(file, "--where", condition, "--columns", ",".join(names)), rows, names)
            except OursError as error:
                failure = str(error)
            yield Result("filters, against DuckDB", f"{name}: {condition}", failure)
