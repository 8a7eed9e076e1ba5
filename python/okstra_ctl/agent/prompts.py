"""A call's own instructions: guidance, the step's input, and the answer's schema."""

from functools import cache
from typing import Any

import msgspec


@cache
def schema_of(shape: type[msgspec.Struct]) -> dict[str, Any]:
    """`shape` as a JSON Schema whose root is the object itself. Callers share the result."""
    schema = msgspec.json.schema(shape)
    root: dict[str, Any] = schema["$defs"].pop(schema["$ref"].rpartition("/")[2])
    return root | ({"$defs": schema["$defs"]} if schema["$defs"] else {})


def instructions(guidance: str, step_input: object, schema: object) -> str:
    sections = [
        guidance.strip(),
        f"## Input\n\n<okstra-input>\n{_one_line(step_input)}\n</okstra-input>",
        "## Answer\n\nEnd your reply with one JSON object that fits this JSON Schema. "
        f"Start it on a line of its own.\n\n{_one_line(schema)}",
    ]
    return "\n\n".join(section for section in sections if section) + "\n"


def second_attempt(first: str, fault: str, *, whole: bool) -> str:
    remedy = (
        "Put that right, and give the whole answer again."
        if whole
        else "That answer is kept. The input above holds only what it left out."
    )
    told = f"Your first answer fell short: {_one_line(fault)}"
    return f"{first}\n## Second attempt\n\n{told}\n\n{remedy}\n"


def _one_line(value: object) -> str:
    """JSON that cannot close the input block, break its line, or make a CLI inline an `@path`."""
    text = msgspec.json.encode(value).decode()
    for char in "<@\x85\u2028\u2029":
        text = text.replace(char, f"\\u{ord(char):04x}")
    return text
