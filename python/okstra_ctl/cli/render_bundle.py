"""Prepare a run and start no worker. It takes the options of `okstra run`, and prints JSON.

`okstra run --resume` carries the run out; `okstra worker-dispatch` does so a step at a time.

Example:
  okstra render-bundle "Why are refunds a cent short?" --workers claude,codex
"""

from argparse import ArgumentParser, Namespace

from okstra_ctl.cli import _bundle, _running
from okstra_ctl.cli import run as run_command
from okstra_ctl.cli._output import print_json
from okstra_ctl.lead import blueprint


def configure(parser: ArgumentParser) -> None:
    run_command.add_request(parser)


def run(args: Namespace) -> int:
    planned = blueprint.draw_up(run_command.request_from(args))
    if args.dry_run:
        return _running.show_dry_run(planned, json=True)
    print_json(_bundle.described(_bundle.prepare(planned)))
    return 0
