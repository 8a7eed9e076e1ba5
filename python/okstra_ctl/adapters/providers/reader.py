"""Turns a worker's standard output, as it arrives, into an answer or a failure."""

import json
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

import msgspec

from okstra_ctl.adapters.providers import symptoms
from okstra_ctl.adapters.providers.outcome import Cause, Failure, Usage

E = TypeVar("E")

_STRAY_LINES = 40
_STRAY_LENGTH = 8192


@dataclass(frozen=True)
class Exit:
    code: int
    stderr: str
    """Its last few kilobytes."""


class Fields(msgspec.Struct, kw_only=True):
    """The fields of a CLI's event that okstra reads. The rest are skipped, never loaded."""


class Reader(ABC):
    FRAGMENT: ClassVar[re.Pattern[bytes] | None] = None
    """Matches lines that carry a few characters of text each. A key could span two of them."""

    closed = False
    """The closing event has come, so the process has nothing more to say."""
    hopeless: Failure | None = None
    """Set when waiting longer cannot help."""
    trouble = ""
    """What the CLI last complained of; it explains a timeout."""
    redact: Callable[[str], str] = str
    """Applied before any text is shortened, so that no half of a key survives."""

    @abstractmethod
    def feed(self, chunk: bytes) -> None:
        """Take more output. An empty chunk is the end."""

    @abstractmethod
    def answer(self, ended: Exit) -> str | Failure:
        """The final message of a process that has ended."""

    def usage(self, ended: Exit) -> Usage | None:
        """The tokens spent, however the process ended."""
        return None


class TextReader(Reader):
    """All of standard output is the answer."""

    def __init__(self) -> None:
        self._output = bytearray()

    def feed(self, chunk: bytes) -> None:
        self._output += chunk

    def answer(self, ended: Exit) -> str | Failure:
        text = self._output.decode(errors="replace")
        self._output.clear()
        if ended.code:
            said = self.redact(text)[-_STRAY_LENGTH:]
            return symptoms.explain_exit(ended.code, f"{said}\n{ended.stderr}")
        if not text or text.isspace():
            return _silence(ended.stderr)
        return text


def _silence(said: str) -> Failure:
    found = symptoms.explain_exit(0, said)
    return symptoms.failure(Cause.EMPTY, said) if found.cause is Cause.CUT_OFF else found


class EventReader(Reader, Generic[E]):
    """Standard output is one JSON event a line."""

    def __init__(self, shape: type[E]) -> None:
        self._decoder = msgspec.json.Decoder(shape)
        self._shape = shape
        self._line = bytearray()
        self._stray: deque[str] = deque(maxlen=_STRAY_LINES)
        self._any_event = False

    @abstractmethod
    def _on(self, event: E) -> None: ...

    def feed(self, chunk: bytes) -> None:
        *ends, rest = (chunk or b"\n").split(b"\n")
        for end in ends:
            self._line += end
            self._take(self._line)
            self._line.clear()
        self._line += rest

    def _take(self, line: bytearray) -> None:
        try:
            event = self._decoder.decode(line)
        except (ValueError, RecursionError):
            if (mended := self._mend(line)) is None:
                return
            event = mended
        self._any_event = True
        self._on(event)

    def _mend(self, line: bytearray) -> E | None:
        """An event behind colour codes, or holding bad UTF-8 or half a surrogate pair."""
        text = symptoms.without_escapes(line.decode(errors="replace")).strip()
        try:
            return msgspec.convert(json.loads(text), self._shape)
        except msgspec.ValidationError:
            return None
        except (ValueError, RecursionError):
            if text and not text.startswith('{"'):
                self._stray.append(self.redact(text)[:_STRAY_LENGTH])
            return None

    def _unfinished(self, ended: Exit) -> Failure:
        """The failure of a process that sent no closing event."""
        said = "\n".join([*self._stray, self.trouble, ended.stderr])
        if ended.code == 0 and not self._any_event:
            return _silence(said)
        return symptoms.explain_exit(ended.code, said)

    def _error(self, message: str, status: int | None = None) -> Failure:
        return symptoms.explain_error(self.redact(message), status)


def transcript(paths: Iterable[Path], marker: bytes, shape: type[E]) -> Iterator[E]:
    """The lines of a CLI's own session files that hold `marker`. A torn line is skipped."""
    decoder = msgspec.json.Decoder(shape)
    for path in paths:
        with suppress(OSError), path.open("rb") as file:
            for line in file:
                if marker in line:
                    with suppress(ValueError, RecursionError):
                        yield decoder.decode(line)


def total(parts: Iterable[Usage]) -> Usage | None:
    """The sum, priced only if every part is; None when there is nothing to add."""
    if not (each := list(parts)):
        return None
    costs = [part.cost_usd for part in each if part.cost_usd is not None]
    return Usage(
        input_tokens=sum(part.input_tokens for part in each),
        cache_read_tokens=sum(part.cache_read_tokens for part in each),
        cache_write_tokens=sum(part.cache_write_tokens for part in each),
        output_tokens=sum(part.output_tokens for part in each),
        cost_usd=sum(costs) if len(costs) == len(each) else None,
    )
