"""Assembly and translation."""

import copy
import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from okstra_core import ReportError, digest_json, report
from support import sample_reports
from support.sample_reports import NARRATIVE

RECORD = sample_reports.record()
STATE = RECORD["crossVerification"] | {"schemaVersion": "1.4", "workers": []}
FACTS = {k: v for k, v in RECORD.items() if k not in NARRATIVE and k != "crossVerification"}


def backwards(value):
    if isinstance(value, dict):
        return {key: backwards(value[key]) for key in reversed(value)}
    return list(map(backwards, value)) if isinstance(value, list) else value


def test_equal_inputs_give_equal_bytes_in_the_kind_of_the_facts():
    inputs = [FACTS, STATE, NARRATIVE]
    before = copy.deepcopy(inputs)
    stored = report.assemble(json.dumps(FACTS).encode(), STATE, NARRATIVE)
    assert report.assemble(*(json.dumps(backwards(one)).encode() for one in inputs)) == stored
    assert report.assemble(*inputs) == json.loads(stored) == RECORD
    assert inputs == before


def test_a_record_needs_no_narrative():
    record = report.assemble(FACTS, STATE)
    assert record == FACTS | {"crossVerification": RECORD["crossVerification"]}


@pytest.mark.parametrize(
    ("facts", "state", "narrative", "code", "pointer"),
    [
        (FACTS, STATE, {"evidence": []}, "code-owned-field", "/evidence"),
        (FACTS | {"rationale": "Mine"}, STATE, None, "writer-owned-field", "/rationale"),
        (FACTS | {"crossVerification": STATE}, STATE, None, "state-owned-field", "/crossV"),
        (FACTS, {"config": {}}, None, "state-not-final", "/totalRounds"),
        (FACTS | {"evidence": [1]}, STATE, None, "invalid-record", "/evidence/0"),
        (b"[]", STATE, None, "invalid-record", "/header/taskType"),
    ],
)
def test_each_field_has_one_owner(facts, state, narrative, code, pointer):
    with pytest.raises(ReportError) as caught:
        report.assemble(facts, state, narrative)
    assert caught.value.code == code
    assert caught.value.pointer.startswith(pointer)


@pytest.mark.parametrize("render", [report.render_markdown, report.render_html])
def test_a_view_validates_first_and_ignores_how_the_record_was_spelled(render):
    view = render(RECORD)
    assert digest_json(RECORD) in view
    assert render(json.dumps(RECORD, indent=1).encode("utf-16")) == view
    assert render(backwards(RECORD)) == view
    with pytest.raises(ReportError, match="/meta/scripted"):
        render(RECORD | {"meta": RECORD["meta"] | {"scripted": "no"}})


def test_only_prose_is_translatable():
    texts = report.translatable(RECORD)
    assert texts["/recommendedNextSteps/0"] == "Fix the rounding."
    assert "/crossVerification/findings/1/rounds/0/votes/north-worker/explanation" in texts
    assert not [pointer for pointer in texts if pointer.endswith(("/quote", "/verdict", "/id"))]
    assert json.loads(report.translatable(json.dumps(RECORD).encode())) == texts
    report.check_translation(RECORD, texts)


def test_a_translation_shows_under_the_digest_of_the_original():
    record = RECORD | {"humanSummary": "See F-001 and `int`."}
    page = report.render_html(record, {"/humanSummary": "`int`와 F-001을 보세요."})
    assert "<code>int</code>와 F-001을 보세요." in page
    assert "See F-001" not in page
    assert digest_json(record) in page
    assert all(digest in page for digest in report.view_digests().values())


@pytest.mark.parametrize(
    ("pointer", "text", "says"),
    [
        ("/finalVerdict/verdictToken", "fine", "not prose"),
        ("/humanSummary", " ", "blank"),
        ("/humanSummary", "Voir F-002 et `int`.", 'loses "F-001"'),
        ("/humanSummary", "Voir F-001 et `entier`.", 'loses "`int`"'),
        ("/humanSummary", "Voir F-001 et `int`, puis `rm`.", 'adds "`rm`"'),
    ],
)
def test_a_translation_cannot_change_the_facts(pointer, text, says):
    record = RECORD | {"humanSummary": "See F-001 and `int`."}
    for check in (report.check_translation, report.render_html):
        with pytest.raises(ReportError, match=says) as caught:
            check(record, {pointer: text})
        assert caught.value.pointer == pointer


def test_eight_threads_equal_one():
    def views(number):
        record = report.assemble(FACTS, STATE, NARRATIVE | {"rationale": f"Reason {number}"})
        return report.render_markdown(record), report.render_html(record)

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(views, range(16))) == list(map(views, range(16)))
