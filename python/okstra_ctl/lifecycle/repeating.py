"""What a run was asked for, as the arguments that ask for it again."""

from okstra_ctl.project.layout import Run
from okstra_ctl.project.manifest import RunManifest, TaskInput
from okstra_ctl.report.marks import TaskType

_OWN_BASE = (
    TaskType.IMPLEMENTATION,
    TaskType.FINAL_VERIFICATION,
    TaskType.RELEASE_HANDOFF,
    TaskType.CODE_REVIEW,
)
"""These take their code from the plan, the stages or a diff."""


def flags(run: Run, task_type: str) -> list[str]:
    """What a run of `task_type` keeps from `run`: the code, and its own type's scope."""
    if run.task_type in _OWN_BASE or task_type in _OWN_BASE:
        return []
    ref = RunManifest.load(run.manifest).checkout.base_ref
    values = {"--base-ref": "" if ref == "HEAD" else ref}
    if task_type == run.task_type:
        values |= _scope(TaskInput.load(run.task_input))
    return [word for flag, value in values.items() if value for word in (flag, value)]


def _scope(given: TaskInput) -> dict[str, str]:
    scan, target = given.context.get("scan", {}), given.context.get("target", "")
    reports = (cited["report"] for cited in given.context.get("evidenceReports", ()))
    return {
        "--priority-lenses": ",".join(scan.get("lenses", ())),
        "--candidate-cap": str(scan.get("candidateCap", "")),
        "--scan-scope": ",".join(scan.get("scanScope", ())),
        "--analysis-target": target["id"] if isinstance(target, dict) else target,
        "--evidence-reports": ",".join(reports),
    }


def asked_once(run: Run) -> list[str]:
    """What held for `run` alone, and so is asked again only if it came to nothing."""
    given = TaskInput.load(run.task_input)
    unverified = ["--no-plan-verification"] if given.gate.get("verify") is False else []
    return unverified + ([" ".join(given.question.split())] if given.question else [])
