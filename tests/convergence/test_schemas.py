import json
from functools import cache

import pytest
from jsonschema import Draft202012Validator

from okstra_core import ConvergenceError, _native, convergence
from support.convergence_reference import random_run
from support.convergence_runs import documents_of, example, stored


@cache
def validator(name):
    version = "1.4" if name == "final" else "1.0"
    schema = json.loads(_native.resource(f"schemas/convergence-{name}-v{version}.schema.json"))
    Draft202012Validator.check_schema(schema)
    return Draft202012Validator(schema)


def after_seed():
    return convergence.seed(stored("groups"))


def after_rounds():
    return convergence.apply_round(after_seed(), stored("plan-1"), example("round-results"))


STEPS = {
    "groups": (json.loads(stored("groups")), convergence.seed),
    "round-plan": (
        json.loads(stored("plan-1")),
        lambda plan: convergence.apply_round(after_seed(), plan, example("round-results")),
    ),
    "round-results": (
        example("round-results"),
        lambda results: convergence.apply_round(after_seed(), stored("plan-1"), results),
    ),
    "critic-results": (
        example("critic-results"),
        lambda results: convergence.apply_critic_gaps(after_rounds(), results),
    ),
    "work": (json.loads(stored("work")), convergence.plan_round),
    "final": (json.loads(stored("final")), None),
}


def accepted(document, step):
    if step is None:
        verdict = convergence.validate(document)
        return verdict["ok"] and verdict["replayed"]
    try:
        step(document)
    except ConvergenceError:
        return False
    return True


def with_one_wrong_value(value):
    """Each copy of `value` in which one part has the wrong type, is blank, or has a stray key."""
    yield 1.5
    if isinstance(value, str):
        yield " "
    elif isinstance(value, dict):
        yield value | {"stray key": 1}
        for key, item in value.items():
            yield from (value | {key: wrong} for wrong in with_one_wrong_value(item))
    elif isinstance(value, list) and value:
        yield from ([wrong, *value[1:]] for wrong in with_one_wrong_value(value[0]))


def test_every_document_of_random_runs_fits_its_schema():
    for seed in range(15):
        for name, document in documents_of(*random_run(seed)):
            validator(name).validate(document)


@pytest.mark.parametrize("name", STEPS)
def test_schema_and_reducer_refuse_the_same_wrong_values(name):
    document, step = STEPS[name]
    validator(name).validate(document)
    assert accepted(document, step)
    for wrong in with_one_wrong_value(document):
        assert not validator(name).is_valid(wrong), wrong
        assert not accepted(wrong, step), wrong
