"""The writer's part: its schema, its grammar and its ownership."""

import json
import random
import re

import jsonschema
import pytest

from okstra_core import OkstraError, ReportError, report
from support.sample_reports import NARRATIVE

TYPE = "error-analysis"
TITLE = "# OKSTRA Report Narrative\n"


def written(value, indent=""):
    if isinstance(value, dict):
        rows = [(re.sub("(?=[A-Z])", " ", f"**{k}**").title(), v) for k, v in value.items()]
    elif isinstance(value, list):
        rows = [(f"Item {number}", item) for number, item in enumerate(value, 1)]
    else:
        return "".join(f"{indent}> {line}\n" for line in value.split("\n"))
    return "".join(f"{indent}- {head}\n{written(rest, indent + '  ')}" for head, rest in rows)


@pytest.mark.parametrize("encoding", [None, "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\n\n"])
def test_any_encoding_and_line_ending_reads_alike(encoding, newline):
    narrative = NARRATIVE | {"rationale": "환불 😀\n\n# Not a heading\n    - **Not A Field**"}
    text = (TITLE + written(narrative)).replace("\n", newline)
    given = text.encode(encoding) if encoding else "\ufeff" + text
    assert report.parse_narrative(given, TYPE) == narrative


def test_the_schema_decides_each_type():
    text = TITLE + "- **Human Summary**\n  > 42\n- **Summary**\n- **Verdict Card**\n"
    text += "- **rationale**\n  > null\n"
    wanted = {"humanSummary": "42", "summary": [], "verdictCard": None, "rationale": None}
    assert report.parse_narrative(text, TYPE) == wanted


@pytest.mark.parametrize(
    ("body", "code", "line", "says"),
    [
        ("- **Conclusion**", "unknown-field", 2, "Human Summary, Verdict Card"),
        ("- **Verdict Card**\n  - **Next**", "unknown-field", 3, "Final Conclusion, Next Step"),
        ("- **Execution Status**", "code-owned-field", 2, "set by okstra"),
        ("\n## Findings", "narrative-syntax", 3, "Allowed names: Human Summary"),
        ("- **Rationale**\n  plain text", "narrative-syntax", 3, "`> text`"),
        ("- **Rationale**\n> text", "narrative-syntax", 3, "indented by 2"),
        ("- **Rationale**\n  > a\n```", "narrative-syntax", 4, "> value"),
        ("- **Verdict Card**\n    - **Next Step**", "narrative-syntax", 3, "indented by 4"),
        ("- **Verdict Card**\n  > text", "narrative-value", 3, "Final Conclusion"),
        ("- **Summary**\n  - Item 2", "narrative-syntax", 3, "`- Item 1`"),
        ("- **Rationale**\n- **Rationale**", "duplicate-field", 3, "twice"),
    ],
)
def test_a_refusal_gives_the_line_and_the_way_out(body, code, line, says):
    with pytest.raises(ReportError) as caught:
        report.parse_narrative(TITLE + body, TYPE)
    assert (caught.value.code, caught.value.line) == (code, line)
    assert says in f"{caught.value} {caught.value.hint}"


@pytest.mark.parametrize("text", ["", "{}", "- **Rationale**"])
def test_the_title_is_required(text):
    with pytest.raises(ReportError, match="line 1: the title is missing"):
        report.parse_narrative(text, TYPE)


def test_damaged_text_is_read_or_refused():
    chance, whole, outcomes = random.Random(4), (TITLE + written(NARRATIVE)).encode(), set()
    for _ in range(1000):
        at = chance.randrange(len(whole))
        noise = chance.choice([b"", b"\n", b" ", b"**", b"\xff", b"\0", b"- Item 1\n", b">"])
        try:
            report.parse_narrative(whole[:at] + noise + whole[at + chance.randrange(9) :], TYPE)
            outcomes.add("read")
        except OkstraError as error:
            outcomes.add(error.code)
    assert outcomes >= {"read", "narrative-syntax", "unknown-field", "invalid-encoding"}


def test_the_excerpt_stands_alone_and_shows_only_the_writers_fields():
    schema = report.narrative_schema(TYPE)
    jsonschema.validate(NARRATIVE, schema)
    text = json.dumps(schema)
    assert set(re.findall(r'"#/\$defs/(\w+)"', text)) == set(schema["$defs"])
    assert '"x-' not in text
    assert "executionStatus" not in text
    assert "errorAnalysis" not in report.narrative_schema("code-review")["properties"]
    with pytest.raises(ReportError, match="unknown task type") as caught:
        report.narrative_schema("error")
    assert TYPE in caught.value.hint


@pytest.mark.parametrize(
    ("change", "task_type", "code", "pointer"),
    [
        ({"crossVerification": {}}, TYPE, "code-owned-field", "/crossVerification"),
        ({}, "code-review", "foreign-field", "/errorAnalysis"),
        ({"humanSummary": None}, TYPE, "invalid-narrative", "/humanSummary"),
        ({"errorAnalysis": {"symptom": 1}}, TYPE, "invalid-narrative", "/errorAnalysis/symptom"),
    ],
)
def test_a_narrative_is_checked(change, task_type, code, pointer):
    with pytest.raises(ReportError) as caught:
        report.check_narrative(NARRATIVE | change, task_type)
    assert (caught.value.code, caught.value.pointer) == (code, pointer)
