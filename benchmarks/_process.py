"""A command as a contender."""

import subprocess
import sys
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from benchmarks.harness import RSS_UNIT, Contender

# A process inherits its parent's peak memory, so it is measured as the child of a small one.
LAUNCHER = (
    *(sys.executable, "-I", "-S", "-c"),
    "import os, sys; pid = os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ); "
    "_, status, used = os.wait4(pid, 0); print(used.ru_maxrss, file=sys.stderr); "
    "sys.exit(status != 0)",
)


def command(
    name: str,
    argv: Sequence[str],
    cwd: Path | None = None,
    env: Mapping[str, str] | None = None,
    target: float | None = None,
) -> Contender:
    def peak() -> int:
        launched = [*LAUNCHER, *argv]
        done = subprocess.run(launched, cwd=cwd, env=env, capture_output=True, check=True)
        return int(done.stderr.split()[-1]) * RSS_UNIT

    run = partial(subprocess.check_output, argv, cwd=cwd, env=env)
    return Contender(name, run, target=target, peak=peak)
