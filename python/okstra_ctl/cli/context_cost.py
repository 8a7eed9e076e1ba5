"""Estimate how many tokens a model would spend to read a task's files, at four bytes a token.

Example:
  okstra context-cost refunds
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from okstra_ctl.cli import _arguments, _subjects
from okstra_ctl.cli._figures import size
from okstra_ctl.cli._output import print_result, print_rows, say
from okstra_ctl.insight import context_cost


def configure(parser: ArgumentParser) -> None:
    _subjects.add_task(parser)
    top_help = "how many of the largest files to name (default: 5)"
    parser.add_argument("--top", type=_arguments.count, default=5, metavar="N", help=top_help)


def run(args: Namespace) -> int:
    task = _subjects.task(args)
    cost = context_cost.of(task, args.top)
    if args.json:
        print_result(cost)
        return 0
    parts = [*cost.parts.items(), ("total", cost.total)]
    rows = ([name, p.files, size(p.bytes), f"{p.estimated_tokens:,}"] for name, p in parts)
    print_rows(["PART", "FILES", "SIZE", "EST. TOKENS"], rows)
    say()
    largest = (
        [Path(path).relative_to(task.root), f"{file.estimated_tokens:,}"]
        for path, file in cost.largest.items()
    )
    print_rows(["LARGEST", "EST. TOKENS"], largest)
    return 0
