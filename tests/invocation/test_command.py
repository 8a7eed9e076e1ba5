import json
from pathlib import Path

import pytest

from okstra_ctl.cli.main import main
from support.invocations import prepare_run

ASK = "materialize --invocation-id a --audience code-reviewer --instructions ask.md"
ALONE = f"{ASK} --purpose code-review --provider acme --model m1"


@pytest.fixture
def okstra(tmp_path, monkeypatch, capsys):
    """Runs a verb from a subfolder of the project: its exit status, answer and errors."""
    (tmp_path / "inputs").mkdir()
    (tmp_path / ".git").mkdir()
    (tmp_path / "inputs/ask.md").write_text("Review it.\n")
    monkeypatch.chdir(tmp_path / "inputs")

    def call(line, *more):
        status = main(["agent-prompt", *line.split(), *more])
        out, err = capsys.readouterr()
        return status, out and json.loads(out), err

    return call


def test_a_standalone_call_from_prompt_to_verified_answer(okstra, tmp_path):
    status, published, _ = okstra(ALONE)
    folder = tmp_path.resolve() / ".okstra/agent-invocations/code-review"
    assert (status, published["promptPath"]) == (0, str(folder / "a.prompt.md"))
    metadata = ("--metadata", published["metadataPath"])
    assert okstra("verify", *metadata) == (0, {"ok": True, "problems": []}, "")

    (folder / ".tmp/raw").write_text("No faults.")
    assert okstra("materialize-result --returned-body", str(folder / ".tmp/raw"), *metadata)[0] == 0
    status, verdict, _ = okstra("verify-completion", *metadata)
    assert (status, "returnedBody" in verdict) == (1, False)
    assert okstra("complete", *metadata)[0] == 0
    status, verdict, _ = okstra("verify-completion", *metadata)
    assert (status, verdict["returnedBody"]) == (0, "No faults.")


def test_drift_in_a_run_exits_1_and_names_the_file(okstra, tmp_path):
    prepare_run(tmp_path)
    _, published, _ = okstra(f"{ASK} --run-manifest run/manifest.json --assignment-ref acme-worker")
    Path("ask.md").write_text("Approve it.\n")
    status, verdict, errors = okstra("verify --metadata", published["metadataPath"])
    assert (status, [problem["code"] for problem in verdict["problems"]]) == (1, ["source-drift"])
    assert "inputs/ask.md: the instructions changed" in errors


def test_a_used_id_is_refused_with_a_hint(okstra):
    okstra(ALONE)
    status, answer, errors = okstra(f"{ALONE} --host-runtime other --json")
    assert (status, answer["ok"]) == (1, False)
    assert "hint: Use a new invocation id" in errors


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (f"{ASK} --purpose x", "needs --provider, --model"),
        (f"{ASK} --run-manifest m.json", "needs --assignment-ref"),
        (f"{ALONE} --prompt-path p.md", "takes no --prompt-path"),
        (f"{ALONE} --run-manifest m.json", "takes no --purpose, --provider, --model"),
    ],
)
def test_mixed_or_missing_flags_are_wrong_usage(okstra, line, said):
    status, _, errors = okstra(line)
    assert status == 2
    assert said in errors
