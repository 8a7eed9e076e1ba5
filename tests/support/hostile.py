"""Text that tries to become markup, and a record that has it in every string."""

import json
import re

from support import sample_reports
from support.schema_samples import RECORD_SCHEMA

HOSTILE = (
    "BEGIN | a \\| b `x|y` `` ``` </script><script>window.hacked=1</script></style></textarea>"
    '{{ 7*7 }}<img src=x onerror="window.hacked=1"> " onfocus="window.hacked=1" \' autofocus x=\''
    " [link](javascript:window.hacked=1) ![i](x.png) <a href='javascript:void 0'>a</a> <!--"
    " {0} {% raw %} %s \x1b[2J\x1b]0;title\x07 \u202e &lt; **b**"
    "\n\n# heading\n```\n- item\n> quote\n| c |\n|---|\n===\n    indented END\\"
)
_SCHEMA_TEXT = json.dumps(RECORD_SCHEMA)
_WORDS = set(re.findall(r'"([^"]+)"', "".join(re.findall(r'"enum": \[(.*?)\]', _SCHEMA_TEXT))))
_FIXED = _WORDS | {"3.0", "merged", "duplicate"}


def appended(value, text, key=None):
    """`value` with `text` after each free string, worker ids that serve as keys included."""
    if isinstance(value, dict):
        tail = text if key == "votes" else ""
        return {name + tail: appended(item, text, name) for name, item in value.items()}
    if isinstance(value, list):
        return [appended(item, text, key) for item in value]
    if (
        not isinstance(value, str)
        or value in _FIXED
        or key in ("id", "findingIds", "leadingCauseId")
    ):
        return value
    return value + text


def record(text=HOSTILE):
    votes = {sample_reports.NORTH: sample_reports.disagree("No.")}
    gaps = [
        sample_reports.gap("G-1", "Turned down", votes),
        sample_reports.gap("G-2", "Taken", {sample_reports.NORTH: sample_reports.agree("Yes.")}),
        sample_reports.gap("G-3", "Known", {}, duplicateOf="F-001"),
    ]
    return appended(sample_reports.record(gaps=gaps), text)
