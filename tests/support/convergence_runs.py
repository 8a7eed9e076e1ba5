"""The reducer's fixtures, and a whole run through its functions."""

import json
from pathlib import Path

from okstra_core import _native, convergence

FIXTURES = Path(__file__).parent.parent / "fixtures" / "convergence"


def stored(name):
    return (FIXTURES / "stored" / f"{name}.json").read_bytes()


def example(kind):
    return json.loads(_native.resource(f"schemas/examples/convergence-{kind}.json"))


def batches(plan):
    return {dispatch["worker"]: dispatch["findingIds"] for dispatch in plan["dispatches"]}


def documents_of(groups, ask):
    """Every document of a run with dicts, as (schema name, document). The final state is last."""
    state = convergence.seed(groups)
    trail = [("groups", groups), ("work", state)]
    while (plan := convergence.plan_round(state))["action"] == "dispatch":
        results = ask(plan["round"], batches(plan))
        state = convergence.apply_round(state, plan, results)
        trail += [("round-plan", plan), ("round-results", results), ("work", state)]
    return [*trail, ("round-plan", plan), ("final", convergence.finalize(state))]
