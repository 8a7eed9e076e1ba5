"""Markdown pipe tables, by the same rule as the `mdcell` filter."""

from okstra_core import _native

__all__ = ["escape_pipes", "split_pipe_row"]


def escape_pipes(value: object) -> str:
    """`value` as one table cell: on one line, with every pipe escaped. None is empty."""
    return "" if value is None else _native.escape_pipes(str(value))


def split_pipe_row(row: str) -> list[str]:
    r"""The trimmed cells of a table row, with `\|` read as a pipe inside its cell."""
    return _native.split_pipe_row(row)
