"""The whole command line at once, for completion and for `docs/cli.md`: `make docs`."""

from argparse import SUPPRESS, Action, ArgumentParser, _SubParsersAction
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

import shtab

from okstra_ctl.adapters.hosts.registry import HOSTS
from okstra_ctl.cli import catalog
from okstra_ctl.cli._parser import verbs_of
from okstra_ctl.cli.main import parser_for
from okstra_ctl.lifecycle import profiles

_PREFACE = """\
# Commands

`make docs` generates this page from the parser. `okstra COMMAND --help` shows the same.

| Exit status | Meaning |
|---|---|
| 0 | Done |
| 1 | Refused, failed or inconclusive |
| 2 | Wrong usage |
| 3 | `--fail-on` was met |
| 130 | Interrupted |

Results go to standard output; progress and errors go to standard error. `OKSTRA_DEBUG=1` shows
tracebacks. `--project-root` defaults to the enclosing project, and `--json` prints one object.
"""
_EXPLAINED_ONCE = {"--project-root", "--json", "--cwd"}


def whole_parser() -> ArgumentParser:
    parser = ArgumentParser(prog="okstra")
    parser.add_argument("--version", action="store_true")
    commands = parser.add_subparsers()
    for name, summary in catalog.SUMMARIES.items():
        commands.add_parser(name, help=summary, parents=[parser_for(name)], add_help=False)
    words = {"task_type": profiles.task_types(), "host": [host.id for host in HOSTS]}
    for _, each in walk("okstra", parser):
        for action in arguments(each):
            if action.type is Path:
                setattr(action, "complete", shtab.FILE)  # noqa: B010
            action.choices = action.choices or words.get(action.dest)
    return parser


def walk(name: str, parser: ArgumentParser) -> Iterator[tuple[str, ArgumentParser]]:
    """A command and each of its verbs, under the words that call it."""
    yield name, parser
    for verb, child in verbs_of(parser).items():
        yield from walk(f"{name} {verb}", child)


def arguments(parser: ArgumentParser) -> list[Action]:
    shown = (a for a in parser._actions if a.dest != "help" and a.help != SUPPRESS)
    return [action for action in shown if not isinstance(action, _SubParsersAction)]


def manual() -> str:
    parts = [_PREFACE]
    for title, group in {"Everyday": catalog.EVERYDAY, **catalog.GROUPS}.items():
        parts.append(f"## {title}\n")
        for command in group:
            parser = parser_for(command)
            example = dedent((parser.epilog or "").partition("\n")[2]).strip()
            parts.append(f"### okstra {command}\n\n{(parser.description or '').strip()}\n")
            parts.append(f"```sh\n{example}\n```\n")
            for name, each in walk(command, parser):
                if each is not parser:
                    parts.append(f"**{name}**: {each.description}\n")
                parts += _options(each)
    return "\n".join(parts)


def _options(parser: ArgumentParser) -> list[str]:
    lines, bare = [], []
    for action in arguments(parser):
        if not action.help or _EXPLAINED_ONCE & {*action.option_strings}:
            bare.append(f"`{_spelling(action)}`")
        else:
            lines.append(f"- `{_spelling(action)}`: {action.help % vars(action)}")
    lines += [f"- {', '.join(bare)}"] if bare else []
    return ["\n".join(lines) + "\n"] if lines else []


def _spelling(action: Action) -> str:
    choices = "|".join(map(str, action.choices or ()))
    value = "" if action.nargs == 0 else str(action.metavar or choices or action.dest.upper())
    if action.nargs in ("?", "*"):
        value = f"[{value}]"
    return f"{', '.join(action.option_strings)} {value}".strip()


if __name__ == "__main__":
    print(manual(), end="")
