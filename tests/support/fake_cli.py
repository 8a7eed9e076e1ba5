"""Stand-ins for provider CLIs: real processes on a PATH that holds nothing else."""

import json
import sys
import textwrap
import threading
import time
from dataclasses import dataclass
from pathlib import Path

import psutil

from okstra_ctl.adapters.providers import registry
from okstra_ctl.dispatch.attempt import Attempt, perform

RECORDINGS = Path(__file__).parents[1] / "fixtures" / "providers"
LEGACY_KIMI = "kimi, version 1.51.0"

_PRELUDE = """\
import os, sys, time
if sys.argv[1:] == ["--version"]:
    sys.exit(print({version!r}))
"""


def recording(provider):
    """What the real CLI printed against a mock server, by case."""
    return json.loads((RECORDINGS / f"{provider}.json").read_text(encoding="utf-8"))


@dataclass
class Bench:
    """A home, a PATH and a working folder for one test."""

    root: Path

    @classmethod
    def at(cls, root, monkeypatch):
        bench = cls(root)
        for folder in (bench.bin, bench.home, bench.cwd, root / "tmp"):
            folder.mkdir()
        monkeypatch.setenv("PATH", str(bench.bin))
        monkeypatch.setenv("HOME", str(bench.home))
        monkeypatch.setenv("OKSTRA_HOME", str(bench.home / ".okstra"))
        monkeypatch.setenv("TMPDIR", str(root / "tmp"))
        for moved in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "KIMI_SHARE_DIR"):
            monkeypatch.delenv(moved, raising=False)
        return bench

    @property
    def bin(self):
        return self.root / "bin"

    @property
    def home(self):
        return self.root / "home"

    @property
    def cwd(self):
        return self.root / "project"

    @property
    def log(self):
        return self.root / "logs" / "call.log"

    def program(self, name, source, version=LEGACY_KIMI):
        """A Python program on PATH; `os`, `sys` and `time` are imported."""
        script = self.bin / f"{name}.py"
        script.write_text(_PRELUDE.format(version=version) + textwrap.dedent(source), "utf-8")
        path = self.bin / name
        path.write_text(f'#!/bin/sh\nexec "{sys.executable}" -I -S "{script}" "$@"\n')
        path.chmod(0o755)
        return path

    def replay(self, name, stdout=(), stderr=(), exit=0, then="", version=LEGACY_KIMI):
        """A built-in provider whose CLI prints these lines, and notes its arguments and input."""
        provider = registry.find(name)
        text = [line if isinstance(line, str) else json.dumps(line) for line in stdout]
        source = f"""
            open({str(self.root / "argv")!r}, "w").write("\\0".join(sys.argv[1:]))
            open({str(self.root / "stdin")!r}, "wb").write(sys.stdin.buffer.read())
            for line in {text!r}: print(line, flush=True)
            for line in {list(stderr)!r}: print(line, file=sys.stderr, flush=True)
            {then}
            sys.exit({exit})
        """
        self.program(provider.program, source, version)
        return provider

    @property
    def argv(self):
        return (self.root / "argv").read_text().split("\0")

    def add_provider(self, name, **settings):
        path = self.home / ".okstra" / "adapters" / "providers" / name / "provider.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
        return path

    def worker(self, source):
        """A user's provider that runs `source`."""
        self.add_provider("mine", command=[str(self.program("my-agent", source))])
        return registry.find("mine")

    def perform(self, provider, stop=None, **changes):
        fields = {
            "provider": provider,
            "model": "m1",
            "prompt": b"Do the task.",
            "cwd": self.cwd,
            "step": "analysis",
            "worker_id": f"{provider.id}-worker",
            "may_write": False,
            "timeout": 60,
            "log_path": self.log,
        }
        return perform(Attempt(**fields | changes), stop or threading.Event())


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.01)
    return True
