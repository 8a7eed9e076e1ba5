"""See a whole run on a small repository with a real bug. It needs no key and no network.

The pipeline is the real one. The workers are scripts, not models.

Example:
  okstra demo
  okstra demo --lifecycle
"""

from argparse import ArgumentParser, Namespace

from okstra_ctl.cli import _arguments, _demo_lifecycle, _run_result, _running
from okstra_ctl.cli._output import note
from okstra_ctl.demo import stage
from okstra_ctl.lead import blueprint


def configure(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--lifecycle", action="store_true", help="go on from the cause to a fix on a pushed branch"
    )
    _arguments.add_json(parser)


def run(args: Namespace) -> int:
    request = stage.question(stage.set_up())
    note("Demo: the workers are scripted, not models. Everything else is a real run.")
    note(f"Repository: {request.project.root}\nQuestion: {request.question}")
    if args.lifecycle:
        return _demo_lifecycle.show(request.project, json=args.json)
    finished = _running.start(blueprint.draw_up(request))
    own = 'in a repository of your own: okstra run "your question"'
    return _run_result.show(finished, json=args.json, next_command=own)
