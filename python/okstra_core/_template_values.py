"""What a Python filter receives for an undefined value, and for markup."""

import sys
from collections.abc import Iterator


class Undefined:
    """Empty and false, like Jinja2's. From a strict renderer, any use of it raises."""

    def __init__(self, strict: bool) -> None:
        self._strict = strict

    def __str__(self) -> str:
        if self._strict:
            raise ValueError("an undefined value was used")
        return ""

    def __len__(self) -> int:
        return len(str(self))

    def __iter__(self) -> Iterator[object]:
        return iter(str(self))


class _Markup(str):
    def __html__(self) -> str:
        return self


def markup(text: str) -> str:
    """MarkupSafe's own class where the caller has imported it, since filters test for it."""
    kind: type[str] = getattr(sys.modules.get("markupsafe"), "Markup", _Markup)
    return kind(text)
