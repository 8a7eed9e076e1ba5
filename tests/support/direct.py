"""`okstra` called inside the test's process."""

import io
import os
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest import mock

from okstra_ctl.cli.main import main
from support.sandbox import Done, Sandbox


def call(box, *arguments, expect=0, cwd=None):
    """As `Sandbox.okstra`, without the cost of starting Python."""
    out, err = io.TextIOWrapper(io.BytesIO(), "utf-8"), io.StringIO()
    environment = mock.patch.dict(os.environ, box.env, clear=True)
    with environment, chdir(cwd or box.repo), redirect_stdout(out), redirect_stderr(err):
        try:
            code = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
    out.flush()
    done = Done(code, out.buffer.getvalue().decode(), err.getvalue())
    assert "internal error" not in done.err, done.err
    assert expect in (None, code), f"exit {code}\n{done.out}\n{done.err}"
    return done


class DirectSandbox(Sandbox):
    """For tests of many commands. Workers and git are still processes, and so is `start`."""

    def okstra(self, *arguments, **options):
        if options.keys() <= {"expect", "cwd"}:
            return call(self, *arguments, **options)
        return super().okstra(*arguments, **options)


def tree(folder):
    """Every file below `folder` with its bytes, locks aside."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}
