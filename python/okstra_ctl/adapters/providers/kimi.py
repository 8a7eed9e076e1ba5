"""Moonshot has made two programs named `kimi`. This adapter tells them apart by `--version`."""

import os
import re
import threading
from collections.abc import Mapping

from okstra_ctl.adapters.providers import kimi_code, kimi_legacy
from okstra_ctl.adapters.providers.outcome import Cause
from okstra_ctl.adapters.providers.provider import CannotLaunchError, Launch, Provider, Request
from okstra_ctl.adapters.providers.version import ask_version

_LEGACY_VERSION = re.compile(r"kimi, version (\d+)\.(\d+)")
_FIRST_STUB = (1, 52)


class _Kimi(Provider):
    id = "kimi"
    vendor = "moonshot"
    program = "kimi"
    install = "Install it: npm install -g @moonshot-ai/kimi-code"
    sign_in = "Run `kimi login`."
    tested_versions = ("2.1.0", "1.51.0")

    def __init__(self) -> None:
        self._versions: dict[tuple[str, int], str] = {}
        self._lock = threading.Lock()

    def version_problem(self, version: str) -> str | None:
        legacy = _LEGACY_VERSION.search(version)
        if legacy and (int(legacy[1]), int(legacy[2])) >= _FIRST_STUB:
            return "this kimi-cli only prints a notice that Kimi Code has replaced it"
        return None

    def launch(self, request: Request) -> Launch:
        version = self._version(request.program, request.environment)
        if problem := self.version_problem(version):
            raise CannotLaunchError(Cause.UNSUPPORTED_CLI, problem)
        if _LEGACY_VERSION.search(version):
            return kimi_legacy.launch(request)
        return kimi_code.launch(request)

    def _version(self, program: str, environment: Mapping[str, str]) -> str:
        key = (program, os.stat(program).st_mtime_ns)
        with self._lock:
            if key not in self._versions:
                if (version := ask_version(program, environment)) is None:
                    raise CannotLaunchError(Cause.CRASHED, f"{program} --version failed")
                self._versions[key] = version
            return self._versions[key]


PROVIDER = _Kimi()
