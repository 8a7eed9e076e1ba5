import json
import random
from concurrent.futures import ThreadPoolExecutor

from okstra_core import convergence, digest_json
from okstra_core.convergence import ConvergenceEngine
from support.convergence_reference import random_run, reference
from support.convergence_runs import batches, documents_of

FIELDS = ("classification", "resolution", "consensusWorkers", "dissentingWorkers")


def shuffled(value, chance):
    if isinstance(value, list):
        return [shuffled(item, chance) for item in value]
    if isinstance(value, dict):
        keys = chance.sample(list(value), len(value))
        return {key: shuffled(value[key], chance) for key in keys}
    return value


def test_the_reducer_agrees_with_the_reference_and_replays():
    seen = set()
    for seed in range(300):
        groups, ask = random_run(seed)
        _, final = documents_of(groups, ask)[-1]
        found = {f["findingId"]: tuple(f[key] for key in FIELDS) for f in final["findings"]}
        assert found == reference(groups, ask), seed
        assert convergence.validate(final) == {"ok": True, "replayed": True, "problems": []}
        seen |= {outcome[1] for outcome in found.values()}
    assert seen == {
        "co-derived",
        "refuted",
        "agreed",
        "rejected",
        "majority",
        "split",
        "unverified",
    }


def test_the_order_of_keys_and_votes_changes_no_byte():
    for seed in range(100):
        groups, ask = random_run(seed)
        chance = random.Random(seed)

        def scramble(document, chance=chance):
            return json.dumps(shuffled(document, chance)).encode()

        tidy, state = (
            ConvergenceEngine(json.dumps(groups).encode()),
            convergence.seed(scramble(groups)),
        )
        while (plan := json.loads(tidy.plan_round()))["action"] == "dispatch":
            state = scramble(json.loads(state))
            assert convergence.plan_round(state) == tidy.plan_round()
            results = ask(plan["round"], batches(plan))
            tidy.apply_round(plan, results)
            chance.shuffle(results["dispatches"])
            state = convergence.apply_round(state, scramble(plan), scramble(results))
            assert state == tidy.to_json()
        assert convergence.finalize(scramble(json.loads(state))) == tidy.finalize()


def test_any_other_class_for_any_finding_is_caught():
    classes = {"full-consensus", "partial-consensus", "contested", "worker-unique"}
    for seed in range(20):
        _, final = documents_of(*random_run(seed))[-1]
        for index, finding in enumerate(final["findings"]):
            true_class = finding["classification"]
            for finding["classification"] in classes - {true_class}:
                [problem] = convergence.validate(final)["problems"]
                assert problem["pointer"] == f"/findings/{index}/classification"
            finding["classification"] = true_class


def test_eight_threads_give_the_same_results_as_one():
    def run(seed):
        trail = documents_of(*random_run(seed))
        return trail, digest_json(trail), convergence.validate(trail[-1][1])

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(run, range(96))) == list(map(run, range(96)))
