"""Check a report's usage, render its views, make its follow-up tasks and audit its run.

A run does this itself when it ends. The steps go in that order and are safe to repeat.

Example:
  okstra report-finalize --only render-views
"""

from argparse import ArgumentParser, Namespace

from okstra_ctl.cli import _arguments, _runs
from okstra_ctl.cli._output import note, print_json
from okstra_ctl.lead import finalization, stepping
from okstra_ctl.project import runs

_MARKS = {"ok": "[ok]", "failed": "[FAIL]", "skipped": "[skip]"}


def configure(parser: ArgumentParser) -> None:
    _runs.add_report(parser)
    _arguments.add_json_refusals(parser)
    parser.add_argument("--only", action="append", default=[], choices=list(finalization.STEPS))


def run(args: Namespace) -> int:
    chosen = _runs.reported_run(args)
    if not runs.last_said(chosen).finished:
        stepping.advance(chosen)
    results = finalization.finalize(chosen, args.only)
    for result in results:
        note(f"{_MARKS[result.status]} {result.step}{f': {result.error}' if result.error else ''}")
    ok = not any(result.error for result in results)
    print_json({"ok": ok, "runManifest": chosen.manifest, "steps": results})
    return 0 if ok else 1
