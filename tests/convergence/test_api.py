import copy
import gc
import json
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from okstra_core import ConvergenceError, JsonError, OkstraError, convergence
from okstra_ctl.convergence_engine import ConvergenceEngine
from support.convergence_runs import example, stored

KINDS = pytest.mark.parametrize("kind", [bytes, json.loads])


@KINDS
def test_the_answer_has_the_kind_of_the_first_argument(kind):
    state = convergence.seed(kind(stored("groups")))
    assert convergence.plan_round(state) == kind(stored("plan-1"))
    state = convergence.apply_round(state, stored("plan-1"), example("round-results"))
    state = convergence.apply_critic_gaps(state, example("critic-results"))
    assert state == kind(stored("work"))
    assert convergence.finalize(state) == kind(stored("final"))
    assert convergence.validate(state) == {"ok": True, "replayed": True, "problems": []}


@KINDS
def test_the_engine_takes_the_same_steps_and_resumes(kind):
    engine = ConvergenceEngine(kind(stored("groups")))
    assert engine.plan_round() == kind(stored("plan-1"))
    engine.apply_round(engine.plan_round(), example("round-results"))
    engine = ConvergenceEngine.from_state(kind(engine.to_json()))
    engine.apply_critic_gaps(example("critic-results"))
    assert engine.finalize() == kind(stored("final"))
    assert engine.to_json() == stored("work")


def test_inputs_are_not_changed_and_the_collector_is_left_as_it_was():
    given = convergence.seed(example("groups")), example("round-results")
    before = copy.deepcopy(given)
    convergence.apply_round(given[0], convergence.plan_round(given[0]), given[1])
    assert given == before
    assert gc.isenabled()
    gc.disable()
    try:
        convergence.plan_round(given[0])
        assert not gc.isenabled()
    finally:
        gc.enable()


def test_of_threads_that_share_an_engine_one_applies_the_round():
    engine = ConvergenceEngine(stored("groups"))

    def attempt(_):
        try:
            engine.apply_round(stored("plan-1"), example("round-results"))
        except ConvergenceError as error:
            return error.code
        return "applied"

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(attempt, range(8))) == ["applied"] + ["stale-plan"] * 7


@pytest.mark.parametrize(
    ("groups", "kind", "code", "pointer", "line"),
    [
        (example("groups") | {"queue": []}, ConvergenceError, "invalid-groups", "/queue", None),
        (b'{\n"queue": []}', ConvergenceError, "invalid-groups", "/queue", 2),
        ({"schemaVersion": "2.0"}, ConvergenceError, "unsupported-version", "/schemaVersion", None),
        (b'{"taskKey": "a",\n"taskKey": "b"}', JsonError, "duplicate-key", "/taskKey", 2),
        ({"groups": [{1, 2}]}, JsonError, "not-json", "/groups/0", None),
        (None, ConvergenceError, "invalid-groups", "", None),
    ],
)
def test_a_refusal_has_its_fields_and_pickles(groups, kind, code, pointer, line):
    with pytest.raises(OkstraError) as caught:
        convergence.seed(groups)
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert (type(error), error.code, error.pointer, error.line) == (kind, code, pointer, line)
        assert error.hint
        assert str(error) == str(caught.value)


def test_a_long_value_is_not_repeated_in_a_refusal():
    with pytest.raises(ConvergenceError) as caught:
        convergence.seed(stored("groups").decode())
    assert len(str(caught.value)) < 120
    assert str(caught.value).endswith("expected an object")


LIMITS = """
import resource, sys
from okstra_core import ConvergenceError, convergence
if sys.platform == "linux":
    resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (90, 90))
workers, rounds, findings = map(int, sys.argv[1:])
worker = b'{"workerId":"a","audience":"analysis"}'
group = (b'{"findingId":"F","summary":"s","category":"c","ticketIds":[],"originWorker":"a",'
         b'"originEvidence":"e","discoveredBy":[],"sourceItems":[]}')
try:
    convergence.seed(
        b'{"schemaVersion":"1.0","taskKey":"k","taskType":"t","config":{"maxRounds":%d},'
        b'"workers":[%s],"groups":[%s]}'
        % (rounds, b",".join([worker] * workers), b",".join([group] * findings))
    )
except ConvergenceError as error:
    print(error.code, error)
"""


@pytest.mark.parametrize(
    ("sizes", "refusal"),
    [
        ("65 2 0", "/workers: 65 workers are more than the limit of 64"),
        ("1 11 0", "/config/maxRounds: 11 rounds are more than the limit of 10"),
        ("1 2 1000001", "/groups: 1000001 findings are more than the limit of 1000000"),
    ],
)
def test_a_limit_is_named_under_a_cap_on_memory_and_time(sizes, refusal):
    command = [sys.executable, "-c", LIMITS, *sizes.split()]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stdout == f"limit-exceeded {refusal}\n"
