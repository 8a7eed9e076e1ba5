"""Make the command-line calls of a prepared run's current step, wait, and print what is open.

Repeat it until `status` is completed, partial or inconclusive.

Example:
  okstra worker-dispatch --run-manifest run-manifest-error-analysis-001.json
"""

from argparse import SUPPRESS, ArgumentParser, Namespace

from okstra_ctl.cli import _arguments, _progress, _running, _runs
from okstra_ctl.cli._dispatching import add_choice_of_calls, print_rehearsal, print_standing
from okstra_ctl.dispatch.team_state import TeamState
from okstra_ctl.lead import stepping


def configure(parser: ArgumentParser) -> None:
    _runs.add_run_manifest(parser)
    add_choice_of_calls(parser)
    parser.add_argument("--call", help=SUPPRESS)
    _arguments.add_json(parser)


def run(args: Namespace) -> int:
    chosen = _runs.chosen_run(args)
    if args.dry_run:
        return print_rehearsal(chosen, args.workers)
    with _running.interruptible(chosen), _progress.shown() as progress:
        if args.call:
            calls = {args.call}
        else:
            calls = {row.call_id for row in stepping.startable(chosen, args.workers)}
        stepping.make_calls(chosen, calls, progress)
    made = TeamState.load(chosen.team_state).worker_dispatches
    return print_standing(chosen, dispatched=[row for row in made if row.call_id in calls])
