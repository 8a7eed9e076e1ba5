"""`Schema` against Python's jsonschema."""

import copy
import json
import random
import socket

import jsonschema
import pytest

from okstra_core import ReportError, _native, report
from support import sample_reports

RARE = {
    "$defs": {"id": {"type": "string", "pattern": r"^F-\d{3}$"}},
    "allOf": [{"properties": {"id": {"$ref": "#/$defs/id"}}, "required": ["id"]}],
    "properties": {
        "place": {
            "prefixItems": [{"type": "string", "minLength": 2}, {"type": "integer", "minimum": 1}],
            "unevaluatedItems": False,
        },
        "tags": {"contains": {"const": "bug"}, "maxContains": 1, "uniqueItems": True},
        "votes": {
            "propertyNames": {"maxLength": 3},
            "patternProperties": {"^a": {"enum": [1, True]}},
            "additionalProperties": {"oneOf": [{"type": "number"}, {"type": "integer"}]},
        },
        "kind": {"not": {"type": "null"}, "format": "email"},
        "share": {"multipleOf": 0.5, "exclusiveMaximum": 7},
    },
    "dependentRequired": {"place": ["kind"]},
    "if": {"properties": {"kind": {"const": "x/y"}}},
    "then": {"properties": {"a/b~": {"type": "boolean"}}},
    "unevaluatedProperties": False,
}
RARE_INSTANCE = {
    "id": "F-001",
    "place": ["ab", 1],
    "tags": ["bug", 1],
    "votes": {"a": 1, "b": 0.5},
    "kind": "x/y",
    "share": 1.5,
    "a/b~": True,
}
REPLACEMENTS = [None, True, 0, 1, 1.0, -3, 7, 0.25, "", "é", "bug", "F-002", [], [1], {}, {"a": 0}]


def mutated(value, chance):
    value = copy.deepcopy(value)
    for _ in range(chance.randint(1, 3)):
        containers = [value]
        for container in containers:
            members = container.values() if isinstance(container, dict) else container
            containers += [member for member in members if isinstance(member, dict | list)]
        target, new = chance.choice(containers), copy.deepcopy(chance.choice(REPLACEMENTS))
        keys = list(target) if isinstance(target, dict) else range(len(target))
        action = chance.choice(["add", "drop", "change", "change"]) if keys else "add"
        if action == "drop":
            del target[chance.choice(keys)]
        elif action == "change":
            target[chance.choice(keys)] = new
        elif isinstance(target, dict):
            target[chance.choice(["extra", "ab"])] = new
        else:
            target.append(new)
    return value


def pointer(path):
    return "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path)


def compare(schema, instance, rounds):
    """Checks each mutant's errors by place and keyword, and answers the keywords seen."""
    ours, theirs = report.Schema(schema), jsonschema.Draft202012Validator(schema)
    assert ours.errors(instance) == []
    chance, seen = random.Random(3), set()
    for _ in range(rounds):
        mutant = mutated(instance, chance)
        found = {(error.pointer, error.keyword) for error in ours.errors(mutant)}
        wanted = {(pointer(e.absolute_path), e.validator) for e in theirs.iter_errors(mutant)}
        assert bool(found) == bool(wanted), mutant
        # Python's jsonschema counts a property as evaluated even by a `then` that failed.
        assert {place for place, _ in found} - {""} == {place for place, _ in wanted} - {""}, mutant
        assert {e for e in found ^ wanted if not e[0]} <= {("", "unevaluatedProperties")}, mutant
        seen |= {keyword for _, keyword in found & wanted}
    return seen


def test_mutated_records_fail_at_the_same_places():
    schema = json.loads(_native.resource("schemas/final-report-v3.0.schema.json"))
    seen = compare(schema, sample_reports.record(sample_reports.STORIES[1:2]), 80)
    assert seen >= {"type", "required", "enum", "anyOf", "additionalProperties"}


def test_rare_keywords_fail_at_the_same_places():
    seen = compare(RARE, RARE_INSTANCE, 800)
    assert seen >= {"unevaluatedProperties", "unevaluatedItems", "minLength", "contains", "oneOf"}


def test_an_error_is_json_and_has_attributes():
    [error] = report.Schema(b'{"items": {"type": "string"}}').errors(b'["a", 1]')
    assert (error.pointer, error.message) == ("/1", '1 is not of type "string"')
    assert json.loads(json.dumps(error))["keyword"] == "type"


def test_the_dialect_follows_the_schema():
    draft7 = {"$schema": "http://json-schema.org/draft-07/schema#", "format": "email"}
    draft7 |= {"contentEncoding": "base64", "contentMediaType": "application/json"}
    schema = report.Schema(draft7 | {"items": [{"type": "string"}]})
    assert [error.pointer for error in schema.errors([1, 2])] == ["/0"]
    assert schema.errors("no address") == []


def test_patterns_read_unicode_as_python_does():
    assert report.Schema({"pattern": r"^(?P<word>\w+)(?<!x)-\d$"}).errors("환불-٣") == []


def test_a_wrong_schema_is_refused_with_its_place():
    with pytest.raises(ReportError) as caught:
        report.Schema({"properties": {"a": {"minimum": "one"}}})
    assert (caught.value.code, caught.value.pointer) == ("invalid-schema", "/properties/a/minimum")


def test_a_reference_opens_neither_a_file_nor_a_socket(tmp_path):
    (tmp_path / "other.json").write_text("{}")
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        address = f"http://127.0.0.1:{server.getsockname()[1]}/other.json"
        for target in (address, (tmp_path / "other.json").as_uri(), "#/$defs/absent"):
            with pytest.raises(ReportError) as caught:
                report.Schema({"$ref": target})
            assert caught.value.code == "unresolved-reference"
        with pytest.raises(BlockingIOError):
            server.accept()


def test_a_schema_that_refers_to_itself_ends():
    assert report.Schema({"$ref": "#"}).errors(1) == []
