"""Ask several coding agents one question, and report which findings survive each other's votes.

Example:
  okstra run "Why are refunds a cent short?" --workers claude,codex
"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from okstra_ctl.cli import _phase_options, _run_options, _running
from okstra_ctl.lead import blueprint
from okstra_ctl.lifecycle import profiles
from okstra_ctl.lifecycle.request import Request
from okstra_ctl.project import registration


def configure(parser: ArgumentParser) -> None:
    add_request(parser)

    _run_options.add_resume(parser)


def add_request(parser: ArgumentParser) -> None:
    parser.add_argument("question", nargs="?", help="what to find out")
    parser.add_argument(
        "--task-type", default=Request.task_type, metavar="TYPE", help="default: %(default)s"
    )
    parser.add_argument("--base-ref", metavar="REF", help="the code to examine; default: HEAD")
    _run_options.add(parser)
    _phase_options.add(parser)


def request_from(args: Namespace) -> Request:
    request = replace(
        _run_options.request_from(args),
        task_type=args.task_type,
        question=args.question,
        base_ref=args.base_ref,
    )
    return _phase_options.applied(request, args)


def run(args: Namespace) -> int:
    if args.resume is not None:
        return _running.conclude(_running.resume(args, request_from(args)), json=args.json)
    if args.question is None and not (args.brief or args.task_id) and _is_attended():
        _ask(args)
    planned = blueprint.draw_up(request_from(args))
    if args.dry_run:
        return _running.show_dry_run(planned, json=args.json)
    return _running.conclude(_running.start(planned), json=args.json)


def _is_attended() -> bool:
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def _ask(args: Namespace) -> None:
    """Fill `args` from the wizard, which skips what the command line has answered."""
    from okstra_ctl.cli import _interview

    given = {"workers": args.workers} if args.workers else {}
    if args.task_type != Request.task_type:
        given["task-type"] = profiles.load(args.task_type).task_type
    parser = ArgumentParser()
    configure(parser)
    parser.parse_args(_interview.arguments(registration.locate(args.project_root), given), args)
