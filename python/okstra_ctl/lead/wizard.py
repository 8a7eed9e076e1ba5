"""The questions that set up a run. Which comes next follows from the answers so far."""

import os
import shlex
from dataclasses import dataclass, field
from typing import Literal

from okstra_ctl.adapters.providers import registry
from okstra_ctl.lifecycle import profiles
from okstra_ctl.project import config, names, tasks
from okstra_ctl.project.documents import Document, Shape
from okstra_ctl.project.layout import Project
from okstra_ctl.project.refusal import Refusal
from okstra_ctl.project.tasks import Readiness, TaskManifest
from okstra_ctl.report.marks import TaskType

_NEW = "new"
_PHASE_QUESTIONS = {
    TaskType.IMPLEMENTATION_PLANNING: (
        "selected-direction",
        "Which direction: an option's id, `recommended`, or your own words?",
        "recommended",
    ),
    TaskType.IMPLEMENTATION: ("stage", "Which stage: its number, or `auto`?", "auto"),
}


class Option(Shape, kw_only=True):
    value: str
    label: str


class Prompt(Shape, kw_only=True):
    id: str
    kind: Literal["pick", "text"]
    text: str
    options: list[Option] = []
    default: str | None = None


class WizardState(Document, kw_only=True):
    """The answers so far, by question."""

    SCHEMA = "wizard-state"
    project_root: str
    answers: dict[str, str] = {}


@dataclass
class Wizard:
    project: Project
    answers: dict[str, str] = field(default_factory=dict)

    def prompt(self) -> Prompt | None:
        """The next question; None when all are answered."""
        given = self.answers
        if "task" not in given and (known := self.project.tasks()):
            options = [Option(value=_NEW, label="A new task")]
            options += [Option(value=t.name, label=t.name) for t in known]
            return Prompt(id="task", kind="pick", text="Which task?", options=options, default=_NEW)
        if "task-type" not in given:
            return self._task_type()
        if given.get("task", _NEW) == _NEW and "question" not in given:
            return Prompt(id="question", kind="text", text="Your question, or a brief's path?")
        name, text, default = _PHASE_QUESTIONS.get(TaskType(given["task-type"]), ("", "", ""))
        if name and name not in given:
            return Prompt(id=name, kind="text", text=text, default=default)
        if "workers" not in given:
            usual = config.effective(self.project).workers or [p.id for p in registry.installed()]
            default = ",".join(usual * 2 if len(usual) == 1 else usual)
            text = "Which providers, separated by commas?"
            return Prompt(id="workers", kind="text", text=text, default=default or None)
        if "executor" not in given and profiles.load(given["task-type"]).traits.executor:
            first = given["workers"].split(",")[0]
            return Prompt(
                id="executor", kind="text", text="Which provider writes the code?", default=first
            )
        return None

    def _task_type(self) -> Prompt:
        default, offered = (
            str(TaskType.ERROR_ANALYSIS),
            [t for t in TaskType if t != TaskType.CODE_REVIEW],
        )
        if (name := self.answers.get("task", _NEW)) == _NEW:
            offered = offered[: offered.index(TaskType.IMPLEMENTATION_PLANNING)]
        else:
            manifest = TaskManifest.load(tasks.find(self.project, name).manifest)
            pointer = manifest.workflow.next_recommended_phase
            if pointer.status is Readiness.READY and pointer.phase:
                default = pointer.phase
        options = [Option(value=t, label=profiles.load(t).traits.summary) for t in offered]
        return Prompt(
            id="task-type", kind="pick", text="What kind of work?", options=options, default=default
        )

    def answer(self, text: str) -> None:
        """Take an answer to the current question. A refused answer changes nothing."""
        if (prompt := self.prompt()) is None:
            raise Refusal("every question is answered", "Run `okstra wizard outcome`.")
        value = text.strip() or prompt.default
        if not value:
            raise Refusal("this question has no default", "Give an answer.")
        if prompt.kind == "pick":
            value = _picked(prompt.options, value)
        elif prompt.id in ("workers", "executor"):
            value = ",".join(registry.find(name).id for name in names.split_list(value) or [value])
        self.answers[prompt.id] = value

    def render_args(self) -> dict[str, str]:
        """The flags of `okstra run`, without their dashes. `question` is its argument."""
        if pending := self.prompt():
            raise Refusal(f"not answered yet: {pending.text}", "Run `okstra wizard step`.")
        flags = {"project-root": str(self.project.root), **self.answers}
        if (task := flags.pop("task", _NEW)) != _NEW:
            flags["task-group"], flags["task-id"] = task.split(":")
        # `isfile`, unlike a Path, takes text of any length.
        elif os.path.isfile(brief := self.project.root / os.path.expanduser(flags["question"])):
            flags["brief"] = str(brief)
            del flags["question"]
        return flags

    def arguments(self) -> list[str]:
        flags = self.render_args()
        question = ["--", flags.pop("question")] if "question" in flags else []
        return [*(f"--{name}={value}" for name, value in flags.items()), *question]

    def confirmation(self) -> str:
        return "\n".join(f"{name:<20}{value}" for name, value in self.render_args().items())

    def command(self) -> str:
        return shlex.join(["okstra", "run", *self.arguments()])


def _picked(options: list[Option], text: str) -> str:
    for number, option in enumerate(options, start=1):
        if text.casefold() in (str(number), option.value, option.label.casefold()):
            return option.value
    raise Refusal(f"{text!r} is not one of the choices", f"Give a number from 1 to {len(options)}.")
