"""Commands that have verbs, and text that a verb takes from an argument or a file."""

from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from pathlib import Path


class Verbs:
    """Each verb is a function whose docstring is its help. `args.act` is the chosen one."""

    def __init__(self, parser: ArgumentParser) -> None:
        self._parsers = parser.add_subparsers(metavar="VERB", required=True)

    def _parser(self, name: str, summary: str | None) -> ArgumentParser:
        return self._parsers.add_parser(name, help=summary, description=summary, allow_abbrev=False)

    def add(self, name: str, act: Callable[[Namespace], None]) -> ArgumentParser:
        parser = self._parser(name, act.__doc__)
        parser.set_defaults(act=act)
        return parser

    def group(self, name: str, summary: str) -> "Verbs":
        return Verbs(self._parser(name, summary))


def text_or_file(text: str | None, file: Path | None) -> str:
    """`text`, else the content of `file`, for which `-` means standard input."""
    from okstra_ctl.project import files

    if file is None:
        return text or ""
    return files.read_text(Path("/dev/stdin") if str(file) == "-" else file)
