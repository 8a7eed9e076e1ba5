"""Prepare a run and start no worker. It takes the options of `okstra run`, and prints JSON.

`okstra run --resume` carries the run out; `okstra worker-dispatch` does so a step at a time.

Example:
  okstra render-bundle "Why are refunds a cent short?" --workers claude,codex
"""

from argparse import ArgumentParser, Namespace

from okstra_ctl.cli import _running
from okstra_ctl.cli import run as run_command
from okstra_ctl.cli._output import print_json, warn
from okstra_ctl.lead import blueprint, drive
from okstra_ctl.project import tasks
from okstra_ctl.project.layout import Run


def configure(parser: ArgumentParser) -> None:
    run_command.add_request(parser)


def run(args: Namespace) -> int:
    planned = blueprint.draw_up(run_command.request_from(args))
    if args.dry_run:
        return _running.show_dry_run(planned, json=True)
    print_json(described(prepare(planned)))
    return 0


def prepare(planned: blueprint.Blueprint) -> Run:
    warn(planned.admission.warnings)
    with drive.prepared(planned) as prepared:
        return prepared


def described(prepared: Run) -> dict[str, object]:
    key = tasks.key_of(prepared.task)
    return {
        "ok": True,
        "status": "prepared",
        "taskKey": str(key),
        "taskType": prepared.task_type,
        "taskRoot": prepared.task.root,
        "runDir": prepared.root,
        "runManifest": prepared.manifest,
        "teamState": prepared.team_state,
        "taskInput": prepared.task_input,
        "nextCommand": f"okstra run --resume {key}",
    }
