"""The classification rules once more, written for plainness, and random runs to feed them."""

import random


def reference(groups, ask):
    """Run the rounds; answer each finding's (classification, resolution, for, against)."""
    roster = [w["workerId"] for w in groups["workers"] if w["audience"] == "analysis"]
    findings = {group["findingId"]: group for group in groups["groups"]}
    standing = {name: {} for name in findings}
    decided = {
        name: ("full-consensus", "co-derived")
        for name, group in findings.items()
        if len(group["discoveredBy"]) > 1
    }
    for number in range(1, groups["config"]["maxRounds"] + 1):
        queue = [name for name in findings if name not in decided]
        batches = {w: [f for f in queue if findings[f]["originWorker"] != w] for w in roster}
        batches = {worker: batch for worker, batch in batches.items() if batch}
        if not batches:
            break
        results = ask(number, batches)
        for name, votes in results["votesByFinding"].items():
            for worker, vote in votes.items():
                if vote["verdict"].lower() not in ("verification-error", "unverifiable"):
                    standing[name][worker] = vote
            if outcome := _row(standing[name]):
                decided[name] = outcome
        if all(dispatch["status"] != "completed" for dispatch in results["dispatches"]):
            break
    outcomes = {}
    for name, votes in standing.items():
        left_over = ("contested", "split") if votes else ("worker-unique", "unverified")
        against = [w for w in roster if w in votes and votes[w]["verdict"].lower() == "disagree"]
        backers = {*findings[name]["discoveredBy"], *votes} - {*against}
        outcomes[name] = (
            *decided.get(name, left_over),
            [w for w in roster if w in backers],
            against,
        )
    return outcomes


def _row(votes):
    against = sum(vote["verdict"].lower() == "disagree" for vote in votes.values())
    support = len(votes) - against
    if any(vote.get("disagreeBasis") == "counter-evidence" for vote in votes.values()):
        return "contested", "refuted"
    if votes and not against:
        return "full-consensus", "agreed"
    if votes and not support:
        return "worker-unique", "rejected"
    if support > against:
        return "partial-consensus", "majority"
    return None


def random_run(seed):
    """Groups, and the workers' answers as a function of the round and its batches."""
    chance = random.Random(seed)
    analysers = chance.sample(["w1", "w2", "w3", "w4", "eve", "flo"], chance.randint(1, 6))
    workers = [{"workerId": worker, "audience": "analysis"} for worker in analysers]
    workers.insert(chance.randint(0, len(workers)), {"workerId": "w", "audience": "report-writer"})
    adversarial = chance.random() < 0.6
    numbers = chance.sample(range(990, 1010), chance.randint(0, 8))
    groups = {
        "schemaVersion": "1.0",
        "taskKey": "shop:billing:refunds",
        "taskType": "error-analysis",
        "config": {"adversarial": adversarial, "maxRounds": chance.randint(1, 4)},
        "workers": workers,
        "groups": [_group(chance, number, analysers) for number in numbers],
    }
    return groups, lambda number, batches: _results(seed, number, batches, adversarial)


def _group(chance, number, analysers):
    finders = chance.sample(analysers, min(len(analysers), chance.choice([1, 1, 1, 1, 2, 3])))
    return {
        "findingId": f"F-{number}",
        "summary": f'환불 {number} is "short"\n',
        "category": "bug",
        "ticketIds": chance.choice([[], ["SHOP-7"]]),
        "originWorker": chance.choice(finders),
        "originEvidence": "refund.py:41",
        "discoveredBy": finders,
        "sourceItems": [f"{worker}:{number}" for worker in finders],
    }


def _results(seed, number, batches, adversarial):
    chance = random.Random(f"{seed}/{number}")
    dispatches, votes = [], {}
    for worker, batch in batches.items():
        status = chance.choice(["completed"] * 9 + ["timeout", "error", "not-run"])
        if status != "completed":
            dispatches.append({"worker": worker, "status": status, "reason": "No answer."})
            continue
        dispatches.append({"worker": worker, "status": status, "durationMs": 5})
        for finding in batch:
            verdicts = "agree AGREE supplement disagree Disagree unverifiable verification-error"
            vote = {"verdict": chance.choice(verdicts.split()), "explanation": "Read it."}
            if adversarial and vote["verdict"].lower() == "disagree":
                vote["disagreeBasis"] = chance.choice(["burden-not-met"] * 4 + ["counter-evidence"])
            votes.setdefault(finding, {})[worker] = vote
    return {
        "schemaVersion": "1.0",
        "round": number,
        "dispatches": dispatches,
        "votesByFinding": votes,
    }
