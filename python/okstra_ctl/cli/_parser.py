"""A parser whose complaints read like every other error: one line, and a hint."""

import re
from argparse import ArgumentParser, _SubParsersAction
from collections.abc import Iterator
from typing import NoReturn

from okstra_ctl.project.refusal import UsageError, nearest


class Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        hint = f"See `{self.prog} --help`."
        if wrong := re.search(r"(.*invalid choice: '(.*?)') \(choose from (.*)\)", message):
            message, hint = wrong[1], nearest(wrong[2], wrong[3].replace("'", "").split(", "))
        elif wrong := re.match(r"unrecognized arguments: .*?(--[\w-]+)", message):
            others = (flag for flag in _flags(self) if flag != wrong[1])
            hint = f"{close} {hint}" if "?" in (close := nearest(wrong[1], others)) else hint
        elif message.endswith("required: VERB"):
            hint = f"Choose one of: {', '.join(verbs_of(self))}."
        raise UsageError(message, hint)


def verbs_of(parser: ArgumentParser) -> dict[str, ArgumentParser]:
    return next((a.choices for a in parser._actions if isinstance(a, _SubParsersAction)), {})


def _flags(parser: ArgumentParser) -> Iterator[str]:
    yield from (flag for action in parser._actions for flag in action.option_strings)
    for verb in verbs_of(parser).values():
        yield from _flags(verb)
