"""A synthetic round of any size: five analysers, so each finding gains four votes."""

import json
import random
from dataclasses import dataclass
from typing import Any

from okstra_core import convergence

WORKERS = [f"{name}-worker" for name in ("amber", "birch", "cedar", "delta", "ember")]
_VERDICTS = ["agree"] * 6 + ["supplement", "disagree", "disagree", "verification-error"]
_BASES = ["burden-not-met"] * 4 + ["counter-evidence"]


@dataclass(frozen=True)
class Round:
    state: bytes
    plan: bytes
    results: bytes


def first_round(findings: int) -> Round:
    groups = {
        "schemaVersion": "1.0",
        "taskKey": "shop:billing:refunds",
        "taskType": "error-analysis",
        "workers": [{"workerId": worker, "audience": "analysis"} for worker in WORKERS],
        "groups": [_group(number) for number in range(1, findings + 1)],
    }
    state = convergence.seed(json.dumps(groups).encode())
    plan = convergence.plan_round(state)
    chance = random.Random(findings)
    votes: dict[str, dict[str, Any]] = {}
    for dispatch in json.loads(plan)["dispatches"]:
        for finding in dispatch["findingIds"]:
            votes.setdefault(finding, {})[dispatch["worker"]] = _vote(chance)
    results = {
        "schemaVersion": "1.0",
        "round": 1,
        "dispatches": [{"worker": worker, "status": "completed"} for worker in WORKERS],
        "votesByFinding": votes,
    }
    return Round(state, plan, json.dumps(results).encode())


def _group(number: int) -> dict[str, Any]:
    origin = WORKERS[number % len(WORKERS)]
    return {
        "findingId": f"F-{number:03}",
        "summary": f"Refund {number} is rounded down before the tax is added",
        "category": "bug",
        "ticketIds": [],
        "originWorker": origin,
        "originEvidence": f"billing/refund.py:{number}",
        "discoveredBy": [origin],
        "sourceItems": [f"{origin}:{number}"],
    }


def _vote(chance: random.Random) -> dict[str, Any]:
    verdict = chance.choice(_VERDICTS)
    vote = {
        "verdict": verdict,
        "explanation": f"Read line {chance.randrange(999)} and its callers.",
    }
    return vote | {"disagreeBasis": chance.choice(_BASES)} if verdict == "disagree" else vote
