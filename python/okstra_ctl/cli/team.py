"""Make a prepared run's calls in background processes.

Example:
  okstra team dispatch && okstra team await
"""

from argparse import ArgumentParser, Namespace

from okstra_ctl.cli import _arguments
from okstra_ctl.cli._standing import print_standing
from okstra_ctl.lead import background, stepping
from okstra_ctl.project import names

_VERBS = {
    "dispatch": "start the current step's calls, and return",
    "await": "wait for them, and publish the next step's prompts",
    "reclaim": "make calls whose process died pending again",
    "teardown": "stop the run's processes and their workers",
}


def configure(parser: ArgumentParser) -> None:
    verbs = parser.add_subparsers(dest="verb", required=True)
    parsers = {name: verbs.add_parser(name, help=does) for name, does in _VERBS.items()}
    for verb in parsers.values():
        _arguments.add_run_manifest(verb)
        _arguments.add_json(verb)
    parsers["dispatch"].add_argument("--workers", default="", metavar="A,B", help="default: all")
    parsers["await"].add_argument(
        "--timeout", type=_arguments.amount, metavar="SECONDS", help="then exit 1; workers go on"
    )


def run(args: Namespace) -> int:
    chosen = _arguments.chosen_run(args)
    if args.verb == "dispatch":
        dispatches = stepping.startable(chosen, names.split_list(args.workers))
        started = background.launch(chosen, dispatches)
        return print_standing(chosen, started=[row.dispatch_id for row in started])
    if args.verb == "reclaim":
        return print_standing(chosen, reclaimed=background.reclaim(chosen))
    if args.verb == "teardown":
        return print_standing(chosen, stopped=background.tear_down(chosen))
    if not background.wait(chosen, args.timeout):
        return print_standing(chosen, ok=False, timedOut=True)
    stepping.advance(chosen)
    return print_standing(chosen, timedOut=False)
