"""Print a task's Stage Map and its finished stages as JSON. With no plan, both are empty.

Example:
  okstra stage-map shop:billing:refunds
"""

from argparse import ArgumentParser, Namespace

from okstra_ctl.cli import _subjects
from okstra_ctl.cli._output import print_json
from okstra_ctl.lifecycle.planning import approval, plans, progress
from okstra_ctl.project import tasks


def configure(parser: ArgumentParser) -> None:
    _subjects.add_task(parser)


def run(args: Namespace) -> int:
    task = _subjects.task(args)
    plan = plans.latest(task)
    stages = [
        {
            "stage_number": stage.number,
            "title": stage.title,
            "depends_on": stage.depends_on,
            "step_count": len(stage.steps),
        }
        for stage in (plan.block.stage_map if plan else [])
    ]
    print_json(
        {
            "ok": True,
            "taskKey": str(tasks.key_of(task)),
            "plan": plan and plan.run.record,
            "approved": plan is not None and approval.is_approved(plan),
            "stages": stages,
            "doneStages": progress.done_stages(plan) if plan else [],
        }
    )
    return 0
