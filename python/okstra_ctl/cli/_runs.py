"""Naming a report on the command line."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from okstra_ctl.cli import _arguments
from okstra_ctl.project import registration, runs, tasks
from okstra_ctl.project.layout import Run
from okstra_ctl.project.refusal import Refusal


def add_report(parser: ArgumentParser) -> None:
    parser.add_argument(
        "report", nargs="?", help="a file of the run, or a task; default: the latest report"
    )
    for flag in ("--report", "--run-manifest"):
        parser.add_argument(flag, dest="named", metavar="FILE", help="the same, as a flag")
    _arguments.add_project_root(parser)


def reported_run(args: Namespace) -> Run:
    """The run that `add_report`'s arguments name. It has a record."""
    named = args.named or args.report
    if named and ("/" in named or Path(named).is_file()):
        candidates = [runs.owning(Path(named), args.project_root)]
    else:
        project = registration.registered(args.project_root)
        candidates = runs.oldest_first(tasks.find(project, named) if named else project)
    for run in reversed(candidates):
        if run.record.exists():
            return run
    raise Refusal(
        "there is no report yet", "Finish a run first: `okstra run` or `okstra run --resume`."
    )
