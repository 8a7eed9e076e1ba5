"""One reducer step: with bytes, with dicts, and on a state that stays in Rust."""

import json
from collections.abc import Iterator

import orjson

from benchmarks._python_reducer import step_copying, step_in_place, step_sharing
from benchmarks._rounds import Round, first_round
from benchmarks.harness import Contender, Row, compare
from okstra_core import convergence
from okstra_core.convergence import ConvergenceEngine


def measure() -> Iterator[Row]:
    for findings in (1_000, 20_000):
        given = first_round(findings)
        yield from _bytes(f"Reducer step, bytes, {findings:,} findings", given)
        yield from _dicts(f"Reducer step, dicts, {findings:,} findings", given)
    yield from _engine(f"Engine step, {findings:,} findings", given)


def _with_json(*documents: bytes) -> bytes:
    state = step_in_place(*map(json.loads, documents))
    return json.dumps(state, indent=2, ensure_ascii=False).encode() + b"\n"


def _with_compact_json(*documents: bytes) -> bytes:
    """Without `indent`, `json` uses its C encoder."""
    return json.dumps(step_in_place(*map(json.loads, documents))).encode()


def _with_orjson(*documents: bytes) -> bytes:
    state = step_in_place(*map(orjson.loads, documents))
    return orjson.dumps(state, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def _indent(document: bytes) -> bytes:
    return json.dumps(json.loads(document), indent=2).encode() + b"\n"


def _bytes(work: str, given: Round) -> Iterator[Row]:
    def arguments() -> tuple[bytes, ...]:
        return given.state, given.plan, given.results

    return compare(
        work,
        Contender("core", convergence.apply_round, arguments),
        Contender("json load, step, dump", _with_json, arguments, target=12),
        Contender("the same, not indented", _with_compact_json, arguments, _indent),
        Contender("the same with orjson", _with_orjson, arguments, target=1.3),
    )


def _dicts(work: str, given: Round) -> Iterator[Row]:
    documents = tuple(map(json.loads, (given.state, given.plan, given.results)))
    return compare(
        work,
        Contender("core", convergence.apply_round, lambda: documents),
        Contender("deepcopy", step_copying, lambda: documents, target=2),
        Contender("structural sharing", step_sharing, lambda: documents),
    )


def _engine(work: str, given: Round) -> Iterator[Row]:
    """Each side holds its state and gets the round in its own best form: bytes, or dicts."""
    documents = tuple(map(json.loads, (given.state, given.plan, given.results)))

    def planned() -> tuple[ConvergenceEngine[bytes], bytes]:
        engine = ConvergenceEngine.from_state(given.state)
        return engine, engine.plan_round()

    def step(engine: ConvergenceEngine[bytes], plan: bytes) -> ConvergenceEngine[bytes]:
        engine.apply_round(plan, given.results)
        return engine

    def parse_and_step() -> object:
        return step_sharing(documents[0], documents[1], json.loads(given.results))

    return compare(
        work,
        Contender("core", step, planned, lambda engine: json.loads(engine.to_json())),
        Contender("structural sharing", step_sharing, lambda: documents, target=3),
        Contender("the same, parsing the results too", parse_and_step),
    )
