"""A task with an approved plan in a sandbox, and an executor that writes what it is told to."""

import json
import shlex
import sys

from support.sandbox import code, read_json

BRANCH = "okstra/general/fix"
NAMED = ("--task-id", "fix")
SOUND = {"findings": []}

_GH = """\
import json, pathlib, sys
here = pathlib.Path(sys.argv[0]).parent
body = pathlib.Path(sys.argv[sys.argv.index("--body-file") + 1]).read_text()
with open(here / "gh.jsonl", "a") as log:
    log.write(json.dumps({"argv": sys.argv[1:], "body": body}) + "\\n")
if (here / "gh-fails").exists():
    sys.exit("gh: not signed in")
print("https://forge.invalid/shop/pull/7")
"""


def stage(number, *depends_on, commands=None, **more):
    """A stage that is done when `s<number>.txt` exists."""
    return {
        "number": number,
        "title": f"Add part {number}",
        "dependsOn": depends_on,
        "steps": [{"action": f"Write part {number}.", "files": [f"s{number}.txt"]}],
        "validationCommands": commands or [f"cat s{number}.txt"],
        **more,
    }


def writing(files=None, then=""):
    """An executor's script: it writes its stage's file and `files`, and runs `then`."""
    return code(
        "n = given['stage']['number']\n"
        f"for name, text in ({{f's{{n}}.txt': f'part {{n}}\\n'}} | {files or {}!r}).items():\n"
        "    open(name, 'w').write(text)\n"
        "answer = {'summary': f'Part {n} exists.', 'notesForLaterStages': [f'Note {n}']}\n" + then
    )


def planner(*stages):
    routing = {"nextPhase": "implementation", "rationale": "It is ready."}
    plan = {"approach": "Add the parts.", "stageMap": stages, "routing": routing}
    return {"humanSummary": "A plan.", "implementationPlanning": plan}


class Staged:
    def __init__(self, box):
        self.box = box
        self.root = box.repo / ".okstra" / "tasks" / "general" / "fix"
        self.script()

    def script(self, executor=None, a=SOUND, b=SOUND, **steps):
        """`x` is the executor; `a` and `b` verify."""
        self.box.provider("x", executor=executor or writing())
        self.box.provider("a", verifier=a, **steps)
        self.box.provider("b", verifier=b, **steps)

    def plan(self, *stages, approve=True):
        self.box.provider("planner", report=planner(*stages))
        how = ("--selected-direction", "add the parts", "--no-plan-verification")
        writer = ("--report-writer-provider", "planner")
        kind = ("--task-type", "implementation-planning")
        planned = self.box.run(*kind, *NAMED, *how, *writer, question="Add the parts (#12)")
        if approve:
            self.box.okstra("approve", "fix", "--yes")
        return planned

    def arguments(self, task_type, *more):
        executor = ("--executor", "x") if task_type == "implementation" else ()
        return ("run", "--task-type", task_type, *NAMED, "--workers", "a,b", *executor, *more)

    def _run(self, task_type, *more, **options):
        return self.box.okstra(*self.arguments(task_type, *more), "--json", **options)

    def build(self, number="auto", *more, **options):
        return self._run("implementation", "--stage", number, *more, **options)

    def verify(self, *more, **options):
        return self._run("final-verification", *more, **options)

    def release(self, *more, **options):
        return self._run("release-handoff", *more, **options)

    def command(self, name, *more, **options):
        return self.box.okstra(name, "fix", *more, "--json", **options)

    def next_command(self):
        return self.command("status").json["tasks"][0]["nextCommand"]

    def follow(self, text, **options):
        """Run the command that a result or a hint ends with, exactly as it was printed."""
        words = shlex.split(text[text.rindex("okstra ") :])
        return self.box.okstra(*words[1:], "--json", **options)

    def entry(self, number):
        ledger = read_json(self.root / "runs" / "implementation" / "stage-ledger.json")
        return ledger["stages"][str(number)]

    def carry(self, number):
        return self.root / "runs" / "implementation" / "carry" / f"stage-{number}.json"

    def worktree(self, lane):
        (path,) = self.box.okstra_home.glob(f"worktrees/*/general/fix+{lane}")
        return path

    def files(self, ref, cwd=None):
        return self.box.git("ls-tree", "-r", "--name-only", ref, cwd=cwd).split()

    def add_remote(self):
        """A bare repository, named by a relative path."""
        self.remote = self.box.root / "origin.git"
        self.box.git("clone", "-q", "--bare", "--single-branch", ".", self.remote)
        self.box.git("remote", "add", "origin", "../origin.git")

    def remote_branches(self):
        return self.box.git("branch", "--format=%(refname:short)", cwd=self.remote).split()

    def add_gh(self):
        program(self.box.bin / "gh", _GH, sys.executable)

    def gh_calls(self):
        log = self.box.bin / "gh.jsonl"
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def program(path, source, interpreter="/bin/sh"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!{interpreter}\n{source}\n")
    path.chmod(0o755)
