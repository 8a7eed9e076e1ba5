"""Logs of one JSON document a line. A damaged line costs that line and no other."""

from collections.abc import Iterator
from pathlib import Path
from typing import TypeVar

import msgspec

from okstra_core import OkstraError
from okstra_ctl.project import files
from okstra_ctl.project.documents import Document

D = TypeVar("D", bound=Document)


def append(path: Path, entry: Document) -> None:
    files.append_line(path, msgspec.json.encode(entry))


def read(path: Path, shape: type[D]) -> Iterator[D | OkstraError]:
    """Each entry, or why it cannot be read. A log that is not there has no entries."""
    if not path.exists():
        return
    try:
        lines = files.read_bytes(path).splitlines()
    except OkstraError as error:
        yield error
        return
    for number, line in enumerate(lines, start=1):
        if line.strip():
            try:
                yield shape.parse(line, path)
            except OkstraError as error:
                error.line = number
                yield error
