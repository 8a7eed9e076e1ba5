"""Make a prepared run's calls in background processes.

Example:
  okstra team dispatch && okstra team await
"""

from argparse import ArgumentParser, Namespace

from okstra_ctl.cli import _arguments, _runs
from okstra_ctl.cli._dispatching import add_choice_of_calls, print_rehearsal, print_standing
from okstra_ctl.cli._verbs import Verbs
from okstra_ctl.lead import background, stepping


def configure(parser: ArgumentParser) -> None:
    verbs = Verbs(parser)
    dispatch, wait = verbs.add("dispatch", _dispatch), verbs.add("await", _await)
    reclaim, end = verbs.add("reclaim", _reclaim), verbs.add("teardown", _teardown)
    for verb in (dispatch, wait, reclaim, end):
        _runs.add_run_manifest(verb)
        _arguments.add_json(verb)
    add_choice_of_calls(dispatch)
    end.add_argument(
        "--dry-run", action="store_true", help="name what would stop, and stop nothing"
    )
    wait.add_argument(
        "--timeout", type=_arguments.amount, metavar="SECONDS", help="then exit 1; workers go on"
    )


def _dispatch(args: Namespace) -> int:
    """Start the current step's calls, and return"""
    chosen = _runs.chosen_run(args)
    if args.dry_run:
        return print_rehearsal(chosen, args.workers)
    started = background.launch(chosen, stepping.startable(chosen, args.workers))
    return print_standing(chosen, started=[row.dispatch_id for row in started])


def _await(args: Namespace) -> int:
    """Wait for them, and publish the next step's prompts"""
    chosen = _runs.chosen_run(args)
    if not background.wait(chosen, args.timeout):
        return print_standing(chosen, ok=False, timedOut=True)
    stepping.advance(chosen)
    return print_standing(chosen, timedOut=False)


def _reclaim(args: Namespace) -> int:
    """Make calls whose process died pending again"""
    chosen = _runs.chosen_run(args)
    return print_standing(chosen, reclaimed=background.reclaim(chosen))


def _teardown(args: Namespace) -> int:
    """Stop the run's processes and their workers"""
    chosen = _runs.chosen_run(args)
    if args.dry_run:
        busy = [row.dispatch_id for row in background.under_way(chosen)]
        return print_standing(chosen, dryRun=True, wouldStop=busy)
    return print_standing(chosen, stopped=background.tear_down(chosen))
