"""Compares Arrow tables by logical type and value, floats by their bits."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.types as is_

Rows = list[int] | range | None

_BITS = {16: pa.uint16(), 32: pa.uint32(), 64: pa.uint64()}


def read_arrow(path: Path | str) -> pa.Table:
    """Read an Arrow IPC file."""
    return pa.ipc.open_file(path).read_all()


def write_arrow(table: pa.Table, path: Path) -> None:
    """Write an Arrow IPC file."""
    with pa.ipc.new_file(path, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as file:
        file.write_table(table)


def is_text(kind: pa.DataType) -> bool:
    """Report whether the type is text, in any of Arrow's layouts."""
    return bool(is_.is_string(kind) or is_.is_large_string(kind) or is_.is_string_view(kind))


def _is_binary(kind: pa.DataType) -> bool:
    return bool(is_.is_binary(kind) or is_.is_large_binary(kind) or is_.is_binary_view(kind))


def _is_list(kind: pa.DataType) -> bool:
    return bool(is_.is_list(kind) or is_.is_large_list(kind) or is_.is_list_view(kind) or is_.is_fixed_size_list(kind))


def logical(kind: pa.DataType) -> str:  # noqa: PLR0911 - One for each type.
    """Name a type without its layout, its nullability or its extension."""
    if isinstance(kind, pa.BaseExtensionType):
        return logical(kind.storage_type)
    if is_text(kind):
        return "text"
    if _is_binary(kind):
        return "binary"
    if is_.is_fixed_size_binary(kind):
        return "list<uint8>"
    if is_.is_decimal(kind):
        return f"decimal({kind.precision},{kind.scale})"
    if is_.is_map(kind):
        return f"map<{logical(kind.key_type)},{logical(kind.item_type)}>"
    if _is_list(kind):
        return f"list<{logical(kind.value_type)}>"
    if is_.is_struct(kind):
        return "struct<" + ",".join(f"{field.name}:{logical(field.type)}" for field in kind) + ">"
    return str(kind)


def plain(values: pa.Array) -> list[Any]:
    """Return Python values that are equal exactly when the Arrow values are."""
    kind = values.type
    if isinstance(kind, pa.BaseExtensionType):
        return plain(values.storage)
    if is_.is_floating(kind) or is_.is_temporal(kind):
        return list(values.view(_BITS[kind.bit_width]).to_pylist())
    if is_.is_fixed_size_binary(kind):
        return [value and list(value) for value in values.to_pylist()]
    if is_.is_struct(kind):
        rows: list[Any] = list(zip(*(plain(field) for field in values.flatten()), strict=True)) or [()] * len(values)
    elif _is_list(kind) or is_.is_map(kind):
        rows = _lists(values)
    else:
        return list(values.to_pylist())
    return [row if valid else None for row, valid in zip(rows, values.is_valid().to_pylist(), strict=True)]


def _lists(values: pa.Array) -> list[list[Any]]:
    elements = plain(values.values)
    if is_.is_fixed_size_list(values.type):
        size = values.type.list_size
        return [elements[row * size : (row + 1) * size] for row in range(values.offset, values.offset + len(values))]
    starts = values.offsets.to_pylist()
    if is_.is_list_view(values.type):
        return [elements[start : start + size] for start, size in zip(starts, values.sizes.to_pylist(), strict=True)]
    return [elements[starts[row] : starts[row + 1]] for row in range(len(values))]


def _packed(values: pa.Array) -> pa.Array | None:
    kind = values.type
    if is_.is_floating(kind) or is_.is_temporal(kind):
        return values.view(_BITS[kind.bit_width])
    if is_text(kind) or _is_binary(kind):
        return values.cast(pa.large_binary())
    if _is_list(kind) and (elements := _packed(values.flatten())) is not None:
        ends = pc.cumulative_sum(values.value_lengths().fill_null(0).cast(pa.int64()))
        return pa.LargeListArray.from_arrays(pa.concat_arrays([pa.array([0]), ends]), elements, mask=values.is_null())
    return values if is_.is_integer(kind) or is_.is_boolean(kind) or is_.is_decimal128(kind) else None


class Column:
    """A column in the forms in which it is compared."""

    def __init__(self, values: pa.ChunkedArray) -> None:
        """Keep the values, and decode nothing yet."""
        self._values = values

    @cached_property
    def packed(self) -> pa.ChunkedArray | None:
        """The values in a type that Arrow itself compares exactly, which is far quicker, if there is one."""
        chunks = [_packed(chunk) for chunk in self._values.chunks]
        return pa.chunked_array(chunks) if chunks and chunks[0] is not None else None

    @cached_property
    def plain(self) -> list[Any]:
        """The values as Python objects."""
        return [value for chunk in self._values.chunks for value in plain(chunk)]

    def difference(self, other: "Column", rows: Rows) -> str:
        """Describe how the other column differs from the given rows of this one, or return nothing."""
        if self.packed is not None and other.packed is not None:
            packed = self.packed if rows is None else self.packed.take(pa.array(rows, pa.int64()))
            if packed.equals(other.packed):
                return ""
        got, want = other.plain, self.plain if rows is None else [self.plain[row] for row in rows]
        if len(got) != len(want):
            return f"{len(got)} rows, not {len(want)}"
        if got == want:
            return ""
        row = next(row for row in range(len(want)) if got[row] != want[row])
        return f"row {row}: {got[row]!r}, not {want[row]!r}"


class Values:
    """A table in the form in which it is compared."""

    def __init__(self, table: pa.Table) -> None:
        """Keep the table."""
        self.types = [(field.name, logical(field.type)) for field in table.schema]
        self.columns = [Column(column) for column in table.columns]

    def difference(self, table: pa.Table, rows: Rows = None, names: list[str] | None = None) -> str:
        """Describe how the table differs from the given rows and columns of this one, or return nothing."""
        other = Values(table)
        own = list(zip(self.types, self.columns, strict=True))
        if names is not None:
            own = [next(column for column in own if column[0][0] == name) for name in names]
        if other.types != [kind for kind, _ in own]:
            return f"types are {other.types}, not {[kind for kind, _ in own]}"
        for ((name, _), column), got in zip(own, other.columns, strict=True):
            if difference := column.difference(got, rows):
                return f"column {name!r}, {difference}"
        return ""
