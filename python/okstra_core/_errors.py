"""The exceptions that the core raises."""


class OkstraError(ValueError):
    """A refusal, with its place and the next step.

    `code` is a stable name to match on, `pointer` a JSON Pointer into the refused
    document, and `hint` what to do. `file` and `line` are set where the core knows them.
    """

    def __init__(
        self,
        message: str,
        code: str = "refused",
        pointer: str = "",
        hint: str = "",
        file: str | None = None,
        line: int | None = None,
    ) -> None:
        super().__init__(message)
        self.message = message
        self.code = code
        self.pointer = pointer
        self.hint = hint
        self.file = file
        self.line = line

    def __str__(self) -> str:
        line = None if self.line is None else f"line {self.line}"
        place = ", ".join(part for part in (self.file, line, self.pointer) if part)
        return f"{place}: {self.message}" if place else self.message


class JsonError(OkstraError):
    """The bytes or the value are not JSON that okstra accepts."""


class ConvergenceError(OkstraError):
    """The reducer refused a document or a step."""


class InvocationError(OkstraError):
    """A prompt or a result could not be published or verified."""


class ReportError(OkstraError):
    """A schema, record, narrative or template was refused."""


class StoreError(OkstraError):
    """A file could not be read, written or locked."""
