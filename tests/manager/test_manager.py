import shutil

import pytest

from okstra_ctl.project import tasks
from okstra_ctl.project.layout import Project
from support.direct import call, tree

NEW_TASK = "new", "task", "--objective", "Round alike", "--task-group"


def manager(box, *arguments, **options):
    return call(box, "manager", *arguments, **options)


def task(box, verb, *arguments, **options):
    return manager(box, "task", verb, "--task-id", "cents", *arguments, "--json", **options).json


def snapshots(box, verb):
    (plan,) = task(box, verb)["tasks"]
    return {child["projectId"]: child["snapshot"] for child in plan["children"]}


@pytest.fixture(autouse=True)
def plan(box):
    (box.root / "web").mkdir()
    manager(box, "init", "--manager-id", "platform")
    for root in (box.repo, box.root / "web"):
        manager(box, "new", "project", "--project-root", root)
    manager(box, "new", "task-group", "--task-group", "billing")
    children = "--child", "shop", "--child", "web:ui:totals"
    manager(box, *NEW_TASK, "billing", "--task-id", "cents", *children)


def test_a_packet_starts_the_child_and_a_sync_reads_it_back(box):
    task(box, "assign", "--project-id", "shop", "--assignment", "Check refunds")
    task(box, "note", "--body", "For all")
    task(box, "note", "--project-id", "web", "--body", "For web")
    before = tree(box.repo)
    packet = task(box, "run", "--project-id", "shop")
    assert (packet["status"], packet["taskKey"]) == ("prepared", "shop:billing:cents")
    assert tree(box.repo) == before

    box.provider("a")
    box.okstra(*packet["command"][1:], "--workers", "a,a", cwd=box.home)
    told = str(box.calls("analysis")[0]["input"])
    assert all(
        text in told for text in ("Check refunds", "Round alike", "For all", "web:ui:totals")
    )
    assert "For web" not in told

    assert snapshots(box, "status")["shop"] is None
    before = tree(box.repo)
    synced = snapshots(box, "sync")
    assert (synced["shop"]["latestRunStatus"], synced["web"]["exists"]) == ("completed", False)
    assert snapshots(box, "status") == synced
    assert "completed" in manager(box, "task", "status").out
    assert tree(box.repo) == before
    assert "shop" in manager(box, "discover-projects").out


def test_a_childs_own_brief_is_kept(box):
    tasks.create(Project(box.repo).task("billing", "cents"), "Mine")
    assert "--brief" not in task(box, "run", "--project-id", "shop")["command"]


def test_a_corrupt_or_lost_child_is_an_error_row(box):
    box.write({".okstra/tasks/billing/cents/task-manifest.json": "{"})
    synced = snapshots(box, "sync")
    assert "task-manifest.json" in synced["shop"]["error"]
    assert synced["web"]["error"] is None
    shutil.move(box.root / "web", box.root / "moved")
    assert "no longer here" in snapshots(box, "sync")["web"]["error"]
    manager(box, "new", "project", "--project-root", box.root / "moved")
    assert snapshots(box, "sync")["web"]["error"] is None


def test_two_children_in_one_project_must_be_told_apart(box):
    task(box, "assign", "--project-id", "web", "--child-task-id", "cart", "--assignment", "\udcff")
    refused = task(box, "run", "--project-id", "web", expect=1)
    assert "web:ui:totals, web:billing:cart" in refused["hint"]
    assert task(box, "run", "--child-task-id", "cart")["taskKey"] == "web:billing:cart"


def test_projects_are_discovered_below_a_folder(box):
    found = manager(box, "discover-projects", "--under", box.root, "--json").json["projects"]
    assert [project["projectId"] for project in found] == ["shop", "web"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("init", "--manager-id", "../up"), "cannot be a manager id"),
        (("discover-projects", "--under", "gone"), "no such folder"),
        (("new", "project", "--project-root", "gone"), "no such folder"),
        (("new", "project", "--project-root", ".", "--project-id", "x"), "registered as 'shop'"),
        (("new", "task-group", "--task-group", "a/b"), "cannot be a task group"),
        ((*NEW_TASK, "billing", "--task-id", "cents"), "already"),
        ((*NEW_TASK, "other", "--task-id", "t"), "no task group"),
        ((*NEW_TASK, "billing", "--task-id", "t", "--child", "shp"), "Did you mean shop?"),
        ((*NEW_TASK, "billing", "--task-id", "t", "--child", "shop:..:x"), "cannot be"),
        (("task", "assign", "--task-id", "cents", "--assignment", "A"), "more than one child"),
        (("task", "note", "--task-id", "cents", "--body", ""), "empty"),
        (("task", "sync", "--task-id", "cent"), "Did you mean cents?"),
        (("task", "status", "--manager-id", "other"), "no manager"),
    ],
)
def test_a_refusal_changes_nothing(box, arguments, said):
    before = tree(box.root)
    assert said in manager(box, *arguments, expect=1).err
    assert tree(box.root) == before
