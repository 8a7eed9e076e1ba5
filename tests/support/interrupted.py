"""Run with `fixtures/interrupt.c` preloaded: breaks a publication at each step, then retries."""

import ctypes
import itertools
import os
import shutil
import signal
import sys
from pathlib import Path

from okstra_core import StoreError, _native, invocation
from support.invocations import alone, in_run, prepare_run, stored

FINISHED, REFUSED = 10, 11


def standalone(root):
    metadata = invocation.materialize(root, **alone())["metadataPath"]
    invocation.materialize_result(root, metadata, "No faults.")
    invocation.complete(root, metadata)


JOBS = {
    "snapshot": lambda root: invocation.snapshot_duties(root, "next/duties"),
    "run": lambda root: invocation.materialize(root, **in_run()),
    "standalone": standalone,
    "replace": lambda root: _native.replace_file(root / "run/manifest.json", b"new state"),
}


def strike(job, root, step, kill):
    """The exit status of a child that is struck at `step`."""
    if child := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    shim, status = ctypes.CDLL(None), 1
    try:
        shim.arm(step, kill)
        job(root)
        status = FINISHED if shim.steps_left() else 0
    except StoreError as error:
        if error.code == "disk-full" and error.file and "Free some space" in error.hint:
            status = REFUSED
    finally:
        os._exit(status)


def check(root, before, whole):
    left = stored(root)
    assert left.keys() >= before.keys()
    for name, content in left.items():
        assert content in (before.get(name), whole[name]), f"{name} is torn"
        if name.endswith(".meta.json"):
            assert invocation.verify(root, name)["ok"], f"{name} came too early"
        if name.endswith(".completion.json"):
            assert invocation.verify_completion(root, name)["ok"], f"{name} came too early"
        if name.endswith("/analyser.md"):
            folder = name.removesuffix("analyser.md")
            assert all(other in left for other in whole if other.startswith(folder))


def main(home, job, kill):
    start, root = home / "start", home / "project"
    start.mkdir()
    if job is standalone:
        # Its snapshot is made as in the snapshot job, which has a step for each file.
        invocation.materialize(start, **alone(invocation_id="earlier"))
    elif job is not JOBS["snapshot"]:
        prepare_run(start)
    job(shutil.copytree(start, root))
    before, whole = stored(start), stored(root)
    for step in itertools.count(1):
        shutil.rmtree(root)
        status = strike(job, shutil.copytree(start, root), step, kill)
        if status == FINISHED:
            break
        assert status == (-signal.SIGKILL if kill else REFUSED), f"step {step}: exit {status}"
        check(root, before, whole)
        if not kill:
            assert not list(root.rglob(".tmp?*")), f"step {step} left litter"
        job(root)
        assert stored(root) == whole, f"step {step}: the retry differs"
    return step - 1


if __name__ == "__main__":
    print(main(Path(sys.argv[1]), JOBS[sys.argv[2]], sys.argv[3] == "kill"))
