"""Fixed text for a model that leads a run, so that it never reads or writes okstra's JSON.

Example:
  okstra model-io next --run-manifest run-manifest-error-analysis-001.json
"""

import sys
from argparse import ArgumentParser, Namespace

from okstra_core import invocation, report
from okstra_ctl.cli import _arguments, _hosting
from okstra_ctl.dispatch.team_state import TeamState
from okstra_ctl.project import files
from okstra_ctl.project.refusal import Refusal, nearest, reading


def configure(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    step = verbs.add_parser("next", help="take the run on, and say what the host must do")
    step.add_argument(
        "--wait",
        type=_arguments.amount,
        default=90,
        metavar="SECONDS",
        help="for other workers, before it asks to be run again (default: 90)",
    )
    _arguments.add_json(step)
    prompt = verbs.add_parser("prompt", help="print a call's verified prompt")
    prompt.add_argument("--dispatch-id", required=True, metavar="ID")
    for verb in (step, prompt, verbs.add_parser("report", help="print the report as Markdown")):
        _arguments.add_run_manifest(verb)


def run(args: Namespace) -> int:
    chosen = _arguments.chosen_run(args)
    if args.verb == "next":
        return _hosting.next_step(chosen, args.wait, json=args.json)
    if args.verb == "report":
        if not chosen.record.exists():
            raise Refusal(
                "the run has no report yet", "Run `okstra model-io next`.", chosen.manifest
            )
        with reading(chosen.record):
            text = report.render_markdown(files.read_bytes(chosen.record)).encode()
    else:
        rows = TeamState.load(chosen.team_state).worker_dispatches
        paths = {row.dispatch_id: row.metadata_path for row in rows if row.metadata_path}
        if args.dispatch_id not in paths:
            raise Refusal(f"no dispatch {args.dispatch_id!r}", nearest(args.dispatch_id, paths))
        text = invocation.verified_prompt(chosen.project.root, paths[args.dispatch_id])
    sys.stdout.buffer.write(text)
    return 0
