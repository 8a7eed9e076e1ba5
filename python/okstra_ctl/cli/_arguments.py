"""Arguments that many commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from okstra_ctl.project.layout import Run


def add_project_root(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--project-root", type=Path, metavar="DIR", help="default: the enclosing project"
    )


def add_json(parser: ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object")


def add_run_manifest(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--run-manifest", type=Path, metavar="FILE", help="default: the project's latest run"
    )
    add_project_root(parser)


def chosen_run(args: Namespace) -> Run:
    """The run that `add_run_manifest`'s arguments name."""
    from okstra_ctl.project import registration, runs
    from okstra_ctl.project.refusal import Refusal

    if args.run_manifest:
        return runs.owning(args.run_manifest, args.project_root)
    project = registration.registered(args.project_root)
    if not (found := runs.oldest_first(project)):
        raise Refusal("the project has no run yet", "Start one with `okstra run`.", project.root)
    return found[-1]


def amount(text: str) -> float:
    """A finite number that is not negative."""
    try:
        value = float(text)
    except ValueError:
        value = -1
    if not 0 <= value < float("inf"):
        raise ArgumentTypeError(f"{text!r} is not a number of zero or more")
    return value


def seconds(text: str) -> float:
    if (value := amount(text)) == 0:
        raise ArgumentTypeError("must be more than zero")
    return value


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"{text!r} is not a whole number above zero")
    return int(text)
