import json
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from okstra_ctl.cli.main import main
from support.convergence_runs import example, stored

SEED = "seed --groups groups.json --work-state work.json --final-state final.json"
SEED += " --migration-dir archive"
RESTART = f"{SEED} --restart-from-round0"
PLAN = "plan-round --work-state work.json --plan plan.json"
APPLY = "apply-round --work-state work.json --plan plan.json --results results.json"
CRITIC = "apply-critic-gaps --work-state work.json --results gaps.json"
FINALIZE = "finalize --work-state work.json --output final.json"


def save(name, document):
    Path(name).write_text(json.dumps(document))


def tree():
    return {path: path.read_bytes() for path in Path().rglob("*.json")}


@pytest.fixture(autouse=True)
def inputs(tmp_path, monkeypatch):
    folder = tmp_path / "my project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    Path("groups.json").write_bytes(stored("groups"))
    save("results.json", example("round-results"))
    save("gaps.json", example("critic-results"))


@pytest.fixture
def run(capsys):
    """Run commands that succeed; answer what the last one printed."""

    def run(*commands):
        for command in commands:
            status, printed = main(["convergence", *command.split()]), capsys.readouterr()
            assert status == 0, printed.err
        return json.loads(printed.out)

    return run


@pytest.fixture
def refused(capsys):
    """Run a command that must fail and change no file; answer its error and hint."""

    def refused(command, status=1):
        before = tree()
        assert main(["convergence", *command.split()]) == status
        assert tree() == before
        error, hint = capsys.readouterr().err.splitlines()
        return error.removeprefix("okstra: "), hint

    return refused


def test_the_verbs_reach_the_final_state(run):
    assert run(SEED)["action"] == "create-work"
    assert run(PLAN) == {"ok": True} | json.loads(stored("plan-1"))
    assert run(APPLY)["resolvedCount"] == 2
    assert run(PLAN)["reason"] == "queue-empty"
    assert run(CRITIC)["gaps"] == [
        {"gapId": "G-1", "status": "merged", "findingId": "F-004"},
        {"gapId": "G-2", "status": "duplicate", "duplicateOf": "F-001"},
    ]
    assert run(FINALIZE)["counts"]["fullConsensus"] == 3
    assert Path("final.json").read_bytes() == stored("final")
    assert run("validate --state final.json") == {"ok": True, "replayed": True, "problems": []}


def test_the_examples_fit_together(run):
    for kind, name in [
        ("groups", "groups"),
        ("round-results", "results"),
        ("critic-results", "gaps"),
    ]:
        save(f"{name}.json", run(f"example --kind {kind}"))
    assert run(SEED, PLAN, APPLY, CRITIC, FINALIZE)["counts"]["contested"] == 1


def test_a_repeated_step_succeeds_and_changes_nothing(run):
    run(SEED, PLAN, APPLY, CRITIC, PLAN)
    before = tree()
    assert run(SEED)["action"] == "resume-work"
    assert run(APPLY)["applied"] is False
    assert run(CRITIC)["applied"] is False
    assert tree() == before


def test_racing_processes_apply_a_round_once(run):
    run(SEED, PLAN)
    command = [sys.executable, "-m", "okstra_ctl.convergence", *APPLY.split()]
    racers = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    applied = [json.loads(racer.communicate()[0])["applied"] for racer in racers]
    assert sorted(applied) == [False, False, False, True]


def test_a_valid_final_is_reused_untouched(run, capsys):
    Path("final.json").write_bytes(stored("final"))
    before = tree()
    assert run(SEED)["action"] == run(RESTART)["action"] == "reuse-final"
    assert tree() == before
    save("groups.json", example("groups") | {"groups": []})
    assert main(["convergence", *SEED.split()]) == 0
    assert "not known to come from these groups" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("work.json", stored("work")[:300], "cut off"),
        ("work.json", stored("work").replace(b'"contested"', b'"full-consensus"'), "votes give"),
        ("work.json", stored("work").replace(b"Tax is", b"VAT is"), "other groups"),
        ("work.json", stored("final"), "not a working state"),
        ("final.json", stored("work"), "not a final state"),
        ("final.json", b"", "empty"),
    ],
    ids=range(6),
)
def test_bad_state_is_archived_only_on_request(run, refused, name, content, cause):
    Path(name).write_bytes(content)
    error, hint = refused(SEED)
    assert error.startswith(name)
    assert cause in error
    assert "--restart-from-round0" in hint
    answer = run(RESTART)
    assert answer["action"] == "restart-round0"
    assert [Path(path).read_bytes() for path in answer["archived"]] == [content]
    assert run(SEED)["action"] == "resume-work"
    assert run(PLAN)["round"] == 1


