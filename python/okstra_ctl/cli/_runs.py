"""Naming a run, or its report, on the command line."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from okstra_ctl.cli._arguments import add_project_root
from okstra_ctl.project import registration, runs, tasks
from okstra_ctl.project.layout import Run
from okstra_ctl.project.refusal import Refusal


def add_run_manifest(parser: ArgumentParser, *, task: bool = False) -> None:
    if task:
        parser.add_argument("task", nargs="?", metavar="TASK", help="that task's latest run")
    parser.add_argument(
        "--run-manifest", type=Path, metavar="FILE", help="default: the project's latest run"
    )
    add_project_root(parser)


def chosen_run(args: Namespace) -> Run:
    """The run that `add_run_manifest`'s arguments name."""
    if args.run_manifest:
        return runs.owning(args.run_manifest, args.project_root)
    project = registration.registered(args.project_root)
    named = getattr(args, "task", None)
    scope = tasks.find(project, named) if named else project
    if not (found := runs.oldest_first(scope)):
        raise Refusal("there is no run here yet", "Start one with `okstra run`.", scope.root)
    return found[-1]


def add_report(parser: ArgumentParser) -> None:
    parser.add_argument(
        "report", nargs="?", help="a file of the run, or a task; default: the latest report"
    )
    for flag in ("--report", "--run-manifest"):
        parser.add_argument(flag, dest="named", metavar="FILE", help="the same, as a flag")
    add_project_root(parser)


def reported_run(args: Namespace) -> Run:
    """The run that `add_report`'s arguments name. It has a record."""
    named = args.named or args.report
    if named and ("/" in named or Path(named).is_file()):
        return runs.with_report(runs.owning(Path(named), args.project_root))
    project = registration.registered(args.project_root)
    return runs.latest_reported(tasks.find(project, named) if named else project)
