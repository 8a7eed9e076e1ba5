"""Work that was dropped or replaced never reaches the remote, and none of it is lost."""

import shlex

from support.staged import BRANCH, stage, writing


def pushed_files(task):
    return task.files(task.command("handoff", "--push").json["handoffScope"]["commit"], task.remote)


def kept_branches(box):
    return box.git("branch", "--list", "*-was-*", "--format=%(refname:short)").split()


def test_a_stage_that_a_new_plan_drops_is_not_pushed(task, box):
    task.plan(stage(1), stage(2))
    task.add_remote()
    task.build(), task.build(), task.verify()
    task.plan(stage(1), approve=False)
    assert "a later plan is not approved" in task.command("handoff").err
    box.okstra("approve", "fix", "--yes")
    assert "has not accepted" in task.command("handoff", "--push", expect=1).json["error"]
    assert "work of stage 2 that was since dropped" in task.verify().err
    assert pushed_files(task) == ["refund.py", "s1.txt"]
    assert [task.files(name) for name in kept_branches(box)] == [["refund.py", "s1.txt", "s2.txt"]]


def test_what_was_amended_out_of_a_stage_does_not_come_back_with_the_next(task, box):
    task.plan(stage(1), stage(2, 1))
    task.add_remote()
    task.script(writing({"secret.env": "x"}))
    task.build()
    task.script()
    task.build(), task.verify()
    box.git("rm", "-q", "secret.env", cwd=task.worktree("stage-1"))
    box.git("commit", "-q", "--amend", "--no-edit", cwd=task.worktree("stage-1"))
    onward = task.follow(task.command("git-reconcile", expect=1).json["nextCommand"])

    refused = task.follow(onward.json["nextCommand"], expect=1).json
    assert refused["error"] == "stage 2 is built on a commit of stage 1 that was replaced"
    assert "needs stage 2" in task.verify(expect=1).json["error"]
    box.git(*shlex.split(refused["hint"].partition(": git ")[2]))
    task.build(), task.verify()
    assert pushed_files(task) == ["refund.py", "s1.txt", "s2.txt"]
    assert box.git("log", "--format=%h", BRANCH, "--", "secret.env") == ""


def test_a_stage_that_is_planned_anew_starts_from_the_new_plans_code(task, box):
    task.plan(stage(1))
    task.script(writing({"abandoned.txt": "x"}))
    task.build()
    box.commit({"new.py": "x = 1\n"})
    task.plan(stage(1) | {"steps": [{"action": "Do it another way.", "files": ["s1.txt"]}]})
    task.script()
    (task.worktree("stage-1") / "mine.txt").write_text("x")
    assert "uncommitted changes: mine.txt" in task.build(expect=1).json["error"]
    (task.worktree("stage-1") / "mine.txt").unlink()

    rebuilt = task.build()
    assert task.files(f"{BRANCH}-s1") == ["new.py", "refund.py", "s1.txt"]
    [kept] = kept_branches(box)
    assert (kept in rebuilt.err, "abandoned.txt" in task.files(kept)) == (True, True)
    assert box.audit(rebuilt)["ok"]

    assert "--restart" in task.build(1, expect=1).json["hint"]
    task.script(writing({"s1.txt": "again\n"}))
    task.build(1, "--restart")
    assert box.git("log", "--format=%s", f"main..{BRANCH}-s1") == "Add part 1"
    assert box.git("show", f"{BRANCH}-s1:s1.txt") == "again"


def test_a_follow_up_plan_builds_on_the_code_that_the_merged_work_became(task, box):
    task.plan(stage(1))
    task.build(), task.verify()
    box.git("merge", "--squash", BRANCH)
    box.git("commit", "-qm", "Part 1 (#7)")
    box.commit({"later.py": "x = 1\n"})
    task.command("git-reconcile"), task.command("clean")
    task.plan(stage(1), stage(2, 1, commands=["cat later.py s2.txt"]))
    task.build(), task.verify()
    assert [each["subject"] for each in task.command("handoff").json["commitList"]] == [
        "Add part 2"
    ]


def test_a_handoff_names_what_it_leaves_out_and_what_rides_along(task, box):
    task.add_remote()
    box.git("fetch", "-q", "origin")
    box.commit({"wip.txt": "x"}, "WIP")
    task.plan(stage(1))
    task.build()
    (task.worktree("stage-1") / "forgotten.txt").write_text("x")
    assert "left out: forgotten.txt" in task.verify().err
    left_out, riding = task.command("handoff", "--push").json["warnings"]
    assert ("forgotten.txt" in left_out, riding.endswith(" WIP")) == (True, True)

    assert task.next_command() == "okstra clean general:fix"
    box.git("switch", "-q", BRANCH)
    box.commit({"after.txt": "x"})
    assert "final-verification" in task.next_command()


def test_an_edit_to_the_plans_markdown_is_never_passed_over(task, box):
    planned = task.plan(stage(1))
    with open(planned.json["reportMarkdown"], "a") as view:
        view.write("Also do this.\n")
    refused = task.build(expect=1).json
    assert "this view was edited" in refused["error"]
    box.okstra(*refused["hint"].rpartition("okstra ")[2].split())
    task.command("plan-validate")