@pytest.mark.parametrize(
    ("name", "commands"),
    [
        ("groups.json", [SEED]),
        ("work.json", [SEED, RESTART, PLAN, APPLY, CRITIC, FINALIZE, "validate --state work.json"]),
        ("plan.json", [APPLY]),
        ("results.json", [APPLY]),
        ("final.json", [SEED, RESTART]),
    ],
)
def test_a_later_version_is_refused_untouched(run, refused, name, commands):
    run(SEED, PLAN)
    save(name, {"schemaVersion": "2.0", "novelty": []})
    for command in commands:
        error, hint = refused(command)
        assert error.startswith(f"{name}, /schemaVersion: format version 2.0")
        assert "Upgrade okstra" in hint


def test_a_refusal_names_the_file_at_fault(run, refused):
    assert refused(APPLY)[0] == "plan.json: No such file or directory"
    assert refused(CRITIC)[0] == "work.json: no such file"
    run(SEED, PLAN)
    assert refused(FINALIZE)[0] == refused(CRITIC)[0] == "work.json: round 1 is still to run"
    save("results.json", example("round-results") | {"votesByFinding": {}})
    assert refused(APPLY)[0].startswith("results.json, /votesByFinding/F-002: first-worker")
    Path("plan.json").write_bytes(stored("plan-2"))
    assert refused(APPLY)[0] == "plan.json, /stateDigest: the plan was made for another state"


def test_an_output_never_replaces_another_kind_of_file(run, refused):
    run(SEED, PLAN, APPLY, FINALIZE, CRITIC, FINALIZE)
    assert Path("final.json").read_bytes() == stored("final")
    assert "not a round plan" in refused("plan-round --work-state work.json --plan work.json")[0]
    assert "not a final" in refused("finalize --work-state work.json --output work.json")[0]
    assert "three files" in refused(RESTART.replace("work.json", "groups.json"), status=2)[0]
    Path("final.json").write_bytes(stored("final").replace(b"okstra-core/1", b"original"))
    assert "not a final" in refused(FINALIZE)[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "ascii"])
def test_files_as_people_save_them_give_the_same_state(run, encoding):
    def converge(form, encoding):
        groups, results = example("groups"), example("round-results")
        text = unicodedata.normalize(form, "환불이 1센트 모자란다")
        groups["groups"][0]["summary"] = results["dispatches"][2]["reason"] = text
        for name, document in [("groups.json", groups), ("results.json", results)]:
            saved = json.dumps(document, indent=1, ensure_ascii=encoding == "ascii") + "\n\n"
            Path(name).write_text(saved, encoding, newline="\r\n")
        run(RESTART, PLAN, APPLY)
        return Path("work.json").read_bytes()

    assert converge("NFD", encoding) == converge("NFC", "utf-8")


def test_the_critic_sees_round_0_and_no_vote(run):
    command = "critic-prompt --work-state work.json --json"
    prompt = run(SEED, command)["prompt"]
    given = json.loads(prompt.split("<okstra-input>")[1].split("</okstra-input>")[0])
    assert [finding["findingId"] for finding in given["findings"]] == ["F-001", "F-002", "F-003"]
    assert given["analysers"][1] == {"workerId": "second-worker", "findingIds": ["F-001", "F-002"]}
    assert "duplicateOf" in prompt
    assert run(PLAN, APPLY, CRITIC, command)["prompt"] == prompt
