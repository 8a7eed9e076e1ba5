"""A whole `okstra run` with five slow workers, against its longest chain of calls."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.harness import MIB, Row, Timing

WORKERS = 5
CALL_SECONDS = 2
CHAIN = ("analysis", "grouping", "reverify", "report")
ROUNDS = 5


def _answers(number: int) -> dict[str, object]:
    cited = {"path": "a.py", "line": 1, "quote": "x = 1"}
    finding = {"summary": f"Claim {number}", "category": "bug", "severity": "low"}
    others = (f"F-00{other}" for other in range(1, WORKERS + 1) if other != number)
    return {
        "analysis": {"findings": [{**finding, "evidence": [cited]}]},
        "grouping": {"groups": []},
        "reverify": {
            "votes": [{"findingId": f, "verdict": "agree", "explanation": "Yes."} for f in others]
        },
        "report": {"humanSummary": "Five claims."},
    }


def _set_up(root: Path) -> dict[str, str]:
    (root / "bin").mkdir()
    for program in ("git", "sh", "cat", "sleep"):
        (root / "bin" / program).symlink_to(shutil.which(program) or program)
    env = {"PATH": str(root / "bin"), "HOME": str(root), "OKSTRA_HOME": str(root / "home")}
    for number in range(1, WORKERS + 1):
        folder = root / "home" / "adapters" / "providers" / f"w{number}"
        folder.mkdir(parents=True)
        for step, answer in _answers(number).items():
            (folder / step).write_text(json.dumps(answer))
        command = ["sh", "-c", f'sleep {CALL_SECONDS}; cat "$0/$OKSTRA_STEP"', str(folder)]
        (folder / "provider.json").write_text(json.dumps({"command": command}))
    (root / "repo").mkdir()
    (root / "repo" / "a.py").write_text("x = 1\n")
    who = ("-c", "user.name=okstra", "-c", "user.email=bench@okstra.invalid")
    for arguments in (("init", "-q"), ("add", "a.py"), (*who, "commit", "-qm", "Start")):
        subprocess.run(["git", *arguments], cwd=root / "repo", env=env, check=True)
    return env


def _own_memory(process: psutil.Process) -> int:
    """Of okstra and its helper processes, without the workers."""
    with suppress(psutil.Error):
        python = os.path.realpath(sys.executable)
        family = (process, *process.children())
        return sum(member.memory_info().rss for member in family if member.exe() == python)
    return 0


def _run(root: Path, env: dict[str, str]) -> tuple[float, int]:
    workers = ",".join(f"w{number}" for number in range(1, WORKERS + 1))
    command = [
        sys.executable,
        "-m",
        "okstra_ctl.cli",
        "run",
        "Why?",
        "--workers",
        workers,
        "--json",
    ]
    start, peak = time.perf_counter(), 0
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, cwd=root / "repo", env=env, **pipes) as process:
        while True:
            peak = max(peak, _own_memory(psutil.Process(process.pid)))
            with suppress(subprocess.TimeoutExpired):
                out, _ = process.communicate(timeout=0.4)
                break
    seconds, result = time.perf_counter() - start, json.loads(out)
    if (result["status"], result["counts"]["fullConsensus"]) != ("completed", WORKERS):
        raise SystemExit(f"the run went wrong: {result}")
    return seconds, peak


def measure() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        env = _set_up(Path(folder))
        seconds, peaks = zip(*(_run(Path(folder), env) for _ in range(ROUNDS)), strict=True)
    chain, peak = CALL_SECONDS * len(CHAIN), max(peaks)
    work, ratio = (
        f"A run of {WORKERS} workers, {CALL_SECONDS} s a call",
        statistics.median(seconds) / chain,
    )
    timing = str(Timing(seconds, peak))
    yield Row(work, "its longest chain", f"{chain} s", timing, ratio).at_most(1.1)
    used = peak / 100e6
    yield Row(
        "The same, okstra's memory",
        "100 MB",
        "",
        f"{peak / MIB:.1f} MiB",
        used,
        "under 1",
        used < 1,
    )
