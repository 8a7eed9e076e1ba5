"""Where a run stands after a dispatch command, as JSON."""

from okstra_ctl.cli import _run_result
from okstra_ctl.cli._output import print_json
from okstra_ctl.lead import stepping
from okstra_ctl.project import runs
from okstra_ctl.project.layout import Run
from okstra_ctl.report.record import Record


def print_standing(run: Run, **more: object) -> int:
    """A finished run prints the object of `okstra run --json`."""
    state = runs.state_of(run)
    standing: dict[str, object] = {"ok": True, "status": state, "runManifest": run.manifest}
    if state.finished:
        standing = _run_result.as_json(run, Record.load(run.record))
    standing |= {"open": stepping.open_dispatches(run), **more}
    print_json(standing)
    return 0 if standing["ok"] else 1
