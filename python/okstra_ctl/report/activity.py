"""What the agents of a run did: its calls, and the notes that a host adds between them."""

import msgspec

from okstra_ctl.dispatch.team_state import TeamState
from okstra_ctl.project import clock, files
from okstra_ctl.project.documents import Document
from okstra_ctl.project.layout import Run


class Activity(Document, kw_only=True):
    """One line of a run's activity log."""

    SCHEMA = "agent-activity"
    at: str
    agent: str
    kind: str
    summary: str


def append(run: Run, agent: str, kind: str, summary: str) -> Activity:
    TeamState.load(run.team_state).worker(agent)
    entry = Activity(at=clock.now(), agent=agent, kind=kind, summary=summary)
    files.append_line(run.activity, msgspec.json.encode(entry))
    return entry


def project(run: Run) -> list[Activity]:
    """Notes and calls together, oldest first."""
    lines = files.read_bytes(run.activity).splitlines() if run.activity.exists() else []
    entries = [Activity.parse(line, run.activity) for line in lines if line.strip()]
    entries += [
        Activity(
            at=row.started_at, agent=row.worker_id, kind=row.step, summary=row.reason or row.status
        )
        for row in TeamState.load(run.team_state).worker_dispatches
        if row.started_at
    ]
    return sorted(entries, key=lambda entry: entry.at)
