"""`digest_json`. The gain is in the encoding: SHA-256 itself is no faster than hashlib's."""

import hashlib
import json
from collections.abc import Iterator

import orjson

from benchmarks._rounds import first_round
from benchmarks.harness import Contender, Row, compare
from okstra_core import digest_json

ASSIGNMENT = {
    "provider": "acme",
    "model": "acme-large",
    "modelExecutionValue": "acme-large-2",
    "runner": "cli-wrapper",
    "hostRuntime": "terminal",
    "hostModelValue": None,
}


def measure() -> Iterator[Row]:
    yield from _compare("digest_json, six fields", ASSIGNMENT)
    yield from _compare("digest_json, 1 MB", json.loads(first_round(3_000).state))


def _with_json(value: object) -> str:
    text = json.dumps(
        value, sort_keys=True, separators=(",", ":"), ensure_ascii=False, allow_nan=False
    )
    return "sha256:" + hashlib.sha256(text.encode()).hexdigest()


def _with_orjson(value: object) -> str:
    """Equal on these values only: orjson spells some floats in another way."""
    return "sha256:" + hashlib.sha256(orjson.dumps(value, option=orjson.OPT_SORT_KEYS)).hexdigest()


def _compare(work: str, value: object) -> Iterator[Row]:
    return compare(
        work,
        Contender("core", digest_json, lambda: (value,)),
        Contender("json.dumps and hashlib", _with_json, lambda: (value,), target=5),
        Contender("orjson and hashlib", _with_orjson, lambda: (value,)),
    )
