"""Requests and a minimal run for tests of the invocation contract."""

import json

from okstra_core import invocation

ASSIGNMENT = {
    "provider": "acme",
    "model": "m1",
    "modelExecutionValue": "m1-2026",
    "runner": "cli-wrapper",
    "hostRuntime": None,
    "hostModelValue": None,
}


def alone(**changes):
    return {
        "invocation_id": "call-1",
        "audience": "code-reviewer",
        "instructions": "Review 환불.py\n",
        "purpose": "code-review",
        "assignment": ASSIGNMENT,
    } | changes


def in_run(**changes):
    return {
        "invocation_id": "call-1",
        "audience": "analyser",
        "instructions": "Why are refunds short?\n",
        "run_manifest": "run/manifest.json",
        "assignment_ref": "acme-worker",
    } | changes


def prepare_run(root, **changes):
    manifest = {
        "schemaVersion": "1.0",
        "taskKey": "shop:billing:refunds",
        "agentContract": {
            "dutyRoot": "run/duties",
            "catalogDigest": invocation.snapshot_duties(root, "run/duties"),
            "invocationReservationRoot": "run/reserved",
        },
        "invocationAssignments": {"acme-worker": ASSIGNMENT},
        "authorizedPaths": {
            "instructionRoots": ["inputs"],
            "promptRoots": ["run/prompts"],
            "resultRoots": ["run/results"],
        },
    } | changes
    (root / "run/manifest.json").write_text(json.dumps(manifest))


def stored(root):
    """Every file under `root` that is neither a lock nor temporary."""
    files = {path.relative_to(root): path for path in root.rglob("*") if path.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in files.items()
        if name.suffix != ".lock" and not any(part.startswith(".tmp") for part in name.parts)
    }
