"""Puts real review tools' findings through the reducer, with the tools as workers.

The data is withmartian/code-review-benchmark (MIT), as a list of pull requests, each
with `findings`: `{"reviewer", "text", "knownIssue"}`. Findings that share a `knownIssue`
make one group; that match is model-labelled. The tools cannot be asked to vote, so each
dispatch is `not-run`, and what one tool alone found stays unverified.
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from okstra_core import convergence

Json = dict[str, Any]


def groups_of(pull_request: Json) -> Json:
    findings = pull_request["findings"]
    members: dict[tuple[str, int], list[int]] = {}
    for index, finding in enumerate(findings):
        known = finding["knownIssue"]
        members.setdefault(("alone", index) if known is None else ("known", known), []).append(
            index
        )
    groups = []
    for number, indexes in enumerate(members.values(), 1):
        tools = [findings[index]["reviewer"] for index in indexes]
        groups.append(
            {
                "findingId": f"F-{number:03}",
                "summary": findings[indexes[0]]["text"],
                "category": "review",
                "ticketIds": [],
                "originWorker": tools[0],
                "originEvidence": pull_request["pullRequest"],
                "discoveredBy": list(dict.fromkeys(tools)),
                "sourceItems": [f"{findings[index]['reviewer']}:{index}" for index in indexes],
            }
        )
    roster = sorted({finding["reviewer"] for finding in findings})
    return {
        "schemaVersion": "1.0",
        "taskKey": pull_request["pullRequest"],
        "taskType": "code-review",
        "workers": [{"workerId": tool, "audience": "analysis"} for tool in roster],
        "groups": groups,
    }


def converge(groups: Json) -> Json:
    engine = convergence.ConvergenceEngine(groups)
    while (plan := engine.plan_round())["action"] == "dispatch":
        absent = {"status": "not-run", "reason": "A recorded tool cannot vote."}
        dispatches = [{"worker": batch["worker"]} | absent for batch in plan["dispatches"]]
        results = {"schemaVersion": "1.0", "round": plan["round"], "dispatches": dispatches}
        engine.apply_round(plan, results)
    return engine.finalize()


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.review_findings", description=__doc__)
    parser.add_argument("data", type=Path, help="the findings, as one JSON file")
    try:
        pull_requests = json.loads(parser.parse_args().data.read_bytes())
    except (OSError, ValueError) as error:
        parser.error(str(error))
    finals = [converge(groups_of(pull_request)) for pull_request in pull_requests]
    verdicts = [convergence.validate(final) for final in finals]
    valid = sum(verdict["ok"] and verdict["replayed"] for verdict in verdicts)
    groups = [finding for final in finals for finding in final["findings"]]
    tools = {worker["workerId"] for final in finals for worker in final["workers"]}
    print(f"{len(finals)} pull requests, {valid} final states replayed and valid")
    items = sum(len(group["sourceItems"]) for group in groups)
    print(f"{items} findings by {len(tools)} tools, in {len(groups)} groups")
    outcomes = Counter((group["classification"], group["resolution"]) for group in groups)
    for (classification, resolution), count in sorted(outcomes.items()):
        print(f"{count} {classification} ({resolution})")
    return 0 if valid == len(finals) else 1


if __name__ == "__main__":
    sys.exit(main())
