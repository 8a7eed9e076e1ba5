"""How summaries are shown: figures for people, and one JSON object for programs."""

from collections.abc import Iterable, Mapping, Sequence

from okstra_ctl.cli._output import note, one_line, print_json, print_table, say
from okstra_ctl.project.documents import plain


def print_result(result: object = None, **fields: object) -> None:
    print_json({"ok": True, **(plain(result) or {}), **fields})


def print_rows(header: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
    """A table in which a missing value is a dash; without rows, the sentence `empty`."""
    if cells := [["-" if cell is None else cell for cell in row] for row in rows]:
        print_table(header, cells)
    elif empty:
        say(empty)


def print_fields(fields: Mapping[str, object]) -> None:
    shown = {name: value for name, value in fields.items() if value not in (None, "")}
    width = max(map(len, shown), default=0)
    for name, value in shown.items():
        say(f"{name:<{width}}  {one_line(str(value))}")


def warn_left_out(errors: Iterable[str]) -> None:
    for error in errors:
        note(f"warning: left out {one_line(error)}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def tally(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count}" for name, count in counts.items())


def clipped(text: str | None, width: int = 60) -> str | None:
    line = text and " ".join(text.split())
    return f"{line[: width - 1]}…" if line and len(line) > width else line


def moment(timestamp: str | None) -> str | None:
    return timestamp and timestamp[:16].replace("T", " ")


def duration(milliseconds: int) -> str:
    if milliseconds < 59_950:
        return f"{milliseconds / 1000:.1f}s"
    minutes, seconds = divmod(round(milliseconds / 1000), 60)
    return f"{minutes}m {seconds:02}s" if minutes < 60 else f"{minutes // 60}h {minutes % 60:02}m"


def size(count: int) -> str:
    for unit, scale in (("MiB", 1024**2), ("KiB", 1024)):
        if count >= scale:
            return f"{count / scale:.1f} {unit}"
    return f"{count} B"


def short_key(task_key: str) -> str:
    return task_key.partition(":")[2]
